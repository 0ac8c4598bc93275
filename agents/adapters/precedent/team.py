"""Two agents judge a ticket from earlier ones, and an arbiter answers only when it is safe."""

import json
from collections.abc import Sequence
from typing import Any

from secondchair.agents.adapters.precedent.classifier import Calibration, Opinions, PrecedentClassifier
from secondchair.agents.runtime.answer import to_proposal
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.team import Team
from secondchair.config.decisions import Decisions
from secondchair.errors import SecondchairError
from secondchair.formatting import count
from secondchair.records import UNKNOWN, DecidedTicket, Proposal, Reason, StopReason

CITED = 3


class PrecedentPanel(Team):
    def __init__(self, precedents: Sequence[DecidedTicket], target: float, decisions: Decisions) -> None:
        self._decisions = decisions
        try:
            self._calibration, self._classifier = Calibration(precedents, target), PrecedentClassifier(precedents)
        except ValueError:
            raise SecondchairError(
                f"The precedent team cannot learn from {count(len(precedents), 'earlier ticket')}: it needs two "
                "different decisions among them, and words that recur. Import more tickets."
            ) from None

    async def decide(self, run: TicketRun) -> Proposal:
        opinions, trace = self._classifier.opinions(run.ticket), run.trace
        answer = _rule(opinions, self._calibration)
        trace.say("wording", _wording(opinions))
        trace.say("neighbours", _cite(opinions))
        trace.say("arbiter", json.dumps(answer, ensure_ascii=False))
        trace.turns, trace.stop_reason = len(trace.transcript), StopReason.ANSWERED
        return to_proposal(answer, self._decisions)


def _wording(opinions: Opinions) -> str:
    telling = ", ".join(f'"{word}"' for word in opinions.telling_words) or "none"
    return (
        f"The wording points to {opinions.by_wording}, by a margin of {opinions.margin:.2f}. Telling words: {telling}."
    )


def _cite(opinions: Opinions) -> str:
    alike = [near.ticket.id for near in opinions.neighbours if near.decision == opinions.by_neighbours]
    if not alike:
        return "No earlier ticket is like this one."
    return (
        f"Of the {count(len(opinions.neighbours), 'most similar precedent')}, {len(alike)} had the decision "
        f"{opinions.by_neighbours}, such as {', '.join(alike[:CITED])}."
    )


def _rule(opinions: Opinions, calibration: Calibration) -> dict[str, Any]:
    cited, margin = _cite(opinions), f"a margin of {opinions.margin:.2f}"
    if opinions.unheard_of:
        reason, why = Reason.OUT_OF_SCOPE, f"Its {opinions.unheard_of} is far outside those of earlier tickets."
    elif opinions.by_neighbours is None:
        reason, why = Reason.INSUFFICIENT_EVIDENCE, cited
    elif not opinions.agree:
        reason, why = Reason.CONFLICT, f"{cited} But the wording points to {opinions.by_wording}."
    elif opinions.margin < calibration.margin:
        needed = f"{calibration.margin:.2f} is needed" if calibration.margin < float("inf") else "none proved safe"
        reason, why = Reason.LOW_CONFIDENCE, f"{cited} The wording agrees, but by {margin}, and {needed}."
    else:
        return {
            "decision": opinions.by_wording,
            "confidence": round(calibration.confidence(opinions.margin), 4),
            "rationale": f"{cited} The wording agrees, by {margin}.",
        }
    return {"decision": UNKNOWN, "reason": reason, "rationale": why}
