"""How a proposal compares with the person's decision."""

from enum import StrEnum


class Outcome(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"
    UNKNOWN = "unknown"
    ERROR = "error"
    PENDING = "pending"


class Ruling(StrEnum):
    """What a reviewer made of an outcome."""

    TEAM_RIGHT = "team_right"
    PERSON_RIGHT = "person_right"
    BOTH_FINE = "both_fine"
    BOTH_WRONG = "both_wrong"
    POLICY_UNCLEAR = "policy_unclear"
