"""Generates the desk's tickets from a seed."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from secondchair.demo.situations import CLOSINGS, GREETINGS, ITEMS, REQUESTS, SITUATIONS, Situation

SEED = 7
TICKETS = 5000
START = datetime(2026, 1, 5)
DAYS = 240
CUSTOMERS = 3000
PARTIAL_SHARES = (0.25, 0.4, 0.5)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
SPELLING = {"approve": "Refunded", "deny": "Declined", "escalate": "Escalated"}


@dataclass(frozen=True)
class GeneratedTicket:
    situation: Situation
    row: dict[str, str]
    """As the help desk would export it."""

    @property
    def is_refunded(self) -> bool:
        return self.row["Outcome"] == SPELLING["approve"]


def generate(tickets: int = TICKETS, week: int = 0) -> Iterator[GeneratedTicket]:
    """The desk's history, or one of the weeks after it."""
    rng, paying = random.Random(SEED + week), random.Random(-SEED - week - 1000)
    first, last = (DAYS + 7 * (week - 1), DAYS + 7 * week) if week else (0, DAYS)
    arrivals = sorted(rng.randrange(first * 24 * 60, last * 24 * 60) for _ in range(tickets))
    for number, minute in enumerate(arrivals, start=TICKETS * week):
        situation = rng.choices(SITUATIONS, [s.weight for s in SITUATIONS])[0]
        item = rng.choice(list(ITEMS))
        amount = f"{round(ITEMS[item] * rng.uniform(0.7, 1.4)) - 0.01:.2f}"
        facts = {
            "item": item,
            "amount": f"${amount}",
            "days": rng.randint(8, 25),
            "weekday": rng.choice(WEEKDAYS),
        }
        parts = (rng.choice(choices) for choices in (GREETINGS, situation.complaints, REQUESTS, CLOSINGS))
        opened = START + timedelta(minutes=minute)
        other = "approve" if situation.decision == "deny" else "deny"
        row = {
            "Ticket ID": f"R-{10001 + number}",
            "Created": f"{opened:%Y-%m-%d %H:%M}",
            "Solved at": f"{opened + timedelta(minutes=rng.randint(20, 2400)):%Y-%m-%d %H:%M}",
            "Queue": situation.queue,
            "Subject": rng.choice(situation.subjects).format(**facts),
            "Description": " ".join(filter(None, parts)).format(**facts),
            "Order ID": f"O-{500001 + number * 7 + rng.randrange(7)}",
            "Customer": f"C-{rng.randrange(1000, 1000 + CUSTOMERS)}",
            "Amount": amount,
            "Outcome": SPELLING[other if rng.random() < situation.exceptions else situation.decision],
        }
        share = paying.choice(PARTIAL_SHARES) if paying.random() < situation.partial else 1
        row["Paid"] = f"{float(amount) * share:.2f}" if row["Outcome"] == SPELLING["approve"] else ""
        yield GeneratedTicket(situation, row)


def order_history(cases: Iterable[GeneratedTicket]) -> Iterator[dict[str, str]]:
    """Each order's states. The last is the refund itself, which a replay must never see."""
    for case in cases:
        opened = datetime.fromisoformat(case.row["Created"])
        states = {"placed": opened - timedelta(days=30), case.situation.order_status: opened - timedelta(days=1)}
        if case.is_refunded:
            states["refunded"] = datetime.fromisoformat(case.row["Solved at"])
        for status, since in states.items():
            order = {name: case.row[name] for name in ("Order ID", "Amount")}
            yield order | {"Status": status, "Updated": f"{since:%Y-%m-%d %H:%M}"}


def refund_history(cases: Iterable[GeneratedTicket]) -> Iterator[dict[str, str]]:
    for row in (case.row for case in cases if case.is_refunded):
        yield {name: row[name] for name in ("Customer", "Order ID")} | {
            "Amount": row["Paid"],
            "Paid at": row["Solved at"],
        }
