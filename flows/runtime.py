"""Gives a flow a Prefect server to report to."""

import logging
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock
from platformdirs import user_cache_path

from secondchair.errors import SecondchairError

PASSWORD_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
CLIENT_SETTINGS: dict[Any, Any] = {
    "logging.to_api.enabled": False,
    "logging.level": "CRITICAL",
    "results.persist_by_default": False,
}


def has_own_server() -> bool:
    return bool(os.environ.get("PREFECT_API_URL"))


@contextmanager
def prefect_server(
    state: Path, *, scheduling_port: int | None = None, meanwhile: Callable[[], object] = bool
) -> Iterator[str]:
    """The server that PREFECT_API_URL names, or else one of our own. Yields a sentence about it.

    Ours is a temporary one, or with `scheduling_port` (0 for any) a full one, with the scheduler and the UI.
    `meanwhile` is called while it starts.
    """
    if has_own_server():
        host = urlsplit(os.environ["PREFECT_API_URL"]).netloc.rpartition("@")[2]
        with _client({}, f"The Prefect server at {host} does not answer. Start it, or unset PREFECT_API_URL."):
            yield f"Using the Prefect server at {host}."
        return
    password, log = os.environ.get(PASSWORD_VARIABLE) or f"secondchair:{secrets.token_hex(16)}", state / "prefect.log"
    home = _shared_home(state) if scheduling_port is None else state / "prefect"
    environment = {
        "PREFECT_HOME": str(home),
        **os.environ,
        PASSWORD_VARIABLE: password,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_UI_ENABLED": str(scheduling_port is not None),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(state / "prefect" / "ui"),
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    }
    command = [sys.executable, "-P", "-m", "secondchair.flows.server"]
    command += [] if scheduling_port is None else [str(scheduling_port)]
    with (
        # Two servers must not make the same database's tables at once.
        FileLock(home / "start.lock") as starting,
        log.open("w") as errors,
        subprocess.Popen(
            command,
            env=environment,
            cwd=state,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,  # Ctrl-C must not end it before the run's last state is recorded
        ) as server,
    ):
        assert server.stdout is not None
        if not (port := server.stdout.readline().decode().strip()):
            raise SecondchairError(f"Prefect's server did not start. Is its port in use? {log} says why.")
        meanwhile()
        settings = {"api.url": f"http://127.0.0.1:{port}/api", "api.auth_string": password, "api.key": None}
        with _client(settings, f"Prefect's server did not start. {log} says why."):
            starting.release()
            yield f"Prefect is at http://127.0.0.1:{port}. To sign in, start with {PASSWORD_VARIABLE}=NAME:PASSWORD."


def _shared_home(state: Path) -> Path:
    """Making Prefect's tables takes seconds, so temporary servers share one database. It never holds a ticket."""
    home = user_cache_path("secondchair") / f"prefect-{version('prefect')}"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return state / "prefect"
    return home


@contextmanager
def _client(settings: dict[Any, Any], if_silent: str) -> Iterator[None]:
    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.settings import temporary_settings

    # The terminal has our own progress and errors; Prefect's would only repeat them, with stack traces.
    logger = logging.getLogger("prefect")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with temporary_settings(CLIENT_SETTINGS | settings):
            if get_client(sync_client=True).api_healthcheck() is not None:
                raise SecondchairError(if_silent)
            try:
                yield
            finally:
                EventsWorker.drain_all(timeout=2)
    finally:
        logger.setLevel(level)
