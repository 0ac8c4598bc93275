"""Secondchair among a user's own Prefect flows and settings."""

import json
import os
import subprocess
import sys

from support.desk import rows

PROGRAM = """
import os
before = dict(os.environ)
from secondchair import Project
from secondchair.flows import audit, backtest, probe, schedule, tasks
assert dict(os.environ) == before, "importing changed it"
Project.load().backtest()
assert dict(os.environ) == before, "a backtest changed it"
"""

OWN_FLOW = """
import dataclasses, json
from prefect import flow
from secondchair.backtest.options import BacktestOptions
from secondchair.flows import tasks

@flow
def nightly(config):
    imported = tasks.import_tickets(config)
    replayed = tasks.replay(config, "panel", tasks.preflight(config, "panel"), BacktestOptions(limit=2))
    return imported["imported"], replayed.replayed, tasks.score(config, "panel")

print(json.dumps(nightly("secondchair.toml")))
"""


def python(desk, program, environment):
    done = subprocess.run([sys.executable, "-c", program], cwd=desk.folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def bare_environment(**more):
    return {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "DO_NOT"))} | more


def test_importing_or_running_our_flows_leaves_the_environment_as_it_was(desk, prefect_url):
    python(desk.export(rows(3)), PROGRAM, bare_environment(PREFECT_API_URL=prefect_url, DO_NOT_TRACK="true"))


def test_the_tasks_take_names_and_return_counts_in_a_users_own_flow(desk, prefect_url):
    said = python(desk.export(rows(3)), OWN_FLOW, os.environ | {"PREFECT_API_URL": prefect_url})
    counts = {"agree": 2, "disagree": 0, "unknown": 0, "error": 0, "pending": 1}
    assert json.loads(said) == [3, 2, ["NEED_MORE_DATA", counts]]


def test_a_backtest_reports_to_the_server_of_the_active_profile(desk, prefect_url, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / ".prefect").mkdir()
    (home / ".prefect/profiles.toml").write_text(f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "{prefect_url}"')
    assert desk.export(rows(3)).run("backtest", env=bare_environment(HOME=str(home))).returncode == 0
    assert desk.project.overview.runs()[0].url.startswith(prefect_url.removesuffix("/api"))
