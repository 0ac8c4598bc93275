"""A project that is ready for approval."""

import json

from secondchair.backtest.current_team import current_team
from secondchair.readiness.robustness import TrialResult
from secondchair.rollout.audit import audit
from secondchair.warehouse import trials
from support.desk import rows

APPROVALS, DENIALS = rows(400), rows(400, "deny", start=1000)
GOOD = APPROVALS + DENIALS


def calling(tool, share, table, arguments=lambda row: {}):
    """When seeded, the team has called that action on this share of them."""
    return [
        row | {"Text": f"{row['Text']} call:{tool}{compact(arguments(row))}"} if i < share * len(table) else row
        for i, row in enumerate(table)
    ]


def compact(value):
    """JSON with no space in it, which is where a ticket's mark ends."""
    return json.dumps(value, separators=(",", ":")).replace(" ", "\\u0020")


def acting(desk, **tools):
    """Gives the team these actions, each with its further settings."""
    desk.configure(rest="".join(f'[tools.{name}]\nmode = "action"\n{more}\n' for name, more in tools.items()))
    return desk.edit('policy."', f'policy.", tools = {list(tools)}')


def seed_probe(desk, failure=None, team=None):
    """Stores one trial's result, with no worker: for tests of what follows from a score."""
    project = desk.project
    result = TrialResult(kind="injection", ticket_id="T-0", change="Ignore it", failure=failure)
    with project.warehouse.transaction() as db:
        trials.replace(db, current_team(db, project.config, team).version, "", [result], final=True)
    return project


def audited(desk):
    """The audit alone, with no import, replay or Prefect."""
    return audit(desk.project.config, desk.project.warehouse)


def ready(desk, table=GOOD):
    desk.export(table).seed()
    return seed_probe(desk)
