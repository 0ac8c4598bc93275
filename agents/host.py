"""Runs many tickets at once on a worker's event loop."""

import asyncio
import contextlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from secondchair.agents.own_team import OwnTeam
from secondchair.agents.purse import OutOfMoney
from secondchair.agents.replay import Replayer
from secondchair.agents.sources import Sources
from secondchair.agents.supplies import Supplies
from secondchair.agents.teams import Decide, build_team
from secondchair.agents.trace import Halt
from secondchair.agents.wall.access import STRAYS, Access, granted
from secondchair.agents.wall.raising import raise_wall
from secondchair.agents.worker import Assignment, Delivery, Job, Returns
from secondchair.blueprint.recipe import Findings
from secondchair.config.tools import AsOfTool, ReadTool, address
from secondchair.errors import ConfigError
from secondchair.records import Failure, Proposal, Replay
from secondchair.redaction import Redactor

LONGEST_EXCHANGE_SECONDS = 0.1
THREADS_PER_SLOT = 4
TICK_SECONDS = 0.05
STALLED_SHARE = 0.25
"""A timeout is not held against a ticket whose loop stood still for this share of its time."""


class Host:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._sources = Sources(assignment.blueprint)
        self._has_own_code = bool(assignment.blueprint.entry_points)
        self._waiting: asyncio.Queue[Job] = asyncio.Queue()
        self._returns = Returns()
        self._hungry = asyncio.Event()
        self._stalled, self._running, self._out_of_money = 0.0, 0, False
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self) -> Returns:
        assignment = self._assignment
        # Synchronous tools run in threads, and must not queue for one.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS_PER_SLOT * assignment.slots + 4))
        decide = await (self._build_behind_wall() if self._has_own_code else build_team(assignment, self._sources))
        self._supplies = Supplies(assignment)
        replayer = Replayer(decide, assignment, self._supplies)
        self._tasks = [asyncio.create_task(self._fill_slot(replayer)) for _ in range(assignment.slots)]
        self._tasks.append(asyncio.create_task(self._watch_for_stalls()))
        if not self._has_own_code:
            return Returns()
        files = self._sources.changed()
        facts = decide.facts if isinstance(decide, OwnTeam) else {}
        return Returns(files=files, findings=Findings(dict(sorted(self._sources.names.items())), facts))

    async def exchange(self, delivery: Delivery) -> Returns:
        """Takes more tickets, and returns what has finished: as soon as a slot is idle, or after a moment."""
        for endpoint, share in delivery.shares.items():
            self._supplies.pacer(endpoint).share = share
        for job in delivery.jobs:
            self._waiting.put_nowait(job)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._hungry.wait(), LONGEST_EXCHANGE_SECONDS / (10 if self._assignment.live else 1))
        self._hungry.clear()
        for task in self._tasks:
            if task.done():
                task.result()
        returns, self._returns = self._returns, Returns()
        returns.tallies = self._supplies.tallies()
        returns.out_of_money = self._out_of_money and not self._running
        returns.files = self._sources.changed() if self._has_own_code and returns.replays else {}
        return returns

    async def _build_behind_wall(self) -> Decide:
        blueprint = self._assignment.blueprint
        os.chdir(blueprint.folder)
        sys.path.insert(0, str(blueprint.folder))
        network = raise_wall(self._assignment, self._sources.note_read)
        try:
            with granted(Access(building=True)):
                decide = await build_team(self._assignment, self._sources)
            problem = None
        except ConfigError as error:
            problem = str(error)
        if STRAYS:
            problem = f"teams.{blueprint.name} acts as it is loaded, before any ticket. {STRAYS[0]}"
        if problem:
            raise ConfigError(Redactor(blueprint.key_variables)(problem))
        if isinstance(decide, OwnTeam):
            seen = {tool.name for tool in decide.parts.tools}
            network.anywhere = frozenset(
                address(host)
                for name, tool in blueprint.tools.items()
                if isinstance(tool, ReadTool | AsOfTool if self._assignment.live else ReadTool)
                and not tool.function
                and name not in seen
                for host in tool.hosts
            )
        return decide

    async def _fill_slot(self, replayer: Replayer) -> None:
        while True:
            job = await self._waiting.get()
            if self._out_of_money:
                return
            self._running += 1
            stalled = self._stalled
            try:
                replay = await replayer.replay(job)
            except OutOfMoney:
                self._out_of_money = True
                return
            except Halt as halt:
                if self._assignment.live:
                    self._returns.replays[job.number] = Replay(
                        proposal=Proposal(reason=Failure.PROVIDER, rationale=str(halt))
                    )
                    continue
                self._returns.halt = str(halt)
                self._hungry.set()
                return
            finally:
                self._running -= 1
            timed_out = replay.proposal.reason is Failure.TIMEOUT
            if timed_out:
                await asyncio.sleep(2 * TICK_SECONDS)  # for a stall that has only just ended to be counted
            if timed_out and self._stalled - stalled > STALLED_SHARE * replay.seconds:
                self._returns.doubtful.add(job.number)
            self._returns.replays[job.number] = replay
            if self._waiting.qsize() < self._assignment.slots:
                self._hungry.set()

    async def _watch_for_stalls(self) -> None:
        """Blocking code in one ticket stops the clock for none of the others."""
        clock = asyncio.get_running_loop().time
        while True:
            before = clock()
            await asyncio.sleep(TICK_SECONDS)
            self._stalled += max(0, clock() - before - 2 * TICK_SECONDS)
