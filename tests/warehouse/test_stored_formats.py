"""What users stored must open whole in every later release. A format's fixture, of generated tickets, never changes."""

import json
import lzma
import shutil
from pathlib import Path

import pytest
import time_machine

from secondchair import Gate
from secondchair.gate.permit import Permit

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_a_stored_warehouse_opens_whole(desk, fixture):
    expected = json.loads((fixture / "expected.json").read_text())
    shutil.copy(fixture / "secondchair.toml", desk.config)
    (desk.folder / ".secondchair").mkdir()
    (desk.folder / ".secondchair/warehouse.duckdb").write_bytes(
        lzma.decompress((fixture / "warehouse.duckdb.xz").read_bytes())
    )
    assert expected["readiness"].items() <= desk.project.readiness().to_dict().items()
    for table in expected["rows"].keys() - {"migrations"}:
        assert len(desk.sql(f"FROM {table}")) == expected["rows"][table], table
    results = desk.project.results()
    assert results.reviews("T-2000")[0].note == "Clear." and "approve" in results.case("T-2000").transcript[0].text
    assert len(desk.outcomes()) == results.health().overall.tickets == expected["readiness"]["tickets"]


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_a_stored_permit_routes_the_same_tickets(fixture, tmp_path):
    permit = Permit.parse((fixture / "permit.json").read_text())
    with time_machine.travel(permit.slices[0].approved_at):
        route = Gate(shutil.copy(fixture / "permit.json", tmp_path)).route
        executed = [i for i in range(10) if route(ticket_id=f"L-{i}", decision="deny", version=permit.version).execute]
    assert executed == [0, 1, 4, 5, 6, 8]
