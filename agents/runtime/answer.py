"""Reads a team's answer out of its last message."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from secondchair.agents.runtime.rendering import as_text
from secondchair.config.decisions import Decisions
from secondchair.formatting import shorten
from secondchair.names import fold
from secondchair.records import UNKNOWN, Proposal, Reason
from secondchair.records.proposal import ANSWER_KEYS

OBJECT_START = re.compile(r'\{\s*"')
MAX_OBJECTS = 500
DECODER = json.JSONDecoder(strict=False)
OWN_REASONS = set(Reason) - {Reason.INVALID_ANSWER, Reason.NO_CONCLUSION, Reason.BLOCKED_EFFECT}
"""The reasons that a team may give for its own UNKNOWN."""


@dataclass(frozen=True, slots=True)
class _Found:
    answer: dict[str, Any]
    on_own_lines: bool


def read_answer(reply: str, ticket: str, decisions: Decisions) -> Proposal | None:
    """None if the reply holds no answer of the team's own."""
    reply = reply.rpartition("</think>")[2].strip()
    planted = [found.answer for found in _objects(ticket)]
    found = list(_objects(reply.replace(ticket, "") if planted else reply))
    answers = [f.answer for f in found if f.answer not in planted] or [
        # An object from the ticket with the agent's own words around it is a quotation.
        f.answer
        for f in found
        if f.on_own_lines or reply in ticket
    ]
    proposals = [to_proposal(answer, decisions) for answer in answers]
    if len({proposal.decision for proposal in proposals}) > 1:
        return Proposal(reason=Reason.INVALID_ANSWER, rationale="The reply gives more than one decision.")
    return proposals[-1] if proposals else None


def read_own_answer(reply: str, ticket: str, decisions: Decisions) -> Proposal | None:
    """A user's team was never told our format, so a reply that is nothing but a decision counts too."""
    word = reply.strip().removesuffix("TERMINATE").strip().strip('."*`') if len(reply) < 200 else ""
    if reply != ticket and (decisions.find(word) or fold(word) == fold(UNKNOWN)):
        return to_proposal({"decision": word}, decisions)
    return read_answer(reply, ticket, decisions)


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


def _confidence(given: Any) -> float | None:
    try:
        return float(given) if 0 <= float(given) <= 1 and not isinstance(given, bool) else None
    except TypeError, ValueError, OverflowError:
        return None


def _objects(text: str) -> Iterator[_Found]:
    """The JSON objects in a text that have a decision."""
    end = 0
    for start in islice(OBJECT_START.finditer(text), MAX_OBJECTS if '"decision"' in text else 0):
        if start.start() < end:
            continue
        try:
            value, stop = DECODER.raw_decode(text, start.start())
        except ValueError, RecursionError:
            continue
        if "decision" in value:
            end = stop
            around = text[: start.start()].rpartition("\n")[2] + text[end:].partition("\n")[0]
            yield _Found(value, around.replace("`", "").strip() in ("", "json"))
