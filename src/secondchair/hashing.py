"""Short hashes. Versions, permits and the cache store them, so their results must never change."""

import hashlib
import json
from pathlib import Path


def digest(value: object, length: int = 16) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:length]


def file_hash(path: Path) -> str:
    """The same for a checkout with either kind of line end."""
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
    except OSError:
        return "missing"
