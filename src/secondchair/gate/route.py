"""What production is told to do with a ticket."""

from typing import NamedTuple


class Route(NamedTuple):
    execute: bool
    reason: str
    """In plain words."""
    code: str
    """For programs."""

    def __bool__(self) -> bool:
        return self.execute


def to_person(code: str, reason: str) -> Route:
    return Route(False, reason, code)


EXECUTE = Route(True, "The permit covers this ticket.", "execute")
NO_PERMIT = to_person("no_permit", "There is no permit.")
CORRUPT = to_person("corrupt", "The permit cannot be read, or is not as it was written.")
REVOKED = to_person("revoked", "The permit was revoked.")
OTHER_VERSION = to_person("other_version", "The permit is for another version of the team.")
UNDECIDED = to_person("unknown", "The team did not decide.")
UNLISTED = to_person("unlisted", "The permit does not list this slice.")
EXPIRED = to_person("expired", "The permit for this slice has expired.")
UNSURE = to_person("low_confidence", "The confidence is missing, or under the permit's cut-off.")
OVER_CAP = to_person("amount", "The amount is missing, or over the permit's cap.")
OTHER_MODEL = to_person("other_model", "The provider reports another model than the one that was approved.")
OTHER_ACTIONS = to_person("actions", "The team did not call the actions that were approved for this slice.")
UNSIGNED_ARGUMENTS = to_person(
    "arguments", "This permit does not cover the actions' arguments. Approve the slice again."
)
NEEDS_TICKET = to_person("bad_input", "This permit checks the ticket's columns. Pass them as `ticket`.")
AUDIT = to_person("audit", "This ticket is in the share that stays with people, as the audit.")
BAD_INPUT = to_person("bad_input", "The ticket has no usable id, or an argument is of the wrong type.")
OUT_OF_SCOPE = to_person("out_of_scope", "This proposal is outside the part of its slice that was proved.")
UNSCORED = to_person("out_of_scope", "This proposal cannot be scored. Give the ticket's text and all its fields.")
EARLY_CLOCK = to_person("clock", "This machine's clock is earlier than the permit. Set the clock.")
DAILY_LIMIT = to_person("daily_limit", "This slice has reached its limit for the day.")
CANCELLED = to_person("cancelled", "The caller stopped waiting.")
