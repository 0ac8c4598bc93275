"""The ticket that the running code is working on. A context variable carries it through the team's own code."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from secondchair.agents.runtime.answer_cache import AnswerCache
from secondchair.agents.runtime.deadline import Deadline
from secondchair.agents.runtime.stop import Stop
from secondchair.agents.runtime.trace import Trace
from secondchair.records import ModelCall, Ticket

TICKET_SOURCE = "user"
"""The speaker of the first message, which is the ticket."""


@dataclass(slots=True, kw_only=True)
class TicketRun:
    ticket: Ticket
    deadline: Deadline
    cache: AnswerCache
    speaker: Callable[[], str]
    """Names the agent on whose behalf the present code runs."""
    trace: Trace = field(default_factory=Trace)
    stop: Stop = field(default_factory=Stop)
    most_calls: int = sys.maxsize
    """The limit on turns, for a framework in which a turn is one model call."""
    reasoning: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By endpoint: the parts of its replies that it needs to be sent back."""
    is_over: bool = False
    started: float = field(default_factory=time.monotonic)
    clock_reads: int = 0
    """How often the team's own code has asked for the date or the time."""

    @property
    def seconds(self) -> float:
        """As if nothing had been cached or rate limited, so that versions can be compared."""
        return self.deadline.elapsed + sum(call.seconds or 0 for call in self.trace.calls if call.cached)

    @contextmanager
    def timing(self, call: ModelCall) -> Iterator[None]:
        started = self.deadline.elapsed
        try:
            yield
        finally:
            call.seconds = round(self.deadline.elapsed - started, 4)

    def start_again(self) -> None:
        """Only the model calls so far are kept, since they were paid for."""
        self.most_calls, self.clock_reads, self.trace = sys.maxsize, 0, Trace(earlier_calls=self.trace.calls)
        self.cache.rewind()


CURRENT_RUN: ContextVar[TicketRun] = ContextVar("current_run")
SPEAKER: ContextVar[str | None] = ContextVar("speaker", default=None)
"""The agent at work, where its framework does not tell and its adapter keeps track."""
