"""The embedded team: two agents judge from earlier tickets, and an arbiter answers only when it is safe."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import ChatAgent, Response, Team
from autogen_agentchat.messages import BaseChatMessage, TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import CancellationToken

from secondchair.agents.answer import read_answer
from secondchair.agents.casebook import Calibration, Casebook, Opinions
from secondchair.agents.conversation import Reused
from secondchair.agents.trace import CURRENT
from secondchair.config.decisions import Decisions
from secondchair.config.teams import PrecedentTeam
from secondchair.errors import SecondchairError
from secondchair.records import UNKNOWN, Precedent, Reason
from secondchair.text import count

CITED = 3


class Speaker(BaseChatAgent):
    """An agent whose turn is a function, not a model call."""

    def __init__(self, name: str, speak: Callable[[], str]) -> None:
        super().__init__(name, speak.__doc__ or name)
        self._speak = speak

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return (TextMessage,)

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        return Response(chat_message=TextMessage(source=self.name, content=self._speak()))

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        """It keeps nothing between turns."""


@dataclass
class Bench:
    """What the three agents of one team share. The first to speak works out both opinions."""

    casebook: Casebook
    calibration: Calibration
    opinions: Opinions | None = None

    def wording(self) -> str:
        """Weighs the ticket's words by how earlier tickets with them were decided."""
        found = self.opinions = self.casebook.opinions(CURRENT.get().ticket)
        words = ", ".join(f'"{word}"' for word in found.telling_words) or "none"
        return f"The wording points to {found.by_wording}, by a margin of {found.margin:.2f}. Telling words: {words}."

    def neighbours(self) -> str:
        """Looks up how the most similar earlier tickets were decided."""
        assert self.opinions is not None
        return _cite(self.opinions)

    def arbiter(self) -> str:
        """Answers only if both agree, with enough margin."""
        assert self.opinions is not None
        return json.dumps(_rule(self.opinions, self.calibration), ensure_ascii=False)


def precedent_team(settings: PrecedentTeam, decisions: Decisions, precedents: Sequence[Precedent]) -> Reused:
    try:
        calibration, casebook = Calibration(precedents, settings.target), Casebook(precedents)
    except ValueError:
        raise SecondchairError(
            f"The precedent team cannot learn from {count(len(precedents), 'earlier ticket')}: it needs two different "
            "decisions among them, and words that recur. Import more tickets."
        ) from None

    def build() -> Team:
        bench = Bench(casebook, calibration)
        agents: list[ChatAgent | Team] = [
            Speaker(s.__name__, s) for s in (bench.wording, bench.neighbours, bench.arbiter)
        ]
        return RoundRobinGroupChat(agents, max_turns=len(agents))

    read = partial(read_answer, decisions=decisions)
    return Reused(build, 3, lambda conversation, trace: conversation.proposal(trace, read, "arbiter"))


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
