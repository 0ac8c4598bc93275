"""Holds a running team to being the same version throughout."""

from secondchair.errors import SecondchairError
from secondchair.versions.changes import label
from secondchair.versions.keys import Key
from secondchair.versions.version import Version
from secondchair.warehouse import versions
from secondchair.warehouse.connection import Warehouse
from secondchair.workers.protocol import ResultBatch


class VersionGuard:
    """Give it to a WorkerPool as `on_results`."""

    def __init__(self, warehouse: Warehouse | None, version: Version) -> None:
        self._warehouse, self._version, self._files = warehouse, version, dict(version.files)

    def __call__(self, results: ResultBatch) -> None:
        if edited := self._edited(results):
            raise SecondchairError(
                f"The team changed while it ran, or is another on a worker ({', '.join(edited)}), so the run was "
                "stopped before outcomes could mix. Run the command again. A file that is only data belongs in the "
                "team's unversioned key."
            )
        if late := {path: found for path, found in results.files.items() if path not in self._files}:
            self._files |= late
            if self._warehouse:
                with self._warehouse.transaction() as db:
                    versions.add_late_files(db, self._version, late)

    def _edited(self, results: ResultBatch) -> list[str]:
        edited, manifest = (
            [path for path, now in results.files.items() if self._files.get(path, now) != now],
            self._version.manifest,
        )
        if findings := results.findings:
            edited += [name for name in findings.files if Key.FILE.of(name) not in manifest]
            edited += [label(key) for key, fact in findings.facts.items() if manifest.get(key) != fact]
        return edited
