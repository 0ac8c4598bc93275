"""What consistency is held against: a fixed rate, or a second person."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from secondchair.config.policy import Policy
from secondchair.readiness import criteria, evalue, second_person
from secondchair.readiness.criteria import GO, NO_GO, OPEN, Check, Criterion
from secondchair.readiness.drift import Cusum
from secondchair.readiness.evidence import Answers, Counts, Second
from secondchair.readiness.second_person import MARGIN, SecondPerson

type Scores = Mapping[int, float]
"""How many tickets have each score."""


class Bar(ABC):
    @abstractmethod
    def score(self, agreed: bool, second: Second) -> int | None:
        """What one answer adds to the test. None if it takes no part."""

    @abstractmethod
    def log_e(self, scores: Scores) -> float:
        """The evidence that the team clears the bar."""

    @abstractmethod
    def consistency(self, answers: Answers, of_tickets: int, level: float) -> Criterion:
        """`of_tickets` is how many replayed tickets it took to yield these answers."""

    @abstractmethod
    def cusum(self, answers: Answers) -> Cusum | None:
        """None while there is no rate to watch against."""

    @abstractmethod
    def is_ruled_out(self, scores: Scores) -> bool: ...

    @abstractmethod
    def is_observed(self, scores: Scores) -> bool:
        """Whether the plain rate is at the bar, proved or not."""

    def scores(self, answers: Answers) -> Scores:
        found: defaultdict[int, float] = defaultdict(float)
        for (agreed, second), tickets in answers.items():
            if (score := self.score(agreed, second)) is not None:
                found[score] += tickets
        return found

    def is_cleared(self, scores: Scores, level: float) -> bool:
        return self.log_e(scores) >= -log(level)


@dataclass(frozen=True)
class FixedBar(Bar):
    rate: float

    def score(self, agreed: bool, second: Second) -> int:
        return int(agreed)

    def log_e(self, scores: Scores) -> float:
        return evalue.log_e_above(scores.get(1, 0), sum(scores.values()), self.rate)

    def consistency(self, answers: Answers, of_tickets: int, level: float) -> Criterion:
        agree = sum(tickets for (agreed, _), tickets in answers.items() if agreed)
        return criteria.consistency(Counts(agree=agree, disagree=answers.total() - agree), of_tickets, self.rate, level)

    def cusum(self, answers: Answers) -> Cusum:
        return Cusum.for_bar(self.rate)

    def is_ruled_out(self, scores: Scores) -> bool:
        return evalue.proved_below(scores.get(1, 0), sum(scores.values()), self.rate)

    def is_observed(self, scores: Scores) -> bool:
        return scores.get(1, 0) >= self.rate * sum(scores.values())


class SecondPersonBar(Bar):
    def score(self, agreed: bool, second: Second) -> int | None:
        return None if second is Second.NONE else agreed - (second is not Second.DIFFERED)

    def log_e(self, scores: Scores) -> float:
        return second_person.log_e(scores, 1)

    def consistency(self, answers: Answers, of_tickets: int, level: float) -> Criterion:
        if (seen := SecondPerson.of(answers)) is None:
            remedy = "Draw a sample on the Review page, or name their column in tickets.second_decision."
            return Criterion(
                Check.CONSISTENCY,
                OPEN,
                f"None of its tickets has a second decision. {remedy}",
                brief="No second decisions",
                is_lasting=True,
            )
        scores, margin = self.scores(answers), f"{MARGIN * 100:g} points"
        if self.is_cleared(scores, level):
            return Criterion(Check.CONSISTENCY, GO, f"{seen}. It is proved to be at most {margin} worse.")
        if self.is_ruled_out(scores):
            return Criterion(Check.CONSISTENCY, NO_GO, f"{seen}. It is proved to be over {margin} worse.")
        return Criterion(Check.CONSISTENCY, OPEN, f"{seen}. More are needed to tell whether it is within {margin}.")

    def cusum(self, answers: Answers) -> Cusum | None:
        if (seen := SecondPerson.of(answers)) is None:
            return None
        # As if each side had one ticket more, so that the rate is never 0 or 1.
        return Cusum.for_second_person((seen.agreement * seen.tickets + 1) / (seen.tickets + 2))

    def is_ruled_out(self, scores: Scores) -> bool:
        return second_person.log_e(scores, -1) >= -log(evalue.ALPHA)

    def is_observed(self, scores: Scores) -> bool:
        return bool(scores) and sum(n * (difference + MARGIN) for difference, n in scores.items()) >= 0


def bar_of(policy: Policy) -> Bar:
    return SecondPersonBar() if policy.fixed_bar is None else FixedBar(policy.fixed_bar)
