"""The pool, with real workers and a stand-in model."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from secondchair.agents.adapters.registry import team_spec
from secondchair.errors import SecondchairError
from secondchair.records import Ticket
from secondchair.workers.pool import WorkerPool
from secondchair.workers.protocol import WorkerSpec
from secondchair.workers.sizing import divide
from support.processes import until
from support.replaying import DECISIONS, ForkedWorker


def pool_of(desk, workers=1):
    spec = WorkerSpec(team=team_spec(desk.project.config, "panel", DECISIONS))
    return WorkerPool(divide(spec, 100, workers), ForkedWorker)


def test_each_of_many_threads_gets_its_own_tickets_answer(desk):
    asked = ["approve", "deny"] * 30
    with pool_of(desk, workers=2) as pool, ThreadPoolExecutor(12) as callers:
        done = callers.map(lambda said: pool.submit(Ticket("T", f"say:{said}")).result(), asked)
        assert [replay.proposal.decision for replay in done] == asked


def test_a_stream_reads_only_a_little_ahead_of_its_consumer(desk):
    numbers = itertools.count()
    with pool_of(desk) as pool:
        next(filter(None, pool.stream((number, Ticket("T", "Ticket"), {}) for number in numbers)))
        pool.drain()
    assert next(numbers) < 300


def test_closing_fails_what_is_unfinished_and_what_comes_later(desk, model):
    release = threading.Event()
    model.script = lambda request: release.wait(60) and "late"
    with pool_of(desk) as pool:
        hanging = pool.submit(Ticket("T", "Ticket"))
        until(lambda: model.requests)
    release.set()
    for future in (hanging, pool.submit(Ticket("T", "Ticket"))):
        with pytest.raises(SecondchairError, match="closed"):
            future.result()
