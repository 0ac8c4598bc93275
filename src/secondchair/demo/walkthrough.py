"""Walks the demo through approval, live traffic and a rollback, with the real parts and generated tickets."""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from secondchair.demo.folder import ORDERS_FILE, RULES, add_rows
from secondchair.demo.generator import SPELLING, GeneratedTicket, generate, order_history
from secondchair.errors import SecondchairError
from secondchair.project import Project
from secondchair.rollout.descriptions import describe
from secondchair.rollout.live import Decision, Live

A_WEEK = 300
NOW_REFUSED = 0.4
"""The share of returns that people refuse in the second week, where they used to refund."""


def walk_through(config: Path, say: Callable[[str], None]) -> None:
    project, folder = Project.load(config), config.parent
    if any(folder.glob("exports/generated-week-*.csv")):
        raise SecondchairError(f"{folder} has been through this already. Name a new folder after `demo`.")
    say("\n1. Backtest and probe the team in desk_team.py.")
    say(project.backtest(RULES).headline)
    say(project.probe(RULES).headline)
    say("\n2. Approve its GO slices.")
    for grant in project.approve(RULES, by="the demo", max_amount=500).slices:
        say(f"  - {describe(grant)}")
    with Live.load(config, RULES) as live:
        say("\n3. A week of live traffic, and its audit.")
        say(_live_week(live, folder, 1, list(generate(A_WEEK, week=1))))
        say(project.audit().summary)
        say("\n4. People tighten their policy on returns, and nobody tells the team.")
        say(_live_week(live, folder, 2, _tightened(list(generate(A_WEEK, week=2)))))
        say(project.audit().summary)
        say("\n5. The next such ticket.")
        case = next(
            c for c in generate(A_WEEK, week=3) if (c.situation.queue, c.situation.decision) == ("returns", "approve")
        )
        _open_orders(folder, [case])
        decided = live.decide(case.row)
        say(f"The team proposes {decided.decision}. Executed: {decided.route.execute}. {decided.route.reason}")


def _live_week(live: Live, folder: Path, week: int, cases: list[GeneratedTicket]) -> str:
    _open_orders(folder, cases)
    with ThreadPoolExecutor(8) as callers:
        decisions = list(callers.map(live.decide, (case.row for case in cases)))
    # As in a real help desk, the export does not say who decided.
    rows = [
        case.row | _as_exported(decided) if decided.route.execute else case.row
        for case, decided in zip(cases, decisions, strict=True)
    ]
    add_rows(folder / f"exports/generated-week-{week}.csv", rows)
    executed = [decided for decided in decisions if decided.route.execute]
    paid = sum(len(decided.actions) for decided in executed)
    return f"Of {len(cases)} tickets the team decided {len(executed)}, and paid {paid} refunds into refunds-paid.txt."


def _as_exported(decided: Decision) -> dict[str, str]:
    paid = "".join(f"{call['arguments']['amount']:.2f}" for call in decided.actions)
    return {"Outcome": SPELLING[decided.decision or ""], "Paid": paid}


def _open_orders(folder: Path, cases: list[GeneratedTicket]) -> None:
    add_rows(folder / ORDERS_FILE, [row for row in order_history(cases) if row["Status"] != "refunded"])


def _tightened(cases: list[GeneratedTicket]) -> list[GeneratedTicket]:
    rng = random.Random(0)
    return [
        replace(case, row=case.row | {"Outcome": SPELLING["deny"], "Paid": ""})
        if case.situation.queue == "returns" and rng.random() < NOW_REFUSED
        else case
        for case in cases
    ]
