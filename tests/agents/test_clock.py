"""A team's own code sees each ticket's arrival as now. Everything else keeps the real clock."""

import json
from datetime import UTC, date, datetime

import pytest

from secondchair import Live
from secondchair.records import Ticket
from support.desk import rows
from support.replaying import replay
from support.teams import own

ARRIVAL = Ticket("T", "say:approve", dated=datetime(2024, 3, 9, 23, 30))
READING = """
import asyncio, dataclasses, datetime as dt, time, uuid
from datetime import date, datetime
import pydantic

@dataclasses.dataclass
class Note:
    at: datetime = dataclasses.field(default_factory=datetime.now)

class Stamp(pydantic.BaseModel):
    at: datetime = pydantic.Field(default_factory=lambda: datetime.now(dt.UTC))

async def build(ticket):
    before = date.today()
    await asyncio.sleep(0.05)
    seen = [before, datetime.now(), dt.datetime.now(dt.UTC), datetime.utcnow(), datetime.today(), Note().at, Stamp().at]
    seen.append(await asyncio.to_thread(lambda: date.today()))
    assert type(before) is date and all(isinstance(one, date) for one in seen)
    until = datetime.now() + dt.timedelta(seconds=0.1)
    while datetime.now() < until:
        pass
    import email.utils
    real = {"time": time.time(), "library": str(email.utils.localtime())}
    return {"decision": "approve", "seen": list(map(str, seen))} | real
"""


def test_its_own_code_reads_the_arrival_in_the_projects_zone_and_libraries_the_real_time(desk):
    own(desk, READING).edit('id = "Id"', 'id = "Id"\ntime_zone = "Europe/Berlin"')
    dated, undated = (found.proposal.details for found in replay(desk, ARRIVAL, "No date"))
    local, utc = "2024-03-10 00:30:00", "2024-03-09 23:30:00"
    assert dated["seen"] == [local[:10], local, f"{utc}+00:00", utc, local, local, f"{utc}+00:00", local[:10]]
    for real in (datetime.fromtimestamp(dated["time"], UTC), datetime.fromisoformat(dated["library"])):
        assert abs(real - datetime.now(UTC)).total_seconds() < 600
    assert abs(date.fromisoformat(undated["seen"][0]) - date.today()).days <= 1


def test_each_of_many_tickets_in_flight_sees_its_own_day(desk, prefect):
    own(desk, READING.replace("seconds=0.1", "seconds=0")).export(table := rows(60))
    desk.run("backtest", "--workers", "1", check=True)
    seen = {name: {day[:10] for day in row["details"]["seen"]} for name, row in desk.outcomes().items()}
    assert seen == {row["Id"]: {row["Solved"][:10]} for row in table}


FACTORY = "def build():\n    return AssistantAgent('judge', client, system_message={})"
TODAY = "f'Today is {date.today()}.'"
PROMPTS = {"in the factory": FACTORY.format(TODAY), "at import": f"PROMPT = {TODAY}\n{FACTORY.format('PROMPT')}"}


@pytest.mark.parametrize("place", PROMPTS)
def test_a_prompt_holds_the_tickets_day_in_a_backtest_and_today_in_production_under_one_version(desk, model, place):
    own(desk, f"from datetime import date\n{PROMPTS[place]}").export(rows(3))
    replay(desk, ARRIVAL, Ticket("U", "say:deny", dated=datetime(2023, 1, 2)))
    desk.project.import_tickets()
    with Live.load(desk.config) as live:
        live.decide({"Id": "L-1", "Text": "say:approve"})
    prompts = [request.body["messages"][0]["content"] for request in model.requests]
    assert prompts == [f"Today is {day}." for day in ("2024-03-09", "2023-01-02", datetime.now(UTC).date())]
    assert str(date.today()) not in json.dumps(desk.sql("SELECT findings FROM inspections"))
    assert desk.project.version() == live.version
