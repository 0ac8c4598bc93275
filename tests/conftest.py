import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from secondchair.flows import telemetry
from support.desk import Desk
from support.needs import need
from support.postgres import is_installed, postgres_server
from support.processes import answers, free_port, running, until
from support.standin import StandIn

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
for name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_developers_prefect_profile(tmp_path_factory):
    os.environ["PREFECT_PROFILES_PATH"] = str(tmp_path_factory.mktemp("profiles") / "profiles.toml")
    os.environ.update(telemetry.ENVIRONMENT)


@pytest.fixture(autouse=True)
def _autogen_is_never_patched_here():
    yield
    if tools := sys.modules.get("autogen_core.tools"):
        assert not hasattr(tools.BaseTool.run_json, "in_shadow")


@pytest.fixture(scope="session")
def prefect_url(tmp_path_factory):
    """A real Prefect server, started for the first test that asks, so that no backtest need start a temporary one."""
    port, environment = free_port(), os.environ | {"PREFECT_HOME": str(tmp_path_factory.mktemp("prefect"))}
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
    with running(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        until(lambda: answers(f"http://127.0.0.1:{port}/api/health"), 300)
        yield f"http://127.0.0.1:{port}/api"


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


@pytest.fixture(scope="session")
def postgres():
    need(is_installed(), "PostgreSQL's server programs")
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["files", "postgres"])
def store_setting(request, monkeypatch):
    """The lines of a config that choose each kind of store."""
    if request.param == "files":
        return ""
    monkeypatch.setenv("SECONDCHAIR_STORE", request.getfixturevalue("postgres").new_database())
    return '[rollout]\nstore_url_env = "SECONDCHAIR_STORE"\n'
