"""How many workers a run gets, and each one's share of its limits."""

from dataclasses import replace

from loky import cpu_count

from secondchair.workers.protocol import WorkerSpec

MAX_DEFAULT_WORKERS = 8
MAX_DEFAULT_LEARNERS = 3
"""Each worker of a precedent team holds its own few hundred megabytes."""

TICKETS_WORTH_A_WORKER = 200


def divide(whole: WorkerSpec, tickets: int, workers: int | None = None) -> list[WorkerSpec]:
    """Splits the concurrency, the rate limit and the budget up front, so that workers need not coordinate.

    Without `workers`, there are as many as this machine's cores and the tickets are worth.
    """
    replay, budget = whole.team.replay, whole.budget
    most = 1 if budget else MAX_DEFAULT_LEARNERS if whole.precedents else MAX_DEFAULT_WORKERS
    usual = min(cpu_count(), most, 1 + tickets // TICKETS_WORTH_A_WORKER)
    rate = replay.requests_per_second
    number = min(workers or usual, replay.concurrency, tickets, max(1, int(rate or tickets)))
    return [
        replace(
            whole,
            slots=(replay.concurrency + i) // number,
            # Whole requests, so that the shares cannot round up past the limit within any one second.
            requests_per_second=rate and (rate if rate < 1 else (int(rate) + i) // number),
            budget=budget and replace(budget, amount=budget.amount / number),
        )
        for i in range(number)
    ]
