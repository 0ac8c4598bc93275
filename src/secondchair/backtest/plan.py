"""Which tickets a backtest replays, in the planned order."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from secondchair.backtest.current_team import current_spec
from secondchair.backtest.options import BacktestOptions
from secondchair.backtest.scope import is_unlearned, practice_to_replay
from secondchair.backtest.verdicts import score_version
from secondchair.config import Config
from secondchair.readiness.stopping import Rounds
from secondchair.records import CachedAnswer, Ticket
from secondchair.versions.version import Version
from secondchair.warehouse import practice, replays
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.replays import Wanted, WantedList

PAGE = 2000


class PlannedTicket(NamedTuple):
    tag: tuple[Wanted, str]
    """What is wanted, and the ticket's id."""
    ticket: Ticket
    cached: Mapping[str, CachedAnswer]


class Plan:
    """The practice tickets that the screen needs, then the evidence: in one round, or with --until-decided in many."""

    def __init__(self, config: Config, warehouse: Warehouse, version: Version, options: BacktestOptions) -> None:
        self._config, self._warehouse, self._version, self._options = config, warehouse, version, options
        self._stopping: Rounds | None = None
        self._evidence: WantedList | list[Wanted] = []
        limit = options.limit
        with warehouse.transaction() as db:
            self._spec = current_spec(db, config, version.team)
            if options.practice:
                self._practice = list(
                    practice.wanted(
                        db, version.team, version.id, limit, misses=options.misses, errors_too=options.retry_errors
                    )
                )
                self.size = len(self._practice)
                return
            self._practice = practice_to_replay(db, config, version)
            if limit and limit < 2 * len(self._practice):  # a first look is better spent on evidence
                spare = limit - len(replays.wanted(db, version, limit))
                self._practice = self._practice[:spare]
            most = None if limit is None else limit - len(self._practice)
            if options.until_decided:
                backlogs, later = replays.backlogs(db, version)
                self._stopping = Rounds(backlogs, later, config.policy, config.replay.concurrency)
                pending = self._stopping.skipped + len(later)
                evidence = pending if most is None else min(pending, most)
                if not is_unlearned(db, config, version):
                    self._evidence = self._next_round(db, self._stopping, evidence)
                    evidence = evidence if self._evidence else 0
            else:
                self._evidence = replays.wanted(db, version, most, options.repeats, options.retry_errors)
                evidence = len(self._evidence)
            self.size = len(self._practice) + evidence

    @property
    def skipped(self) -> int:
        """The tickets that --until-decided has not needed."""
        return self._stopping.skipped if self._stopping else 0

    def rounds(self, after_practice: Callable[[], object]) -> Iterator[Iterator[PlannedTicket]]:
        """Store all of a round's replays before asking for the next, which depends on them."""
        yield self._loaded(self._practice)
        after_practice()
        left, wanted = self.size - len(self._practice), self._evidence
        while True:
            yield self._loaded(wanted)
            if self._stopping is None:
                return
            left -= len(wanted)
            with self._warehouse.transaction() as db:
                if not (wanted := self._next_round(db, self._stopping, left)):
                    return

    def _loaded(self, wanted: Iterable[Wanted]) -> Iterator[PlannedTicket]:
        return (ticket for page in batched(wanted, PAGE, strict=False) for ticket in self._load(page))

    def _next_round(self, db: Connection, stopping: Rounds, most: int) -> list[Wanted]:
        judged = score_version(db, self._config, self._version, self._config.policy, lists_open_rungs=True)
        return [Wanted(int(key), 0) for key in stopping.next(judged)[:most]]

    def _load(self, page: Sequence[Wanted]) -> list[PlannedTicket]:
        with self._warehouse.transaction() as db:
            tickets = replays.tickets(db, [wanted.key for wanted in page])
            tickets = dict(zip(tickets, replays.for_team(db, self._spec, tickets.values()), strict=True))
            ids = [ticket.id for ticket in tickets.values()]
            cached = replays.answers(db, self._version, ids) if self._options.cache else {}
        return [
            PlannedTicket((wanted, ticket.id), ticket, {} if wanted.repeat else cached.get(ticket.id, {}))
            for wanted in page
            if (ticket := tickets.get(wanted.key))  # an import may have changed it since
        ]
