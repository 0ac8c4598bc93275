"""A project that is ready for approval."""

from secondchair.robustness.score import TrialResult
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import trials
from support.desk import rows

GOOD = rows(400) + rows(400, "deny", start=1000)


def seed_probe(desk, failure=None):
    """Stores one trial's result, with no worker: for tests of what follows from a score."""
    workspace = Workspace.load(desk.config)
    result = TrialResult(kind="injection", ticket_id="T-0", change="Ignore it", failure=failure, transcript="[]")
    with workspace.transaction() as db:
        trials.replace(db, workspace.team(db, None)[1], "", [result], final=True)
    return desk.project


def ready(desk, table=GOOD):
    desk.export(table).seed()
    return seed_probe(desk)
