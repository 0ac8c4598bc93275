"""Runs many tickets at once on a worker's event loop."""

import asyncio
import contextlib
from collections.abc import Sequence

from secondchair.agents.replay import Replayer
from secondchair.agents.teams import build_team
from secondchair.agents.trace import Halt
from secondchair.agents.worker import Assignment, Returns
from secondchair.records import Ticket

LONGEST_EXCHANGE_SECONDS = 0.1


class Host:
    def __init__(self, assignment: Assignment) -> None:
        """Call it on the running loop."""
        blueprint = assignment.blueprint
        self._replayer = Replayer(build_team(blueprint, assignment.precedents), blueprint)
        self._waiting: asyncio.Queue[Ticket] = asyncio.Queue()
        self._returns = Returns()
        self._hungry = asyncio.Event()
        self._slots = [asyncio.create_task(self._fill_slot()) for _ in range(assignment.slots)]

    async def exchange(self, tickets: Sequence[Ticket]) -> Returns:
        """Takes more tickets, and returns what has finished: as soon as a slot is idle, or after a moment."""
        for ticket in tickets:
            self._waiting.put_nowait(ticket)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._hungry.wait(), LONGEST_EXCHANGE_SECONDS)
        self._hungry.clear()
        for slot in self._slots:
            if slot.done():
                slot.result()
        returns, self._returns = self._returns, Returns()
        return returns

    async def _fill_slot(self) -> None:
        while True:
            ticket = await self._waiting.get()
            try:
                replay = await self._replayer.replay(ticket)
            except Halt as halt:
                self._returns.halt = str(halt)
                self._hungry.set()
                return
            self._returns.replays.append(replay)
            if self._waiting.qsize() < len(self._slots):
                self._hungry.set()
