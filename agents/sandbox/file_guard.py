"""Files: nothing is changed outside the scratch folder, and the human decisions are not read."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
lazy import fcntl

from secondchair.agents.runtime.blocked import DECLARE
from secondchair.agents.sandbox.access import ACCESS, block

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
SINKS = ("/dev/null",)
REMEDY = f"{DECLARE} For a log or a cache, list its folder in the team's writable key."
CHANGES: dict[str, tuple[str, tuple[tuple[int, int | None], ...]]] = {
    "os.remove": ("delete", ((0, 1),)),
    "os.rmdir": ("delete", ((0, 1),)),
    "shutil.rmtree": ("delete", ((0, 1),)),
    "os.rename": ("rename", ((0, 2), (1, 3))),
    "os.link": ("link", ((0, 2), (1, 3))),
    "os.symlink": ("make the link", ((1, 2),)),
    "os.mkdir": ("make the folder", ((0, 2),)),
    "os.truncate": ("truncate", ((0, None),)),
    "os.chmod": ("change", ((0, 2),)),
    "os.chown": ("change", ((0, 3),)),
    "os.utime": ("change", ((0, 3),)),
    "os.setxattr": ("change", ((0, None),)),
    "os.removexattr": ("change", ((0, None),)),
}
"""Per audit event: a verb, and where each path and its folder's descriptor stand among the arguments."""


class Places:
    """Files, and folders with all that is in them."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self.paths = [os.path.realpath(path) for path in paths]
        self._prefixes = tuple(path.rstrip(os.sep) + os.sep for path in self.paths)

    def __contains__(self, real_path: str) -> bool:
        return (real_path + os.sep).startswith(self._prefixes)


class FileGuard:
    def __init__(self, writable: Places, hidden: Places, histories: Places, on_read: Callable[[str], None]) -> None:
        self._writable, self._hidden, self._histories, self._on_read = writable, hidden, histories, on_read

    @property
    def checks(self) -> dict[str, Callable[[str, tuple[Any, ...]], None]]:
        return {"open": self._open, **dict.fromkeys(CHANGES, self._change)}

    def may_write(self, real_path: str) -> bool:
        return real_path in SINKS or (real_path in self._writable and real_path not in self._hidden)

    def check_read(self, real_path: str) -> None:
        access = ACCESS.get()
        if real_path in self._hidden:
            raise block(f"read {real_path}, which holds the human decisions", "A team may see only its ticket.")
        if real_path not in self._histories:
            if access.tool is None and not access.hosts:  # what a tool reads is data, not part of the team
                self._on_read(real_path)
        elif not (access.building or access.tool):
            raise block(
                f"read {real_path}, which holds what happened after the ticket",
                "Name the function that reads it in the as_of tool's function key.",
            )

    def _open(self, event: str, arguments: tuple[Any, ...]) -> None:
        path, _, flags = arguments
        if isinstance(path, int):
            return
        real = os.path.realpath(os.fsdecode(path))
        if not flags & WRITING:
            self.check_read(real)
        elif not self.may_write(real):
            raise block(f"write {real}", REMEDY)

    def _change(self, event: str, arguments: tuple[Any, ...]) -> None:
        verb, positions = CHANGES[event]
        for path_at, folder_at in positions:
            folder = arguments[folder_at] if folder_at is not None else None
            real = _resolve(arguments[path_at], folder)
            if not self.may_write(real) and not (event == "os.mkdir" and Path(real).is_dir()):
                raise block(f"{verb} {real}", REMEDY)


def _resolve(path: Any, folder: int | None) -> str:
    if isinstance(path, int):
        return _path_of(path)
    start = _path_of(folder) if folder is not None and folder >= 0 else ""
    return os.path.realpath(Path(start, os.fsdecode(path)))


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/proc/self/fd/{descriptor}")
