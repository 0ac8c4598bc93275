"""A few tickets through a team, to look at. Nothing is stored."""

from contextlib import closing
from dataclasses import dataclass

from secondchair.agents.worker import Assignment
from secondchair.records import Replay, Ticket
from secondchair.stages.dispatch import dispatch, share_slots
from secondchair.stages.listener import Listener
from secondchair.stages.replaying import Request, make_plan
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import replays, versions


@dataclass(frozen=True)
class Tried:
    ticket: Ticket
    human_decision: str
    replay: Replay


def try_tickets(workspace: Workspace, team: str | None, number: int) -> list[Tried]:
    with workspace.transaction() as db:
        plan = make_plan(workspace, db, Request(team=team, limit=0), Listener())
        keys = replays.first_keys(db, plan.version, number)
        tickets, human = list(replays.tickets(db, keys).values()), replays.human_decisions(db, keys)
        assignment = Assignment(blueprint=plan.blueprint, precedents=versions.precedents(db, plan.version))
        db.rollback()  # a try pins no version
        db.begin()
    slots = share_slots(assignment, len(tickets), 1)
    with closing(dispatch(assignment, iter(tickets), slots)) as stream:
        done = {replay.ticket_id: replay for finished in stream for replay in finished}
    return [Tried(ticket, human[ticket.id], done[ticket.id]) for ticket in tickets]
