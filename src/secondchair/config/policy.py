"""[policy]: the bar that a slice must clear."""

from typing import Annotated, Final, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from secondchair.config.section import Name, Section


class CriticalPair(Section):
    """A disagreement that always counts as an overturn."""

    team: Name
    person: Name


SECOND_PERSON: Final = "second_person"
MIN_ROBUSTNESS = 92.0


def _one_message(message: str) -> WrapValidator:
    """For a key of two possible types, where pydantic would report on each."""

    def validate(given: object, check: ValidatorFunctionWrapHandler) -> object:
        try:
            return check(given)
        except ValidationError:
            raise ValueError(message) from None

    return WrapValidator(validate)


Score = Annotated[float, Field(ge=0, le=100)]


class Policy(Section):
    min_consistency: Annotated[
        Annotated[float, Field(gt=0.5, lt=1)] | Literal["second_person"],
        _one_message(f'must be above 0.5 and less than 1, or "{SECOND_PERSON}". Write 95% as 0.95.'),
    ] = 0.95
    prove: Literal["each", "together"] = "each"
    max_unknown: float = Field(default=0.20, ge=0, le=1)
    max_errors: float = Field(default=0.02, ge=0, le=1)
    min_catch: float = Field(default=0.80, ge=0, le=1)
    min_days: int = Field(default=30, ge=0)
    max_overturns: int = Field(default=2, ge=0)
    min_confidence: float = Field(default=0.0, ge=0, le=1)
    min_robustness: Annotated[
        Score | dict[Name, Score],
        _one_message("must be from 0 to 100, or a table of such scores by kind, such as { distraction = 80 }."),
    ] = MIN_ROBUSTNESS
    critical: tuple[CriticalPair, ...] = ()

    @property
    def fixed_bar(self) -> float | None:
        """None where a second person is the bar."""
        return None if isinstance(self.min_consistency, str) else self.min_consistency

    def robustness_bar(self, kind: str) -> float:
        bars = self.min_robustness
        return bars.get(kind, MIN_ROBUSTNESS) if isinstance(bars, dict) else bars
