"""Spells out a command for a message, so that it works when it is pasted into a shell."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path


def spelled_out(*words: str) -> str:
    """In backticks."""
    return f"`{shlex.join([*_program(), *words])}`"


def _program() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "secondchair")
    if not script.is_file():
        return [sys.executable, "-m", "secondchair"]
    # `uv run` puts the script on its own PATH, but not on that of the shell around it.
    on_path = None if "UV_RUN_RECURSION_DEPTH" in os.environ else shutil.which("secondchair")
    return ["secondchair" if on_path and script.samefile(on_path) else str(script)]
