"""The import stage: loads new and changed tickets, all or nothing."""

from pathlib import Path

from secondchair.intake.files import checksum, find_files, shown_name
from secondchair.intake.report import ImportReport
from secondchair.stages.workspace import Workspace
from secondchair.text import digest
from secondchair.warehouse import imports


def import_tickets(workspace: Workspace) -> ImportReport:
    files, fingerprint = _exports(workspace)
    if report := _unchanged(workspace, fingerprint):
        return report
    from secondchair.stages.loading import load  # pandas is slow to import, and most nights need none

    return load(workspace, files, fingerprint)


def unchanged_import(workspace: Workspace) -> ImportReport | None:
    """The report, if the files and the settings are just what they were at the last import."""
    return _unchanged(workspace, _exports(workspace)[1])


def _exports(workspace: Workspace) -> tuple[dict[str, Path], str]:
    paths = find_files(workspace.folder, workspace.config.tickets.files)
    files = {shown_name(path, workspace.folder): path for path in paths}
    return files, digest([workspace.mapping(), [(name, checksum(path)) for name, path in files.items()]])


def _unchanged(workspace: Workspace, fingerprint: str) -> ImportReport | None:
    with workspace.transaction() as db:
        last = imports.latest(db)
    return ImportReport.from_dict(last.report).again() if last and last.fingerprint == fingerprint else None
