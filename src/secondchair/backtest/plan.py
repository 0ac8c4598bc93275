"""Which tickets a backtest replays, in the planned order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from secondchair.backtest.options import BacktestOptions
from secondchair.backtest.score import score_version
from secondchair.config import Config
from secondchair.readiness.stopping import Rounds
from secondchair.records import CachedAnswer, Ticket
from secondchair.versions.version import Version
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.replays import Wanted, WantedList

PAGE = 2000


class PlannedTicket(NamedTuple):
    tag: tuple[Wanted, str]
    """What is wanted, and the ticket's id."""
    ticket: Ticket
    cached: Mapping[str, CachedAnswer]


class Plan:
    """One round of all that is pending, or with --until-decided as many rounds as it takes."""

    def __init__(self, config: Config, warehouse: Warehouse, version: Version, options: BacktestOptions) -> None:
        self._config, self._warehouse, self._version, self._options = config, warehouse, version, options
        self._stopping: Rounds | None = None
        self._round: WantedList | list[Wanted]
        with warehouse.transaction() as db:
            if options.until_decided:
                backlogs, later = replays.backlogs(db, version)
                self._stopping = Rounds(backlogs, later, config.policy, config.replay.concurrency)
                pending = self._stopping.skipped + len(later)
                self.size = min(pending, options.limit or pending)
                self._round = self._next_round(db, self._stopping, self.size)
                self.size = self.size if self._round else 0
            else:
                self._round = replays.wanted(db, version, options.limit, options.repeats, options.retry_errors)
                self.size = len(self._round)

    @property
    def skipped(self) -> int:
        """The tickets that --until-decided has not needed."""
        return self._stopping.skipped if self._stopping else 0

    def rounds(self) -> Iterator[Iterator[PlannedTicket]]:
        """Store all of a round's replays before asking for the next, which depends on them."""
        left = self.size
        while self._round:
            yield (ticket for page in batched(self._round, PAGE, strict=False) for ticket in self._load(page))
            if self._stopping is None:
                return
            left -= len(self._round)
            with self._warehouse.transaction() as db:
                self._round = self._next_round(db, self._stopping, left)

    def _next_round(self, db: Connection, stopping: Rounds, most: int) -> list[Wanted]:
        judged = score_version(db, self._config, self._version, self._config.policy)
        return [Wanted(int(key), 0) for key in stopping.next(judged)[:most]]

    def _load(self, page: Sequence[Wanted]) -> list[PlannedTicket]:
        with self._warehouse.transaction() as db:
            tickets = replays.tickets(db, [wanted.key for wanted in page])
            ids = [ticket.id for ticket in tickets.values()]
            cached = replays.answers(db, self._version, ids) if self._options.cache else {}
        return [
            PlannedTicket((wanted, ticket.id), ticket, {} if wanted.repeat else cached.get(ticket.id, {}))
            for wanted in page
            if (ticket := tickets.get(wanted.key))  # an import may have changed it since
        ]
