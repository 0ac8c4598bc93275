"""What users stored must open whole in every later release. A format's fixture, of generated tickets, never changes."""

import json
import lzma
import shutil
from functools import partial
from pathlib import Path

import pytest
import time_machine

from secondchair import Gate
from secondchair.gate.permit import Permit
from secondchair.screen.model import Proposed

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def restore(desk, fixture):
    shutil.copy(fixture / "secondchair.toml", desk.config)
    for code in fixture.glob("*.py.txt"):
        shutil.copy(code, desk.folder / code.stem)
    (desk.folder / ".secondchair").mkdir()
    (desk.folder / ".secondchair/warehouse.duckdb").write_bytes(
        lzma.decompress((fixture / "warehouse.duckdb.xz").read_bytes())
    )
    return desk


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_a_stored_warehouse_opens_whole(desk, fixture):
    expected = json.loads((fixture / "expected.json").read_text())
    restore(desk, fixture)
    assert expected["readiness"].items() <= desk.project.readiness().to_dict().items()
    for table in expected["rows"].keys() - {"migrations"}:
        assert len(desk.sql(f"FROM {table}")) == expected["rows"][table], table
    results = desk.project.results()
    assert results.reviewing.of_ticket("T-2000")[0].note == "Clear."
    assert "approve" in results.ticket("T-2000").run.transcript[0].text
    assert len(desk.outcomes()) == results.health().overall.tickets == expected["readiness"]["tickets"]


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_a_stored_permit_routes_the_same_tickets(fixture, tmp_path):
    permit = Permit.parse((fixture / "permit.json").read_text())
    ticket = {"Text": "word1 denyb"} if permit.screens else None
    with time_machine.travel(permit.slices[0].approved_at):
        route = partial(Gate(shutil.copy(fixture / "permit.json", tmp_path)).route, ticket=ticket)
        executed = [i for i in range(10) if route(ticket_id=f"L-{i}", decision="deny", version=permit.version).execute]
    assert executed == [0, 1, 4, 5, 6, 8]


def test_a_stored_screen_gives_the_scores_that_were_signed(desk):
    fixture = Path(__file__).parent / "format-4"
    (screen,) = Permit.parse((fixture / "permit.json").read_text()).screens.values()
    outcomes = restore(desk, fixture).outcomes().values()
    scores = [screen.score_row({"text": row["text"]}, Proposed(row["agent_decision"], "all")) for row in outcomes]
    assert scores == [row["score"] for row in outcomes] and len(set(scores)) > 1000
