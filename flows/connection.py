"""Gives a flow a Prefect server to report to: the one in Prefect's own settings, or else one that we start."""

import logging
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock
from platformdirs import user_cache_path
lazy from prefect import get_client
lazy from prefect.events.worker import EventsWorker
lazy from prefect.logging.handlers import APILogWorker
lazy from prefect.settings import get_current_settings, temporary_settings

from secondchair.errors import SecondchairError
from secondchair.flows import telemetry
from secondchair.flows.telemetry import do_not_track

PASSWORD_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
SETTINGS_FILES = (".env", "prefect.toml", "pyproject.toml", "~/.prefect/profiles.toml")

IS_TEMPORARY: ContextVar[bool] = ContextVar("is_temporary", default=False)


def server_url() -> str | None:
    """From the environment, the active profile, or wherever else Prefect finds its settings."""
    if not _may_have_settings():
        return None  # asking Prefect means importing it, which takes a second
    with do_not_track():
        return get_current_settings().copy_with_update().api.url  # the copy reads the environment again


def _may_have_settings() -> bool:
    files = [Path(name).expanduser() for name in SETTINGS_FILES]
    return (
        "prefect" in sys.modules
        or any(name.upper().startswith("PREFECT_") for name in os.environ)
        or any(
            os.access(file, os.R_OK) and file.is_file() and b"prefect" in file.read_bytes().lower() for file in files
        )
    )


@contextmanager
def prefect_server(
    state: Path, *, scheduling_port: int | None = None, meanwhile: Callable[[], object] = bool
) -> Iterator[str]:
    """Yields a sentence about the server.

    Ours is a temporary one, or with `scheduling_port` (0 for any) a full one, with the scheduler and the UI.
    `meanwhile` is called while it starts.
    """
    with do_not_track():
        if url := server_url():
            host = urlsplit(url).netloc.rpartition("@")[2]
            remedy = "Start it, or take PREFECT_API_URL out of your environment or Prefect profile."
            with _client({}, f"The Prefect server at {host} does not answer. {remedy}"):
                yield f"Using the Prefect server at {host}."
        else:
            with _own_server(state, scheduling_port, meanwhile) as about, IS_TEMPORARY.set(scheduling_port is None):
                yield about


@contextmanager
def _own_server(state: Path, scheduling_port: int | None, meanwhile: Callable[[], object]) -> Iterator[str]:
    password, log = os.environ.get(PASSWORD_VARIABLE) or f"secondchair:{secrets.token_hex(16)}", state / "prefect.log"
    home = _shared_home(state) if scheduling_port is None else state / "prefect"
    environment = {
        "PREFECT_HOME": str(home),
        **os.environ,
        **telemetry.ENVIRONMENT,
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
    with temporary_settings(settings | telemetry.SETTINGS):
        client = get_client(sync_client=True)  # this import sets up Prefect's logging
        with _quiet_console():
            if client.api_healthcheck() is not None:
                raise SecondchairError(if_silent)
            try:
                yield
            finally:
                _send_last_logs()


def _send_last_logs() -> None:
    """From another thread, since under a running event loop, as in a notebook, Prefect would not wait for them."""
    with ThreadPoolExecutor(1) as thread:
        for worker in (APILogWorker, EventsWorker):
            thread.submit(worker.drain_all, timeout=2).result()


@contextmanager
def _quiet_console() -> Iterator[None]:
    """The terminal has our own progress and errors, which Prefect's would repeat. Run logs still reach its server."""
    logger, nowhere = logging.getLogger("prefect"), logging.NullHandler()
    propagated, logger.propagate = logger.propagate, False
    logger.addHandler(nowhere)
    try:
        yield
    finally:
        logger.removeHandler(nowhere)
        logger.propagate = propagated
