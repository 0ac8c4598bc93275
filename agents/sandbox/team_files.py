"""Which files make up a user's team: its modules, and whatever it reads other than through a tool."""

import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from secondchair.agents.sandbox.access import is_library
from secondchair.agents.sandbox.file_guard import Places
from secondchair.hashing import file_hash
from secondchair.versions.manifest import is_private
from secondchair.versions.spec import TeamSpec

SYSTEM = Places(
    ["/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share", "/lib", "/run", sys.prefix, sys.base_prefix]
)


class TeamFiles:
    def __init__(self, spec: TeamSpec) -> None:
        self._folder = spec.folder.resolve()
        self._unversioned = (*spec.unversioned, *spec.writable)
        self._packages = spec.own_packages
        self._scratch = Places([tempfile.gettempdir()])
        self._read: set[str] = set()
        self._judged: set[str] = set()
        self._modules = 0
        self._states: dict[str, tuple[int, int] | None] = {}
        self.names: dict[str, str] = {}
        """Each file's name, the same on every machine, and its path from the project's folder."""

    def note_read(self, real_path: str) -> None:
        self._read.add(real_path)

    def own_modules(self) -> list[str]:
        """Those in the project's folder."""
        files = {name: os.path.realpath(file) for name, file in _module_files().items() if not is_library(file)}
        return [name for name, file in files.items() if Path(file).is_relative_to(self._folder)]

    def changed(self) -> dict[str, str]:
        """The hash of each file that is new to the team, or was touched, since the last call."""
        if self._modules != len(sys.modules):
            self._modules = len(sys.modules)
            self._read.update(os.path.realpath(file) for file in _module_files().values() if file not in self._judged)
        for file in self._read.copy() - self._judged:
            self._judged.add(file)
            if name := self._name(Path(file)):
                self.names[name] = name if Path(file).is_relative_to(self._folder) else file
        states = {path: _state(self._folder / path) for path in self.names.values()}
        touched = [path for path, state in states.items() if self._states.get(path, ()) != state]
        self._states = states
        return {path: file_hash(self._folder / path) for path in touched}

    def _name(self, path: Path) -> str | None:
        if is_private(path) or str(path) in self._scratch or not path.is_file():
            return None
        name = self._in_installed_package(path)
        if name is None and not is_library(str(path)):
            if path.is_relative_to(self._folder):
                name = path.relative_to(self._folder).as_posix()
            elif str(path) not in SYSTEM and not str(path).startswith(f"{Path.home()}/."):
                name = "…/" + "/".join(path.parts[-2:])
        patterns = (*self._unversioned, *(f"{pattern.rstrip('/')}/*" for pattern in self._unversioned))
        if name is None or any(fnmatch(spelling, p) for spelling in (name, str(path)) for p in patterns):
            return None
        return name

    def _in_installed_package(self, path: Path) -> str | None:
        """The team's own package counts even where it is installed like a library."""
        parts = path.parts
        at = max((i for i, part in enumerate(parts) if part.endswith("-packages")), default=None)
        is_own = at is not None and parts[at + 1].removesuffix(".py") in self._packages
        return "…/" + "/".join(parts[(at or 0) + 1 :]) if is_own else None


def _module_files() -> dict[str, str]:
    # `vars` keeps a lazy module from loading.
    found = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in sys.modules.copy().items()}
    return {name: file for name, file in found.items() if isinstance(file, str) and name != "__main__"}


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
