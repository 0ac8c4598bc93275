"""The team against a second person, on the tickets that have both: the rates, and the paired sequential test."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log, log1p
from typing import Self

import numpy as np

from secondchair.formatting import count, percent
from secondchair.readiness.evidence import Answers, Second

MARGIN = 0.03
"""How much worse than a second person the team may be."""
BETS = (0.05, 0.1, 0.2, 0.4)


@dataclass(frozen=True, kw_only=True)
class SecondPerson:
    """How often each of the two matches the recorded decision."""

    tickets: int
    blank: int
    """How many of them have no second decision, and so count as matching."""
    agreement: float
    team_agreement: float
    agreement_where_given: float

    @classmethod
    def of(cls, answers: Answers) -> Self | None:
        """None where there is no second decision."""
        blank, matched, differed = (
            answers[True, second] + answers[False, second] for second in (Second.BLANK, Second.MATCHED, Second.DIFFERED)
        )
        if not matched + differed:
            return None
        tickets = blank + matched + differed
        return cls(
            tickets=tickets,
            blank=blank,
            agreement=1 - differed / tickets,
            team_agreement=sum(n for (agreed, second), n in answers.items() if agreed and second) / tickets,
            agreement_where_given=matched / (matched + differed),
        )

    def __str__(self) -> str:
        seen = (
            f"On {count(self.tickets, 'ticket')}, the team matches the recorded decision on "
            f"{percent(self.team_agreement)} and a second person on {percent(self.agreement)}"
        )
        if self.blank:
            blanks = f"{count(self.blank, 'blank')}, which count as matching"
            seen += f" ({percent(self.agreement_where_given)} without {blanks})"
        return seen


def log_e(differences: Mapping[int, float], sign: int) -> float:
    """The evidence that the team is within the margin (sign 1), or is not (sign -1).

    A ticket's difference is 1 if only the team matched the recorded decision, -1 if only the second person did.
    """
    logs = [sum(n * log1p(sign * bet * (d + MARGIN)) for d, n in differences.items()) for bet in BETS]
    return float(np.logaddexp.reduce(logs)) - log(len(BETS))
