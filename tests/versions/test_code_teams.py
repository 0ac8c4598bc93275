"""A team of the user's own code is another version whenever anything that it is made of changes."""

import pytest

from secondchair import SecondchairError
from secondchair.backtest.progress import Progress
from support.desk import rows

pytestmark = pytest.mark.usefixtures("prefect")
TEAM = """
import os, pathlib, time
from support_desk import rules
EARLY = open("early.md").read()

async def decide(ticket):
    pathlib.Path("late.md").read_text(), pathlib.Path("data.csv").read_text()
    if "hang" in ticket:
        time.sleep(600)
    if "die" in ticket:
        os._exit(1)
    return rules.ANSWER
"""


@pytest.fixture
def own(desk):
    (desk.folder / "support_desk").mkdir()
    files = {"team.py": TEAM, "support_desk/rules.py": 'ANSWER = "approve"  # one', "unrelated.py": "# one"}
    for name, text in (files | dict.fromkeys(("early.md", "late.md", "data.csv"), "one")).items():
        (desk.folder / name).write_text(text)
    return desk.configure(
        team='[teams.ours]\nkind = "python"\nfactory = "team:decide"\nunversioned = ["*.csv"]'
    ).export(rows(8))


def test_editing_its_source_or_a_prompt_that_it_reads_makes_a_new_version(own):
    first = own.project.backtest()
    files = own.sql("SELECT json_keys(findings->'files') FROM inspections")
    assert files == [(["early.md", "support_desk/rules.py", "team.py"],)]
    for file, is_part in {
        "support_desk/rules.py": 1,
        "early.md": 1,
        "late.md": 1,
        "unrelated.py": 0,
        "data.csv": 0,
    }.items():
        edited = own.edit("one", "two", file).project.readiness()
        assert (edited.version != first.version, edited.tickets) == (is_part, 0 if is_part else 8)
        assert (f"the file {file}" in " ".join(edited.notes)) == is_part
        own.edit("two", "one", file)
    assert own.project.version() == first.version
    second = own.edit("one", "two", "late.md").project.backtest()
    assert (second.tickets, second.attempt) == (8, 2)


@pytest.mark.slow
def test_an_edit_during_a_run_stops_it_before_outcomes_mix(own):

    class Editor(Progress):
        def replayed(self, done, planned):
            (own.folder / "late.md").write_text("two")

    with pytest.raises(SecondchairError, match=r"changed while it ran.* \(late.md\)"):
        own.export(rows(2000)).project.backtest(progress=Editor(), workers=1)


@pytest.mark.slow
def test_a_ticket_that_blocks_or_kills_its_worker_is_an_error_and_the_rest_go_on(own):
    own.export(rows(6) + rows(1, say="hang", start=10) + rows(1, say="die", start=20))
    own.edit("[teams", "[replay]\ntimeout_seconds = 1\n[teams").project.backtest()
    reasons = {name: row["reason"] for name, row in own.outcomes().items()}
    assert reasons == {f"T-{i}": None for i in range(6)} | {"T-10": "timeout", "T-20": "crash"}
