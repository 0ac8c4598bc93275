"""Where production's state is kept: the permit, claims, each day's use of its limits, and the route log."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from secondchair.errors import SecondchairError
from secondchair.gate.claims import Claim
from secondchair.gate.jsonl import LogEntry
from secondchair.gate.limits import DailyLimits


class StoreError(SecondchairError):
    """The store cannot be reached, read or written."""


class Spend(NamedTuple):
    """One execution, to be counted against its slice's limits for the day."""

    slice: str
    day: date
    amount: float
    limits: DailyLimits


class DailyUse(NamedTuple):
    executions: int = 0
    amount: float = 0


class LogPage(NamedTuple):
    source: str
    position: int
    """Where to go on from in that source."""
    entries: Sequence[LogEntry]


class Store(ABC):
    """Every method is safe from any thread and any number of processes, and raises StoreError if it fails."""

    @abstractmethod
    def permit(self) -> str | None:
        """Its text."""

    @abstractmethod
    def permit_stamp(self) -> object:
        """It changes whenever the permit does, and is far quicker to read."""

    @abstractmethod
    def swap_permit(self, old: str | None, new: str, entries: Sequence[LogEntry], *, is_stop: bool) -> bool:
        """Logs the entries and replaces the permit, unless it is no longer `old`. A stop waits on nothing."""

    @abstractmethod
    def permit_log(self) -> list[LogEntry]: ...

    @abstractmethod
    def find(self, ticket_id: str) -> Claim | None: ...

    @abstractmethod
    def claim(self, claim: Claim, entry: LogEntry, spend: Spend | None) -> Claim | bool:
        """Returns the earlier claim, if there is one. Otherwise it claims the ticket, and returns whether `spend` was
        within the day's limits. Only then is it counted, and the entry logged."""

    @abstractmethod
    def update(self, claim: Claim) -> None: ...

    @abstractmethod
    def unfinished(self) -> list[Claim]: ...

    @abstractmethod
    def spend(self, spend: Spend) -> bool:
        """Counts it, if it is within the day's limits."""

    @abstractmethod
    def used(self, spend_key: str, day: date) -> DailyUse: ...

    @abstractmethod
    def log(self, entry: LogEntry) -> None: ...

    @abstractmethod
    def read_log(self, positions: Mapping[str, int]) -> Iterator[LogPage]:
        """From these positions on. It may repeat an entry, and passes over a damaged one."""

    @abstractmethod
    def erase(self, ticket_ids: Collection[str]) -> None:
        """Removes these tickets' entries from the route log."""

    def take_over(self, claim_keys: Iterable[str]) -> None:  # noqa: B027
        """Learns of the claims in the project's local files, if it is not those itself."""
