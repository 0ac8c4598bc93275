"""Reads a team's answer out of its last message."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from secondchair.agents.runtime.rendering import as_text
from secondchair.config.decisions import Decisions
from secondchair.config.teams import AnswerKeys
from secondchair.formatting import shorten
from secondchair.names import fold
from secondchair.records import UNKNOWN, Proposal, Reason
from secondchair.records.proposal import ANSWER_KEYS
from secondchair.values import leaves

OBJECT_START = re.compile(r'\{\s*"')
THINKING_START, THINKING_END = re.compile("<think(?:ing)?>"), re.compile("</think(?:ing)?>")
MAX_OBJECTS = 500
DECODER = json.JSONDecoder(strict=False)
OWN_REASONS = set(Reason) - {Reason.INVALID_ANSWER, Reason.NO_CONCLUSION, Reason.REFUSED, Reason.BLOCKED_EFFECT}
"""The reasons that a team may give for its own UNKNOWN."""


@dataclass(frozen=True, slots=True)
class FoundObject:
    answer: dict[str, Any]
    start: int
    end: int
    on_own_lines: bool


class StateAndReply(NamedTuple):
    """How a graph ends. Its answer is in either."""

    state: Mapping[str, Any]
    reply: str


@dataclass(frozen=True)
class AnswerReader:
    decisions: Decisions
    keys: AnswerKeys = field(default_factory=AnswerKeys)

    def read(self, reply: str, ticket: str) -> Proposal | None:
        """None if the reply holds no answer of the team's own."""
        reply, key = _without_thinking(reply), self.keys.decision.partition(".")[0]
        planted = [found.answer for found in json_objects(ticket, key)]
        found = list(json_objects(reply.replace(ticket, "") if planted else reply, key))
        answers = [f.answer for f in found if f.answer not in planted] or [
            # An object from the ticket with the agent's own words around it is a quotation.
            f.answer
            for f in found
            if f.on_own_lines or reply in ticket
        ]
        proposals = [self.to_proposal(answer) for answer in answers]
        if len({proposal.decision for proposal in proposals}) > 1:
            return Proposal(reason=Reason.INVALID_ANSWER, rationale="The reply gives more than one decision.")
        return proposals[-1] if proposals else None

    def read_own(self, reply: str, ticket: str) -> Proposal | None:
        """A user's team was never told our format, so a reply that is nothing but a decision counts too."""
        said = _without_thinking(reply)
        word = said.removesuffix("TERMINATE").strip().strip('."*`') if len(said) < 200 else ""
        if reply != ticket and (self.decisions.find(word) or fold(word) == fold(UNKNOWN)):
            return to_proposal({"decision": word}, self.decisions)
        other = (self._under_another_key(found.answer) for found in json_objects(said))
        return self.read(reply, ticket) or next(filter(None, other), None)

    def holds_decision(self, answer: Mapping[str, Any]) -> bool:
        return _at(answer, self.keys.decision) is not None

    def to_proposal(self, answer: Mapping[str, Any]) -> Proposal:
        if not self.holds_decision(answer) and (other := self._under_another_key(answer)):
            return other
        ours = {"decision": self.keys.decision, "confidence": self.keys.confidence, "rationale": self.keys.rationale}
        return to_proposal({**answer, **{key: _at(answer, path) for key, path in ours.items()}}, self.decisions)

    def _under_another_key(self, answer: Mapping[str, Any]) -> Proposal | None:
        """It is not guessed at, but the message names the setting."""
        paths = (path for path, value in leaves(answer) if isinstance(value, str) and self.decisions.find(value))
        if (path := next(paths, None)) is None or self.holds_decision(answer):
            return None
        remedy = (
            f'If its "{shorten(path)}" is the decision, set answer = {{ decision = "{shorten(path)}" }} on the team.'
        )
        return Proposal(reason=Reason.INVALID_ANSWER, rationale=f'The answer has no "{self.keys.decision}". {remedy}')


def to_proposal(answer: Mapping[str, Any], decisions: Decisions) -> Proposal:
    given, rationale = answer.get("decision"), str(answer.get("rationale") or "")
    spelling = str(given) if isinstance(given, str | int) else ""
    if fold(spelling) == fold(UNKNOWN):
        reason = next((r for r in OWN_REASONS if r == answer.get("reason")), Reason.ABSTAINED)
        return Proposal(reason=reason, rationale=rationale)
    if (decision := decisions.find(spelling)) is None:
        return Proposal(reason=Reason.INVALID_ANSWER, rationale=f'"{shorten(str(given))}" is not a listed decision.')
    evidence = answer.get("evidence")
    cites = tuple(str(name).partition("(")[0].strip() for name in evidence) if isinstance(evidence, list) else ()
    details = {str(key): value for key, value in answer.items() if key not in ANSWER_KEYS}
    return Proposal(
        decision=decision,
        confidence=_confidence(answer.get("confidence")),
        rationale=rationale,
        cites=cites,
        details=json.loads(as_text(details)) if details else {},
    )


def _without_thinking(reply: str) -> str:
    """Thinking that was never closed runs to the end."""
    return THINKING_START.split(THINKING_END.split(reply)[-1], 1)[0].strip()


def _at(answer: Any, path: str) -> Any:
    if path in answer:
        return answer[path]
    for key in path.split("."):
        answer = answer.get(key) if isinstance(answer, Mapping) else None
    return answer


def _confidence(given: Any) -> float | None:
    try:
        return float(given) if 0 <= float(given) <= 1 and not isinstance(given, bool) else None
    except TypeError, ValueError, OverflowError:
        return None


def json_objects(text: str, key: str = "") -> Iterator[FoundObject]:
    """The JSON objects in a text that have this key, or all of them if it is empty."""
    end = 0
    for start in islice(OBJECT_START.finditer(text), MAX_OBJECTS if key in text else 0):
        if start.start() < end:
            continue
        try:
            value, stop = DECODER.raw_decode(text, start.start())
        except ValueError, RecursionError:
            continue
        if key in value or not key:
            end = stop
            around = text[: start.start()].rpartition("\n")[2] + text[end:].partition("\n")[0]
            yield FoundObject(value, start.start(), end, around.replace("`", "").strip() in ("", "json"))
