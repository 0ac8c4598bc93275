"""What the dashboard remembers of one browser tab.

A second click makes Streamlit abandon the running script at its next call, even one to `st.session_state`. So this is a
plain object, and what `act` has begun is finished and remembered.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from secondchair.errors import SecondchairError
from secondchair.names import SliceKey
from secondchair.results.html.elements import Tone
from secondchair.rollout.signing import Draft


class Notice(NamedTuple):
    place: str
    text: str
    tone: Tone


@dataclass
class Session:
    page: str = ""
    notice: Notice | None = None
    """How the last action ended. It stays until the next, or another page."""
    draft: Draft | None = None
    revocable: dict[SliceKey, str] = field(default_factory=dict)
    """The slices that were on offer, so that a choice does not vanish when someone else revokes it."""
    revocations: int = 0
    signings: int = 0
    """Each starts its form afresh."""
    skipped: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Tickets, by the queue in which they were skipped."""
    _locks: defaultdict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    def act(self, place: str, action: Callable[[], str | None]) -> None:
        """One at a time for each place on the page, where its message or its refusal is then shown."""
        with self._locks[place]:
            try:
                self.notice = Notice(place, text, "good") if (text := action()) else self.notice
            except SecondchairError as refusal:
                self.notice = Notice(place, str(refusal), "bad")

    def turn_to(self, page: str) -> None:
        if page != self.page:
            self.page, self.notice, self.draft = page, None, None


def session() -> Session:
    found: Session = st.session_state.setdefault("session", Session())
    return found
