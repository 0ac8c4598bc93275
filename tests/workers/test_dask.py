"""A real Dask scheduler and two workers, on loopback."""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from secondchair import SecondchairError
from support.desk import Desk, mixed, rows
from support.processes import free_port, running
from support.standin import as_marked
from support.teams import own

pytestmark = [pytest.mark.usefixtures("prefect"), pytest.mark.slow]
OWN = '[teams.ours]\nkind = "python"\nfactory = "team:decide"'
TEAM = """
import asyncio, pathlib
async def decide(ticket):
    await asyncio.sleep(0.05)
    if "Ticket 7 " in ticket:
        open(pathlib.Path("MARK"), "w")
    return pathlib.Path("prompts/answer.txt").read_text() if "approve" in ticket else None
"""


@pytest.fixture
def cluster(tmp_path_factory):
    from distributed import Client

    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    unseen = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "scheduler", "--host", address, *unseen]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", *unseen]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    options["cwd"] = tmp_path_factory.mktemp("elsewhere")
    with running(scheduler, **options), running(worker, **options), running(worker, **options) as second:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2)
        yield SimpleNamespace(address=address, second=second)


@pytest.fixture
def desks(tmp_path, model):
    return [Desk(tmp_path / place, model.url).export(mixed(600)) for place in ("local", "remote")]


def test_a_team_of_your_own_gives_a_local_runs_outcomes_in_the_same_sandbox(cluster, desks, tmp_path):
    for desk in desks:
        (desk.folder / "prompts").mkdir()
        (desk.folder / "prompts/answer.txt").write_text("approve")
        (desk.folder / "team.py").write_text(TEAM.replace("MARK", str(tmp_path / "mark")))
        desk.configure(team=OWN)
    local, remote = desks
    local.project.backtest()
    assert remote.project.backtest(dask=cluster.address).unknown_reasons == {"abstained": 60, "blocked_effect": 1}
    assert remote.essentials() == local.essentials() and not (tmp_path / "mark").exists()


def test_a_budget_holds_and_a_worker_killed_midway_changes_no_outcome(cluster, desks, model):
    local, remote = desks
    local.project.backtest()
    model.requests.clear()
    assert remote.project.backtest(dask=cluster.address, budget_tokens=12_000).tickets > 0
    assert len(model.requests) <= 12_000 / 110

    def script(request):
        if len(model.requests) > 300 and cluster.second.poll() is None:
            os.killpg(cluster.second.pid, signal.SIGKILL)
        return time.sleep(0.02) or as_marked(request)

    model.script = script
    assert remote.run("backtest", "--dask", cluster.address).returncode == 0
    assert cluster.second.poll() is not None and remote.essentials() == local.essentials()


def test_a_stated_rate_limit_holds_over_the_cluster_and_another_version_there_stops_the_run(
    cluster, desk, model, monkeypatch
):
    arrivals = []
    model.script = lambda request: arrivals.append(time.monotonic()) or as_marked(request)
    desk.configure(rest="[replay]\nrequests_per_second = 20").export(rows(120))
    assert desk.project.backtest(dask=cluster.address).agree == 120
    assert max(arrivals) - min(arrivals) > 5  # a lower limit, which a slow machine cannot break

    monkeypatch.setenv("TONE", "set only on this machine")
    own(desk, "import os\ndef build(): return agent(os.environ.get('TONE', 'judge')[:3])")
    with pytest.raises(SecondchairError, match="is another on a worker"):
        desk.project.backtest(dask=cluster.address)
    assert len(model.requests) == 120
