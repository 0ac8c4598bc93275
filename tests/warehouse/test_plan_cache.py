import json
import shutil

import pytest

from secondchair import Project, SecondchairError
from secondchair.warehouse import left_out
from secondchair.warehouse.plan_cache import INPUTS
from support.desk import rows
from support.rollout import GOOD


def scans(node):
    """Each table that a query plan reads, with the columns that it takes."""
    info = node.get("extra_info", {})
    if table := info.get("Table"):
        taken = info.get("Projections") or []
        yield table.rpartition(".")[2], set([taken] if isinstance(taken, str) else taken)
    for child in node["children"]:
        yield from scans(child)


@pytest.mark.parametrize("query", ["FROM plan", f"SELECT {left_out.WHY.replace('$version', "''")} FROM tickets"])
def test_the_hash_covers_every_column_that_a_cached_query_reads(desk, query):
    version = desk.export(GOOD).seed().version
    with desk.project.warehouse.transaction() as db:
        db.execute("SET disabled_optimizers = 'statistics_propagation,empty_result_pullup,filter_pushdown'")
        (root,) = json.loads(db.execute(f"EXPLAIN (FORMAT json) {query}").fetchall()[0][1])
        read = list(scans(root))
        assert {"tickets", "replays", "practice"} <= dict(read).keys()
        for table, columns in read:
            hashed = db.execute(INPUTS[table].replace("$1", f"'{version}'")).description
            stand_ins = {"tickets": {"ticket_id"}}.get(table, {"version"})
            assert columns <= {name for name, *_ in hashed} | stand_ins, table


def test_a_change_by_any_program_is_seen_and_only_the_latest_file_is_kept(desk):
    before, overview = desk.export(GOOD).seed(), desk.project.overview
    assert overview.readiness("panel").disagree == before.disagree == 0
    files = len(list((desk.folder / ".secondchair/cache").iterdir()))
    with desk.project.warehouse.transaction() as db:
        db.execute("UPDATE replays SET agent_decision = 'deny' WHERE ticket_id = 'T-1'")
    assert overview.readiness("panel").disagree == 1
    assert len(list((desk.folder / ".secondchair/cache").iterdir())) == files


def test_the_cache_may_be_deleted_and_the_folder_may_have_any_name(desk, tmp_path_factory):
    expected = desk.export(GOOD + rows(5, "deny", "approve", start=2000)).seed().to_dict()
    moved = shutil.copytree(desk.folder, tmp_path_factory.mktemp("odd") / "o'brien [1] *" / "segment=x")
    assert Project.load(moved).readiness().to_dict() == expected
    shutil.rmtree(moved / ".secondchair/cache")
    assert Project.load(moved).readiness().to_dict() == expected


def test_a_damaged_file_is_named_with_the_remedy(desk):
    desk.export(GOOD).seed()
    for file in (desk.folder / ".secondchair/cache").iterdir():
        file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(SecondchairError, match=r"cache cannot be used\. Delete that folder"):
        desk.project.readiness()
