"""A claim is production's record that it has routed a ticket, and of how far its actions got. It is never removed."""

import hashlib
import re
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict

from secondchair.gate.permit import now
from secondchair.gate.route import Route, to_person

SPELT_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
OVERDUE = timedelta(minutes=5)
"""A route whose state has not changed for so long is taken to have lost its process."""


class State(StrEnum):
    TO_PERSON = "to_person"
    CLAIMED = "claimed"
    STARTED = "started"
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"
    UNDELIVERED = "undelivered"
    SETTLED = "settled"
    ROUTED = "routed"


IN_FLIGHT = (State.CLAIMED, State.STARTED)
UNFINISHED = (*IN_FLIGHT, State.FAILED, State.UNDELIVERED)
MEANINGS = {
    State.TO_PERSON: "It went to a person",
    State.CLAIMED: "Its actions did not finish: none has started",
    State.STARTED: "Its actions did not finish: one has started, and may or may not be done",
    State.DONE: "It was executed",
    State.STOPPED: "It was stopped before any action, and went to a person",
    State.FAILED: "Its actions did not finish",
    State.UNDELIVERED: "Its actions were done, but its caller had stopped waiting and was not told",
    State.SETTLED: "A person has checked and settled it",
    State.ROUTED: "The route log says what became of it",
}


class Claim(BaseModel):
    """It holds no ticket text and no argument."""

    model_config = ConfigDict(frozen=True)

    ticket_id: str
    state: State
    at: datetime
    """When its state last changed."""
    token: str = ""
    """Tells the process that made the claim that it is its own."""
    decision: str | None = None
    actions: tuple[str, ...] = ()
    done: int = 0
    """How many of the actions are known to be done."""
    detail: str = ""

    @property
    def key(self) -> str:
        return claim_key(self.ticket_id)

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def needs_a_person(self) -> bool:
        """Unfinished, and not merely under way."""
        return self.is_unfinished and (self.state not in IN_FLIGHT or now() - self.at > OVERDUE)

    @property
    def summary(self) -> str:
        progress = f" ({self.done} of {len(self.actions)} done: {', '.join(self.actions)})" * bool(self.actions)
        return f"{MEANINGS[self.state]}{progress * self.is_unfinished}. {self.detail}".strip()

    @property
    def repeat(self) -> Route:
        """What a second call for the same ticket is told."""
        reason = f"This ticket was routed before, and nothing is done twice. {self.summary}"
        return to_person("unfinished" if self.is_unfinished else "already_routed", reason)

    def then(self, state: State, *, done: int | None = None, detail: str = "") -> Self:
        changes = {"state": state, "at": now(), "done": self.done if done is None else done, "detail": detail}
        return self.model_copy(update=changes)


def of_unknown_end(ticket_id: str) -> Claim:
    """Stands for a claim that holds no state: one from release 0.1.0, or one that is only just being written."""
    return Claim(ticket_id=ticket_id, state=State.ROUTED, at=now())


def claim_key(ticket_id: str) -> str:
    """The same for 123, "123.0" and "0123". Stores hold it, so it must never change."""
    number = SPELT_NUMBER.fullmatch(ticket_id)
    return exact_key(number[1] if number else ticket_id)


def exact_key(ticket_id: str) -> str:
    return hashlib.sha256(ticket_id.encode(errors="replace")).hexdigest()[:32]
