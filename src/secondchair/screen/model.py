"""A screen: the text model, and a small model of the chance that a proposal agrees. It travels in the permit."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from secondchair.names import fold, segment_key
from secondchair.records.plain_data import PlainData
from secondchair.screen.terms import terms
from secondchair.screen.text_model import TextModel

SHARPNESS = 4
LEAST_SUPPORT = -2.0
NAMED = 0.7
"""The size of a feature that only names a decision or a segment, which keeps its weight small."""


class Proposed(NamedTuple):
    """What is known of a proposal in production, beside its ticket's text and fields."""

    decision: str
    segment: str
    confidence: float | None = None
    amount: float | None = None


class Support(NamedTuple):
    """What a ticket's wording speaks for."""

    decisions: Sequence[float] = ()
    agreement: float = 0.0
    """With this team, whatever it proposes."""


class Screen(PlainData):
    method: Literal[1]
    text_columns: tuple[str, ...]
    field_columns: tuple[str, ...]
    text_model: TextModel | None = None
    """None if the practice tickets had too little to learn from."""
    team_model: TextModel | None = None
    """Of the wording on which this team agreed and missed. Only this one can see where a part goes wrong."""
    weights: dict[str, float]
    """Of a logistic regression on `features`."""

    def support(self, text: str, fields: Mapping[str, str]) -> Support:
        found = terms(text, fields)
        decisions = self.text_model.support(found) if self.text_model else ()
        return Support(decisions, self.team_model.support(found)[0] if self.team_model else 0.0)

    def score(self, support: Support, proposed: Proposed) -> float:
        """From 0 to 1. It is rounded, so that the last digit of a machine's logarithm cannot matter."""
        odds = sum(
            self.weights.get(name, 0) * value for name, value in features(self.text_model, support, proposed).items()
        )
        return round(1 / (1 + math.exp(-max(-30, odds))), 6)

    def score_row(self, cells: Mapping[str, str], proposed: Proposed) -> float | None:
        """None if a column is missing. The keys of `cells` are folded."""
        if any(fold(column) not in cells for column in (*self.text_columns, *self.field_columns)):
            return None
        text = "\n\n".join(cells[fold(column)] for column in self.text_columns)
        return self.score(self.support(text, {column: cells[fold(column)] for column in self.field_columns}), proposed)


def features(model: TextModel | None, support: Support, proposed: Proposed) -> dict[str, float]:
    found = {"always": 1.0, f"decision {proposed.decision}": NAMED, f"segment {segment_key(proposed.segment)}": NAMED}
    found["agreement"] = support.agreement
    if proposed.confidence is not None:
        found |= {
            "confident": 1.0,
            "confidence": 4 * proposed.confidence,
            "doubt": -math.log(1.01 - proposed.confidence),
        }
    if proposed.amount is not None:
        found |= {"priced": 1.0, "amount": math.log1p(abs(proposed.amount)) / 2}
    if model is None:
        return found
    others, own, share = list(support.decisions), LEAST_SUPPORT, 1e-4
    if proposed.decision in model.decisions:
        own, share = others.pop(place := model.decisions.index(proposed.decision)), model.shares[place]
    third, rival = sorted([LEAST_SUPPORT, *others])[-2:]
    log_softmax = -math.log1p(sum(math.exp(min(30, SHARPNESS * (other - own))) for other in others))
    margin = own - rival
    return found | {
        "support": own,
        "margin": margin,
        "lead": max(margin, 0),
        "long lead": max(margin - 1, 0),
        "third": third,
        "softmax": math.exp(log_softmax),
        "log softmax": log_softmax,
        "share": math.log(share),
    }
