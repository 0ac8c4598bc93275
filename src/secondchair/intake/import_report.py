"""The account of an import: where every row went."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from secondchair.formatting import count


@dataclass(frozen=True, slots=True)
class RowNote:
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


def in_order(notes: Iterable[RowNote]) -> tuple[RowNote, ...]:
    return tuple(sorted(notes, key=lambda note: (note.file, note.line)))


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """rows = imported + updated + unchanged + duplicates + undecided + len(rejected)"""

    rows: int
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: int = 0
    undecided: int = 0
    rejected: tuple[RowNote, ...] = ()
    conflicts: tuple[RowNote, ...] = ()
    """The duplicates that differed from the row that was kept."""
    set_aside: int = 0
    """Tickets from earlier exports that no longer fit the config. They stay stored, and are not counted."""

    def again(self) -> Self:
        """The report of importing the very same files once more."""
        return replace(self, imported=0, updated=0, unchanged=self.imported + self.updated + self.unchanged)

    def plus(self, earlier: Self) -> Self:
        """With the rows of files that were not read again."""
        counts = ("rows", "unchanged", "duplicates", "undecided", "conflicts")
        sums = {name: getattr(earlier.again(), name) + getattr(self, name) for name in counts}
        return replace(self, **sums, rejected=in_order([*earlier.rejected, *self.rejected]))

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}

    @property
    def summary(self) -> str:
        parts = {
            "new": self.imported,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "repeated": self.duplicates,
            "undecided": self.undecided,
            "rejected": len(self.rejected),
        }
        found = ", ".join(f"{number:,} {what}" for what, number in parts.items() if number)
        return f"Read {count(self.rows, 'row')}{': ' + found if found else ''}."

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        notes: dict[str, Any] = {
            key: tuple(RowNote(**note) for note in stored[key]) for key in ("rejected", "conflicts")
        }
        return cls(**stored | notes)
