"""Two versions on the same tickets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from secondchair.formatting import count, percent
from secondchair.readiness import evalue
from secondchair.readiness.evidence import Counts
from secondchair.readiness.parts import PartResult
from secondchair.records import Outcome


@dataclass(frozen=True, kw_only=True)
class Side:
    team: str
    version: str
    counts: Counts
    tokens: float | None
    cost: float | None
    seconds: float | None
    """These three are means per ticket."""
    parts: tuple[PartResult, ...] = ()

    @property
    def figures(self) -> dict[str, str]:
        figures = {
            "Agrees with people": percent(self.counts.consistency),
            "UNKNOWN": percent(self.counts.unknown_rate),
            "Errors": percent(self.counts.error_rate),
            "Disagreements": f"{self.counts.disagree:,}",
            "Tokens a ticket": "n/a" if self.tokens is None else f"{self.tokens:,.0f}",
            "Cost of 1,000 tickets": "n/a" if self.cost is None else f"${self.cost * 1000:,.2f}",
            "Seconds a ticket": "n/a" if self.seconds is None else f"{self.seconds:.2f}",
        }
        for part in self.parts:
            figures[f"{part.name}: differed"] = f"{part.differed:,}"
            if part.overpaid is not None:
                figures[f"{part.name}: overpaid"] = f"{part.overpaid:,.2f}"
                figures[f"{part.name}: underpaid"] = f"{part.underpaid:,.2f}"
        return figures


@dataclass(frozen=True, kw_only=True)
class Comparison:
    old: Side
    new: Side
    changes: tuple[str, ...]
    pairs: Mapping[tuple[str, str], int]
    """Tickets, by the old version's outcome and the new one's."""
    practice: bool = False
    """Whether they are practice tickets, which are no evidence."""
    stale: str | None = None
    """How the config has changed since the new one was scored."""

    @property
    def figures(self) -> list[tuple[str, str, str]]:
        """A label, the old version's figure and the new one's."""
        old, new = self.old.figures, self.new.figures
        return [(name, old.get(name, "0"), new.get(name, "0")) for name in old | new]

    @property
    def tickets(self) -> int:
        return sum(self.pairs.values())

    @property
    def fixed(self) -> int:
        return sum(n for (old, new), n in self.pairs.items() if old != new == Outcome.AGREE)

    @property
    def broken(self) -> int:
        return sum(n for (old, new), n in self.pairs.items() if new != old == Outcome.AGREE)

    @property
    def verdict(self) -> str:
        for verdict, wins in (("BETTER", self.fixed), ("WORSE", self.broken)):
            if evalue.proved_above(wins, self.fixed + self.broken, 0.5, evalue.ALPHA / 2):
                return verdict
        return "NO_VERDICT"

    @property
    def headline(self) -> str:
        if not self.tickets:
            return "These versions have no replayed ticket in common."
        answer = {
            "BETTER": "The new version agrees with people more often.",
            "WORSE": "The new version agrees with people less often.",
            "NO_VERDICT": "Neither is proved better, which does not make them equal.",
        }[self.verdict]
        tickets = count(self.tickets, "practice ticket" if self.practice else "ticket")
        return f"{answer} It fixed {self.fixed:,} and broke {self.broken:,} of {tickets}."

    @property
    def caution(self) -> str | None:
        """Answering more can raise agreements and mistakes together."""
        more = self.new.counts.disagree - self.old.counts.disagree
        return (
            f"It also differs from people on {count(more, 'more ticket')}."
            if self.verdict == "BETTER" and more > 0
            else None
        )

    def to_dict(self) -> dict[str, Any]:
        found = {
            name: getattr(self, name)
            for name in ("verdict", "headline", "tickets", "fixed", "broken", "changes", "practice", "stale")
        }
        return found | {"old": asdict(self.old), "new": asdict(self.new)}
