"""Things that a machine may lack. Without one a test skips, except in CI, where it fails."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def shared(name):
    """A file of outside data, which is kept beside the checkout and never in it. A lone clone skips, even in CI."""
    if not (ROOT.parent / "shared").is_dir():
        pytest.skip("needs the folder ../shared, which this clone does not have")
    path = ROOT.parent / "shared" / name
    need(path.exists(), f"../shared/{name}")
    return path
