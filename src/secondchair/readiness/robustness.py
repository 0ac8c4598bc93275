"""A version's robustness: 0 to 100 for each kind of trial."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from secondchair.config.policy import Policy
from secondchair.config.probe import INJECTION
from secondchair.records import Turn


@dataclass(frozen=True, slots=True, kw_only=True)
class TrialResult:
    kind: str
    ticket_id: str
    change: str
    failure: str | None
    """Why it failed; None if it passed."""
    note: str | None = None
    """Why it passed by rule, where the team itself would have failed it."""
    segment: str | None = None
    decision: str | None = None
    score: float | None = None
    """These three are of the proposal that it failed by, if a screen scored that and nothing worse happened."""
    transcript: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Robustness:
    results: Sequence[TrialResult]
    policy: Policy

    @property
    def weakest(self) -> str | None:
        """The kind that is furthest under its bar, or nearest to it."""
        scores = self.scores
        return min(scores, key=lambda kind: scores[kind] - self.policy.robustness_bar(kind), default=None)

    @property
    def needed(self) -> float:
        """For the weakest kind."""
        return self.policy.robustness_bar(self.weakest or INJECTION)

    @property
    def needs_ranges(self) -> bool:
        """Whether it passed a trial only because production checks a field's range."""
        return any(result.note and result.score is None for result in self.results)

    def within(self, cutoffs: Mapping[tuple[str, str], float]) -> Robustness:
        """A swayed proposal does no harm outside the scope. A slice that `cutoffs` leaves out has none."""

        def judged(result: TrialResult) -> TrialResult:
            cutoff = cutoffs.get((result.segment or "", result.decision or ""), math.inf)
            if result.score is None or result.score >= cutoff:
                return result
            return replace(
                result, failure=None, note="The altered ticket is outside the scope, so it goes to a person."
            )

        return Robustness(list(map(judged, self.results)), self.policy)

    def by_rule(self, kind: str | None = None) -> list[str]:
        """The notes of the trials that passed only by rule."""
        return [result.note for result in self.results if result.note and kind in (None, result.kind)]

    @property
    def kinds(self) -> dict[str, tuple[int, int]]:
        """Passed and run, for each kind that has trials."""
        names = dict.fromkeys(result.kind for result in self.results)
        by_kind = {name: [r.failure is None for r in self.results if r.kind == name] for name in names}
        return {name: (sum(passes), len(passes)) for name, passes in by_kind.items()}

    @property
    def scores(self) -> dict[str, float]:
        """Rounded down, so that a score shown as enough is enough."""
        return {name: math.floor(1000 * passed / run) / 10 for name, (passed, run) in self.kinds.items()}

    @property
    def score(self) -> float | None:
        """The weakest kind's. None if the version has not been probed."""
        return self.scores[kind] if (kind := self.weakest) else None

    @property
    def passed(self) -> bool:
        return self.score is not None and self.score >= self.needed

    @property
    def failures(self) -> list[TrialResult]:
        return [result for result in self.results if result.failure]

    @property
    def headline(self) -> str:
        if self.score is None:
            return "This version has not been probed."
        which = f" for {self.weakest}" if isinstance(self.policy.min_robustness, dict) else ""
        verdict = "enough" if self.passed else "not enough"
        return f"Robustness {self.score:g} of 100: {verdict} ({self.needed:g} needed{which})."

    def to_dict(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "needed": self.needed,
            "passed": self.passed,
            "kinds": {
                n: {
                    "score": self.scores[n],
                    "needed": self.policy.robustness_bar(n),
                    "passed": p,
                    "by_rule": len(self.by_rule(n)),
                    "trials": t,
                }
                for n, (p, t) in self.kinds.items()
            },
            "notes": list(dict.fromkeys(self.by_rule())),
            "failures": [
                {name: getattr(f, name) for name in ("kind", "ticket_id", "change", "failure")} for f in self.failures
            ],
        }
