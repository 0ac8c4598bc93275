"""Gives people who work at the same time different tickets."""

import threading
import time
from collections.abc import Sequence

HOLD_SECONDS = 600


class Reservations:
    """Each person holds one ticket at most, until they take another or have left it for a while."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, float]] = {}
        self._lock = threading.Lock()

    def of_others(self, person: str) -> set[str]:
        held = self._held.copy().items()
        return {ticket for name, (ticket, until) in held if name != person.casefold() and until > time.monotonic()}

    def take(self, person: str, candidates: Sequence[str]) -> str | None:
        """The one that they hold already, if it is among them. Someone with no name holds none."""
        with self._lock:
            taken, (own, _) = self.of_others(person), self._held.get(person.casefold(), ("", 0))
            free = [ticket for ticket in candidates if ticket not in taken]
            if (chosen := own if own in free else next(iter(free), None)) and person:
                self._held[person.casefold()] = chosen, time.monotonic() + HOLD_SECONDS
            return chosen
