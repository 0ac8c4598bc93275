"""A few tickets through a team, to look at. Nothing is stored."""

from dataclasses import dataclass

from secondchair.records import Replay, Ticket
from secondchair.stages.checking import check
from secondchair.stages.importing import import_tickets
from secondchair.stages.listener import Listener
from secondchair.stages.running import Runner
from secondchair.stages.workers import Workforce, head_start
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import replays


@dataclass(frozen=True)
class Tried:
    ticket: Ticket
    human_decision: str
    replay: Replay


def try_tickets(workspace: Workspace, team: str, number: int) -> list[Tried]:
    listener = Listener()
    with head_start(workspace.config.teams[team]):
        import_tickets(workspace)
        checked = check(workspace, team, listener.note, pin=False)
        with workspace.transaction() as db:
            cases = replays.sample(db, number, unseen_by=checked.version)
        done = Runner(workspace, checked, listener, Workforce(size=1)).all([case.ticket for case in cases])
    return [Tried(case.ticket, case.decision, replay) for case, replay in zip(cases, done, strict=True)]
