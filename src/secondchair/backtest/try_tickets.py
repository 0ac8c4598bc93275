"""A few tickets through a team, to look at. Nothing is stored."""

from dataclasses import dataclass

from secondchair.backtest.preflight import preflight
from secondchair.backtest.progress import Progress
from secondchair.backtest.version_guard import VersionGuard
from secondchair.backtest.worker_setup import replay_all, worker_spec
from secondchair.config import Config
from secondchair.intake.importer import import_tickets
from secondchair.records import Replay, Ticket
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Warehouse
from secondchair.workers.local import warm_workers
from secondchair.workers.pool import WorkerPool
from secondchair.workers.sizing import divide


@dataclass(frozen=True)
class Tried:
    ticket: Ticket
    human_decision: str
    replay: Replay


def try_tickets(config: Config, warehouse: Warehouse, team: str, number: int) -> list[Tried]:
    with warm_workers(config.teams[team]):
        import_tickets(config, warehouse)
        version = preflight(config, warehouse, team, Progress(), pin=False)
        with warehouse.transaction() as db:
            spec, sample = worker_spec(db, config, team, version), replays.sample(db, number, unseen_by=version)
        with WorkerPool(divide(spec, len(sample), workers=1), on_results=VersionGuard(warehouse, version)) as pool:
            done = replay_all(pool, [decided.ticket for decided in sample], Progress())
    return [Tried(decided.ticket, decided.decision, replay) for decided, replay in zip(sample, done, strict=True)]
