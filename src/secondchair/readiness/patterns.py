"""The words that set a group of disagreements apart from the agreements in the same slice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

from secondchair.words import words

TERMS = 4
MIN_TICKETS = 3
MIN_LIFT = 3
MIN_SURPRISE = 8.0
"""A log-likelihood ratio that chance seldom reaches, even over thousands of words."""


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    in_misses: float
    in_hits: float


@dataclass(frozen=True, kw_only=True)
class Pattern:
    segment: str
    proposed: str
    human: str
    tickets: int
    share_of_slice: float
    terms: tuple[Term, ...]


def telltales(misses: Sequence[str], hits: Sequence[str]) -> tuple[Term, ...]:
    if not hits:
        return ()
    here, there = _seen(misses), _seen(hits)
    ranked = []
    for term, k in here.items():
        found = Term(term, k / len(misses), there[term] / len(hits))
        surprise = _fit(k, len(misses)) + _fit(there[term], len(hits)) - _fit(k + there[term], len(misses) + len(hits))
        if k >= MIN_TICKETS and found.in_misses >= MIN_LIFT * found.in_hits and surprise >= MIN_SURPRISE:
            ranked.append((-round(surprise, 6), -len(term), term, found))
    chosen: list[Term] = []
    for *_, found in sorted(ranked):
        if not any(set(found.text.split()) & set(other.text.split()) for other in chosen):
            chosen.append(found)
    return tuple(chosen[:TERMS])


def _seen(texts: Sequence[str]) -> Counter[str]:
    return Counter(term for found in map(words, texts) for term in {*found, *map(" ".join, pairwise(found))})


def _fit(k: int, n: int) -> float:
    return sum(part * log(part / n) for part in (k, n - k) if part)
