"""What automating the GO slices would save and risk, per 1,000 tickets."""

from collections import defaultdict
from dataclasses import dataclass

from secondchair.readiness.result import Judgement
from secondchair.records import Outcome

PER = 1000


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """One direction of disagreement, such as paying where people refused."""

    proposed: str
    human: str
    tickets: float
    money: float | None


@dataclass(frozen=True, kw_only=True)
class Impact:
    automated: float
    wrong: float
    wrong_at_most: float
    """If every ready slice were only as good as it is proved to be."""
    mistakes: tuple[Mistake, ...]
    """Costliest first."""

    @property
    def left(self) -> float:
        return PER - round(self.automated)

    @property
    def money(self) -> float | None:
        sums = [mistake.money for mistake in self.mistakes if mistake.money is not None]
        return sum(sums) if sums else None


def impact(judged: Judgement) -> Impact | None:
    """A decision is wrong here if it is unlike the person's. None if no slice is ready."""
    if not judged.ready:
        return None
    scale, ready = PER / judged.tickets, {(part.segment, part.decision) for part in judged.ready}
    missed = defaultdict(list)
    for tally in judged.in_scope:
        if tally.outcome is Outcome.DISAGREE and (tally.segment, tally.proposed) in ready:
            missed[tally.proposed or "", tally.human].append(tally)
    mistakes = []
    for (proposed, human), tallies in missed.items():
        amounts = [tally.amount for tally in tallies if tally.amount is not None]
        tickets = sum(tally.tickets for tally in tallies) * scale
        mistakes.append(
            Mistake(proposed=proposed, human=human, tickets=tickets, money=sum(amounts) * scale if amounts else None)
        )
    return Impact(
        automated=sum(part.answered for part in judged.ready) * scale,
        wrong=sum(mistake.tickets for mistake in mistakes),
        wrong_at_most=sum(part.answered * (1 - (part.lower_bound or 0)) for part in judged.ready) * scale,
        mistakes=tuple(sorted(mistakes, key=lambda m: (-(m.money or 0), -m.tickets, m.proposed, m.human))),
    )
