import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

from secondchair.flows import NO_TELEMETRY
from support.desk import Desk
from support.needs import need
from support.processes import answers, free_port, running, until
from support.standin import StandIn

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
for name in [name for name in os.environ if name.startswith("PREFECT_") and name not in NO_TELEMETRY]:
    del os.environ[name]


def pytest_configure(config):
    """One real Prefect server for all test processes, so that no backtest need start a temporary one."""
    if hasattr(config, "workerinput"):
        return
    stack, port = ExitStack(), free_port()
    config.add_cleanup(stack.close)
    environment = os.environ | {"PREFECT_HOME": stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))}
    command = [
        sys.executable,
        "-m",
        "prefect",
        "server",
        "start",
        "--no-ui",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    stack.enter_context(running(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    os.environ["TEST_PREFECT_URL"] = f"http://127.0.0.1:{port}/api"


@pytest.fixture(scope="session")
def prefect_url():
    url = os.environ["TEST_PREFECT_URL"]
    until(lambda: answers(f"{url}/health"), 300)
    return url


@pytest.fixture(scope="module")
def prefect(prefect_url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", prefect_url)
        yield prefect_url


@pytest.fixture
def model():
    with StandIn() as server:
        yield server


@pytest.fixture
def desk(tmp_path, model):
    return Desk(tmp_path, model.url)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
