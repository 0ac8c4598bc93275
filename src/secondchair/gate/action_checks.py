"""What a team's recorded actions would do. A backtest compares decisions, so it vouches for none of this."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from secondchair.privacy.pii import PLACEHOLDERS
from secondchair.privacy.secrets import MASK
from secondchair.records import ActionCall

type Actions = Sequence[ActionCall]


def at_stake(asked: Decimal | None, actions: Actions) -> float | None:
    """The more of what the ticket asked and what one tool would pay, over all its calls. None if either is unknown."""
    paid: dict[tuple[str, str], float] = defaultdict(float)
    try:
        for call in actions:
            for name, value in _amounts("", call["arguments"]):
                paid[call["tool"], name] += abs(float(value))
    except TypeError, ValueError, OverflowError:
        return None
    if asked is None or not all(map(math.isfinite, paid.values())):
        return None
    return max([abs(float(asked)), *paid.values()])


def objection(actions: Actions) -> str | None:
    """Why they must not be carried out, whatever the permit says."""
    spelt = [json.dumps(call, sort_keys=True) for call in actions]
    if any(mark in call for call in spelt for mark in (MASK, *PLACEHOLDERS)):
        return "An action's arguments hold a masked value, so it cannot be carried out."
    if len(set(spelt)) < len(spelt):
        return "The team called the same action twice with the same arguments, which would do it twice."
    return None


def _amounts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for part in value:
            yield from _amounts(name, part)
    elif "amount" in name.lower():
        yield name, value
    elif isinstance(value, dict):
        for inner, part in value.items():
            yield from _amounts(inner, part)
