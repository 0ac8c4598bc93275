"""Keeps Prefect's telemetry off while Secondchair uses it, and leaves the rest of the process as it was."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

SWITCH = "DO_NOT_TRACK"

SETTINGS: dict[Any, bool] = {
    "server.analytics_enabled": False,
    "cloud.enable_orchestration_telemetry": False,
    "telemetry.enable_resource_metrics": False,
}
ENVIRONMENT = {SWITCH: "1"} | {f"PREFECT_{name.replace('.', '_').upper()}": "false" for name in SETTINGS}
"""The same, for a process that we start."""

_lock = threading.Lock()
_users_value: list[str | None] = []
"""What the switch was before each `do_not_track` that has not ended, outermost first."""


@contextmanager
def do_not_track() -> Iterator[None]:
    """Prefect reports when it is imported and when a flow is defined or run. Only this variable stops that."""
    with _lock:
        _users_value.append(os.environ.get(SWITCH))
        os.environ[SWITCH] = "1"
    try:
        yield
    finally:
        with _lock:
            if (before := _users_value.pop()) is None:
                del os.environ[SWITCH]
            else:
                os.environ[SWITCH] = before
