"""Generates the desk's tickets from a seed."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from secondchair.demo.situations import CLOSINGS, GREETINGS, ITEMS, REQUESTS, SITUATIONS, Situation

SEED = 7
TICKETS = 5000
START = datetime(2026, 1, 5)
DAYS = 240
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
SPELLING = {"approve": "Refunded", "deny": "Declined", "escalate": "Escalated"}


@dataclass(frozen=True)
class Case:
    situation: Situation
    row: dict[str, str]
    """As the help desk would export it."""


def generate(tickets: int = TICKETS, seed: int = SEED) -> Iterator[Case]:
    rng = random.Random(seed)
    arrivals = sorted(rng.randrange(DAYS * 24 * 60) for _ in range(tickets))
    for number, minute in enumerate(arrivals):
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
            "Amount": amount,
            "Outcome": SPELLING[other if rng.random() < situation.exceptions else situation.decision],
        }
        yield Case(situation, row)
