"""A few tickets through a team, to look at. Nothing is stored."""

from dataclasses import dataclass

from secondchair.backtest.preflight import preflight
from secondchair.backtest.progress import Progress
from secondchair.backtest.version_guard import VersionGuard
from secondchair.backtest.worker_setup import replay_all, worker_spec
from secondchair.config import Config
from secondchair.intake.importer import import_tickets
from secondchair.readiness.parts import Difference, differences
from secondchair.records import Replay, Ticket
from secondchair.records.ticket import DecidedTicket
from secondchair.records.whole_decision import WholeDecision
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.differences import stored_rules
from secondchair.warehouse.whole_decisions import row_of
from secondchair.workers.local import warm_workers
from secondchair.workers.pool import WorkerPool
from secondchair.workers.sizing import divide


@dataclass(frozen=True)
class Tried:
    ticket: Ticket
    human_decision: str
    replay: Replay
    whole: WholeDecision
    differences: tuple[Difference, ...]
    """The parts in which the team and the person differ."""


def try_tickets(config: Config, warehouse: Warehouse, team: str, number: int) -> list[Tried]:
    with warm_workers(config.teams[team]):
        import_tickets(config, warehouse)
        version = preflight(config, warehouse, team, Progress(), pin=False)
        with warehouse.transaction() as db:
            spec, sample = worker_spec(db, config, team, version), replays.sample(db, number, unseen_by=version)
        with WorkerPool(divide(spec, len(sample), workers=1), on_results=VersionGuard(warehouse, version)) as pool:
            done = replay_all(pool, [decided.ticket for decided in sample], Progress())
    with warehouse.transaction() as db:
        return [_compared(db, decided, replay) for decided, replay in zip(sample, done, strict=True)]


def _compared(db: Connection, decided: DecidedTicket, replay: Replay) -> Tried:
    whole = WholeDecision.of(replay.tools, replay.proposal.details, *row_of(db, decided.ticket.id))
    found = differences(whole, *stored_rules(db)) if replay.proposal.decision else ()
    return Tried(decided.ticket, decided.decision, replay, whole, tuple(found))
