"""A project that release 0.1.0 made, of generated tickets and a stand-in model. Its files never change."""

import json
import lzma
import shutil
from functools import partial

import pytest
import time_machine

from secondchair.gate.client import Gate
from secondchair.gate.stores import store_of
from secondchair.project import Project
from support.needs import ROOT

RELEASED = ROOT / "tests/released/0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
PROSE = {"headline", "reasons", "notes"}


@pytest.fixture
def project(tmp_path):
    state = shutil.copytree(RELEASED, tmp_path / "project").joinpath("state").rename(tmp_path / "project/.secondchair")
    (state / "warehouse.duckdb").write_bytes(lzma.decompress((state / "warehouse.duckdb.xz").read_bytes()))
    return Project.load(tmp_path / "project")


def assert_holds(found, expected):
    """A later release may add fields and reword sentences."""
    if isinstance(expected, dict):
        for name in expected.keys() - PROSE:
            assert_holds(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("team", ["panel", "code", "baseline"])
def test_each_kind_of_team_keeps_its_version_and_verdicts_and_has_nothing_pending(project, team):
    expected = EXPECTED["readiness"][team]
    assert project.version(team) == expected["version"]  # which builds the team in code again
    assert_holds(project.readiness(team).to_dict(), expected)
    assert project.import_tickets().unchanged == 404 and project.readiness(team).pending == 0


def test_its_review_is_kept_and_its_permit_routes_the_same_tickets(project):
    assert [review.note for review in project.results().reviewing.of_ticket("T-2000")] == ["Clear."]
    permit = project.permit()
    with time_machine.travel(permit.slices[0].approved_at):
        route = partial(Gate(project.config.paths.permit).route, segment="billing", decision="deny", confidence=0.9)
        assert [i for i in range(200) if route(ticket_id=f"L-{i}", version=permit.version)] == EXPECTED["executed"]


def test_its_route_log_is_joined_to_later_tickets_and_still_stops_a_second_route(project):
    folder = project.config.paths.folder
    (folder / "later.csv").rename(folder / "exports/later.csv")
    project.import_tickets()
    assert (project.readiness().tickets, project.readiness().pending) == (410, 0)
    assert store_of(project.config.paths).find("T-4000").repeat.code == "already_routed"


@pytest.mark.parametrize(("team", "setting"), [("panel", "max_tokens = 9000"), ("code", "max_turns = 5")])
def test_its_cached_answers_still_spare_a_new_version_every_call(project, team, setting):
    """Nothing listens at its model's address."""
    config, before = project.config.paths.config, project.readiness(team)
    config.write_text(config.read_text().replace(setting, f"{setting}1"))
    after = Project.load(config).backtest(team, limit=before.tickets)
    assert after.version != before.version and (after.tickets, after.agree) == (before.tickets, before.agree) != (0, 0)
