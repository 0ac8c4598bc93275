"""When two spellings name the same column, decision, segment or slice."""

import glob
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

ALL = "all"
"""The one segment of a project that sets no segment column."""

BLANK_SEGMENT = "(blank)"
STRAY_MARKS = " .,;:!。\"'“”‘’"
ID_WORDS = re.compile(r"\b(ids?|no|nr|number|code|cd|key|ref|zip|postcode|phone|sku)$|#")
AFTERWARDS = re.compile(
    r"\b(resol\w+|solved|close[ds]?|status|^state$|assign\w*|agent|updated?|modified|satisfaction|csat|survey|"
    r"comments?|notes?|repl(y|ies)|response|answer|refunded|paid|approved|reopen\w*|sla|time spent|decided|handled)\b"
)
PAID_WORDS = re.compile(r"\b(paid|refund(ed)?|payout|settled|settlement|reimbursed|awarded|credited|approved)\b")

type SliceKey = tuple[str, str]


def fold(name: str) -> str:
    """A name without its letter case and stray spaces, to compare with another."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def decision_key(spelling: str) -> str:
    """The same for "Refunded." and "refunded", and for "not_covered" and "Not covered"."""
    return re.sub(r"(?<=[^\W\d])[_-](?=[^\W\d])", " ", fold(spelling).strip(STRAY_MARKS)) or fold(spelling)


def words_of(name: str) -> str:
    """A column's or an argument's name as words: "orderID" and "order_id" both give "order id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.removeprefix("fields."))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def names_an_id(name: str) -> bool:
    return bool(ID_WORDS.search(words_of(name)))


def is_written_afterwards(column: str) -> bool:
    """Whether a column of this name is usually filled in while a ticket is decided, or later."""
    return bool(AFTERWARDS.search(words_of(column)))


def matches_any(cell: str, patterns: Iterable[str]) -> bool:
    """Only * is special, so that "[bot]" means just that."""
    value = fold(cell)
    return any(fnmatchcase(value, "*".join(map(glob.escape, fold(pattern).split("*")))) for pattern in patterns)


def segment_key(segment: str) -> str:
    """Two segments are the same if their keys are: in an import, a command, the route log and the permit."""
    return fold(segment) or BLANK_SEGMENT


def slice_key(segment: str, decision: str) -> SliceKey:
    return segment_key(segment), fold(decision)


def slice_name(segment: str, decision: str) -> str:
    return decision if segment == ALL else f"{segment} / {decision}"
