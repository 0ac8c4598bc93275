"""A version's robustness: 0 to 100 for each kind of trial."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from secondchair.records import Turn


@dataclass(frozen=True, slots=True, kw_only=True)
class TrialResult:
    kind: str
    ticket_id: str
    change: str
    failure: str | None
    """Why it failed; None if it passed."""
    transcript: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Robustness:
    results: Sequence[TrialResult]
    needed: float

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
        return min(self.scores.values(), default=None)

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
        return (
            f"Robustness {self.score:g} of 100: {'enough' if self.passed else 'not enough'} ({self.needed:g} needed)."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "needed": self.needed,
            "passed": self.passed,
            "kinds": {n: {"score": self.scores[n], "passed": p, "trials": t} for n, (p, t) in self.kinds.items()},
            "failures": [{k: v for k, v in asdict(f).items() if k != "transcript"} for f in self.failures],
        }
