"""The words for verdicts, reasons and rulings that someone who is not an engineer reads."""

from typing import Literal, NamedTuple

from secondchair.readiness.criteria import Check, Criterion, Verdict
from secondchair.readiness.result import Slice
from secondchair.records import Failure, Outcome, Reason, Ruling
from secondchair.results.html.elements import Tone
from secondchair.warehouse.left_out import LeftOut


class Status(NamedTuple):
    """Each has a word and a mark, so that colour is never the only signal."""

    word: str
    mark: str
    tone: Tone


STATUSES = {
    Verdict.GO: Status("Ready", "✓", "good"),
    Verdict.NO_GO: Status("Not ready", "✕", "bad"),
    Verdict.NEED_MORE_DATA: Status("Needs more data", "…", "open"),
}
STAYS = Status("Stays with people", "–", "plain")
BLOCKERS = {
    Check.CONSISTENCY: "Under the bar",
    Check.SPREAD: "Too few independent tickets",
    Check.RECOUNT: "Misses were removed",
    Check.OWN_RECORD: "Its own record",
    Check.ERROR_RATE: "Too many errors",
    Check.CATCH_RATE: "Misses exceptions",
    Check.OVERTURNS: "Severe mistakes",
    Check.DRIFT: "A run of misses",
    Check.SIDE_EFFECTS: "Attempted a side effect",
    Check.SINCE_ROLLBACK: "Revoked by the audit",
    Check.ALLOWED: "Never automated",
}
UNSETTLED = {
    Check.CONSISTENCY: "Needs more second decisions",
    Check.CATCH_RATE: "Catching exceptions is unproved",
    Check.DRIFT: "A decline is not ruled out",
}
OUTCOMES: dict[str, str] = {
    Outcome.AGREE: "Agrees",
    Outcome.DISAGREE: "Differs",
    Outcome.UNKNOWN: "Not decided",
    Outcome.ERROR: "Error",
    Outcome.PENDING: "Still to replay",
}
REASONS: dict[str, str] = {
    Reason.ABSTAINED: "Chose not to decide",
    Reason.MISSING_DATA: "Data was missing",
    Reason.OUT_OF_SCOPE: "Out of scope",
    Reason.INSUFFICIENT_EVIDENCE: "Too little evidence",
    Reason.LOW_CONFIDENCE: "Not sure enough",
    Reason.CONFLICT: "Agents differed",
    Reason.INVALID_ANSWER: "Unreadable answer",
    Reason.NO_CONCLUSION: "No conclusion",
    Reason.REFUSED: "Refused by the model",
    Reason.BLOCKED_EFFECT: "Side effect blocked",
    Failure.TIMEOUT: "Timed out",
    Failure.CRASH: "Crashed",
    Failure.PROVIDER: "Provider failed",
}
LEFT_OUT: dict[str, str] = {
    LeftOut.PRACTICE: "Set aside for practice",
    LeftOut.PRECEDENT: "Set aside for the team to learn from",
    LeftOut.BEFORE_SINCE: "Decided under an earlier policy",
    LeftOut.EXCLUDED: "Excluded by the config",
    LeftOut.REOPENED: "Reopened",
    LeftOut.SET_ASIDE: "No longer fit the config",
    LeftOut.LIVE_SHARE: "In a live share, so perhaps the team's own",
    LeftOut.COPY: "Copies of earlier tickets",
    LeftOut.FORGOTTEN: "Erased before a replay",
}
SIDES: dict[Literal["in", "out"], str] = {"in": "In scope", "out": "Left to people"}
RULINGS = {
    Ruling.TEAM_RIGHT: "The team was right",
    Ruling.PERSON_RIGHT: "The person was right",
    Ruling.BOTH_FINE: "Both are fine",
    Ruling.BOTH_WRONG: "Both are wrong",
    Ruling.POLICY_UNCLEAR: "The policy is unclear",
}
ROUTES = {
    "execute": "Executed",
    "unfinished": "Its actions did not finish",
    "stopped": "Stopped before any action",
    "audit": "Outside the share, as the audit",
    "no_permit": "There was no permit",
    "corrupt": "The permit could not be read",
    "revoked": "The permit was revoked",
    "expired": "The permit had lapsed",
    "clock": "Production's clock was wrong",
    "other_version": "Another version of the team",
    "other_model": "Another model",
    "unknown": "The team did not decide",
    "low_confidence": "Not sure enough",
    "unlisted": "Its slice is not live",
    "amount": "Over the amount cap",
    "actions": "Actions that were not approved",
    "arguments": "A value unlike the evidence",
    "excluded": "Excluded from the evidence",
    "out_of_range": "A field outside its usual range",
    "out_of_scope": "Outside the scope",
    "daily_limit": "The daily limit was reached",
    "bad_input": "The ticket could not be used",
    "error": "The team failed",
}
"""By a route's code."""


def status_of(part: Slice) -> Status:
    return STATUSES[part.verdict] if part.automate else STAYS


def in_brief(blocker: Criterion) -> str:
    unsettled = UNSETTLED.get(blocker.check) if blocker.verdict is Verdict.NEED_MORE_DATA else None
    return blocker.brief or unsettled or BLOCKERS.get(blocker.check, blocker.name)


def direction(proposed: str, human: str) -> str:
    """Names a kind of disagreement."""
    return (
        f"{proposed}, as people did, but a part differs"
        if proposed == human
        else f"{proposed}, where people chose {human}"
    )
