"""When two spellings name the same column, decision, segment or slice."""

import unicodedata

ALL = "all"
"""The one segment of a project that sets no segment column."""

BLANK_SEGMENT = "(blank)"

type SliceKey = tuple[str, str]


def fold(name: str) -> str:
    """A name without its letter case and stray spaces, to compare with another."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def segment_key(segment: str) -> str:
    """Two segments are the same if their keys are: in an import, a command, the route log and the permit."""
    return fold(segment) or BLANK_SEGMENT


def slice_key(segment: str, decision: str) -> SliceKey:
    return segment_key(segment), fold(decision)


def slice_name(segment: str, decision: str) -> str:
    return decision if segment == ALL else f"{segment} / {decision}"
