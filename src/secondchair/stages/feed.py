"""Hands out a backtest's jobs in the planned order, reading tickets a page at a time."""

from collections import deque
from collections.abc import Iterator
from itertools import count as numbering
from itertools import islice

from secondchair.agents.worker import Job
from secondchair.readiness.stopping import Rounds
from secondchair.records import Replay
from secondchair.stages.request import Request
from secondchair.stages.scoring import score_version
from secondchair.stages.workspace import Workspace
from secondchair.text import count, dollars, percent
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.replays import Finished, Wanted
from secondchair.warehouse.versions import Version

PAGE = 2000


class Feed:
    """An iterator that runs dry at the end of a round, and fills again at `next_round`."""

    def __init__(self, workspace: Workspace, db: Connection, version: Version, request: Request) -> None:
        self._workspace, self._version, self._request = workspace, version, request
        self._page: deque[Job] = deque()
        self._sent: dict[int, tuple[Wanted, str]] = {}
        self._numbers, self._done, self._paid = numbering(), 0, 0.0
        self._rounds: Rounds | None = None
        self._released: Iterator[Wanted] = iter(())
        if request.until_decided:
            backlogs, later = replays.backlogs(db, version)
            self._rounds = Rounds(backlogs, later, workspace.config.policy, workspace.config.replay.concurrency)
            pending = self._rounds.skipped + len(later)
            self.planned = min(pending, request.limit or pending)
            if not self._release(db):
                self.planned = 0
        else:
            plan = replays.wanted(db, version, request.limit, request.repeats, request.retry_errors)
            self._released, self.planned = iter(plan), len(plan)

    def __iter__(self) -> Feed:
        return self

    def __next__(self) -> Job:
        while not self._page and (page := list(islice(self._released, PAGE))):
            self._load(page)
        if not self._page:
            raise StopIteration
        return self._page.popleft()

    def finish(self, number: int, replay: Replay) -> Finished:
        self._done, self._paid = self._done + 1, self._paid + (replay.paid or 0)
        return Finished(*self._sent.pop(number), replay)

    def next_round(self) -> bool:
        """Call it when all that was handed out has been stored."""
        if self._rounds is None or self._sent:
            return False
        with self._workspace.transaction() as db:
            return self._release(db)

    def account(self) -> Iterator[str]:
        if self._paid:
            yield f"The tickets of this run cost {dollars(self._paid)}."
        if self._sent:  # only a spent budget leaves jobs undone
            yield f"The budget is spent after {count(self._done, 'ticket')}. Run the command again to go on."
        elif self._rounds and (skipped := self._rounds.skipped) and self._done != self._request.limit:
            share = percent(skipped / (skipped + self._done), 0)
            saved = f"That saved {count(skipped, 'ticket')} ({share})."
            yield f"Stopped after {self._done:,}: more would settle nothing. {saved}"

    def _release(self, db: Connection) -> bool:
        assert self._rounds is not None
        judged = score_version(self._workspace, db, self._version, self._workspace.config.policy)
        released = self._rounds.next(judged)[: self.planned - self._done]
        self._released = (Wanted(int(key), 0) for key in released)
        return len(released) > 0

    def _load(self, page: list[Wanted]) -> None:
        with self._workspace.transaction() as db:
            tickets = replays.tickets(db, [wanted.key for wanted in page])
            ids = [ticket.id for ticket in tickets.values()]
            cache = replays.answers(db, self._version, ids) if self._request.cache else {}
        for wanted in page:
            if ticket := tickets.get(wanted.key):  # an import may have changed it since
                self._sent[number := next(self._numbers)] = wanted, ticket.id
                self._page.append(Job(number, ticket, () if wanted.repeat else cache.get(ticket.id, ())))
