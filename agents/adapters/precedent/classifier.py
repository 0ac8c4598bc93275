"""Two ways to judge a ticket from earlier ones, and the margin at which they can be trusted together."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from secondchair.records import DecidedTicket, Ticket
from secondchair.words import whole_number, words

NEIGHBOURS = 15
MAX_FEATURES = 200_000
MAX_CHARACTERS = 20_000
HELD_OUT = 0.25
SURPRISE = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinions:
    by_wording: str
    margin: float
    """How far the wording's best decision is ahead of its second."""
    telling_words: list[str]
    by_neighbours: str | None
    neighbours: list[DecidedTicket]
    """Nearest first."""
    unheard_of: str | None
    """A numeric field whose value no precedent comes near."""

    @property
    def agree(self) -> bool:
        return self.by_wording == self.by_neighbours


def terms(ticket: Ticket) -> list[str]:
    """Words, pairs of words, and each field's value; a number counts by its size as well."""
    single = words(ticket.text[:MAX_CHARACTERS])
    found = [*single, *map(" ".join, pairwise(single))]
    for name, value in ticket.fields.items():
        found.append(f"{name}: {value[:100].casefold()}")
        if (number := whole_number(value)) is not None:
            found.append(f"{name} under {2 ** number.bit_length()}")
    return found


def _ranges(precedents: Sequence[DecidedTicket]) -> dict[str, tuple[int, int]]:
    """For each numeric field, the values that would be no surprise."""
    ranges = {}
    for name in precedents[0].ticket.fields:
        sizes = [whole_number(value) for precedent in precedents if (value := precedent.ticket.fields.get(name))]
        if (numbers := [number for number in sizes if number is not None]) and len(numbers) > 0.9 * len(sizes):
            ranges[name] = (min(0, min(numbers) * SURPRISE), (max(0, *numbers) + 1) * SURPRISE)
    return ranges


def _is_outside(ticket: Ticket, name: str, span: tuple[int, int]) -> bool:
    number = whole_number(ticket.fields.get(name, ""))
    return number is not None and not span[0] <= number <= span[1]


class PrecedentClassifier:
    """A linear SVM and a nearest-neighbour vote, both on TF-IDF. Raises ValueError on too little to learn from."""

    def __init__(self, precedents: Sequence[DecidedTicket]) -> None:
        self._precedents = precedents
        vectorizer = TfidfVectorizer(analyzer=terms, sublinear_tf=True, min_df=2, max_features=MAX_FEATURES)
        matrix = vectorizer.fit_transform([precedent.ticket for precedent in precedents])
        machine = LinearSVC(C=0.5, random_state=0).fit(matrix, [precedent.decision for precedent in precedents])
        weights, offsets = machine.coef_, machine.intercept_
        if len(machine.classes_) == 2:  # scikit-learn keeps one row for two classes
            weights, offsets = np.vstack([-weights, weights]), np.hstack([-offsets, offsets])
        self._decisions: list[str] = machine.classes_.tolist()
        self._weights, self._offsets = np.ascontiguousarray(weights.T, np.float32), offsets
        self._terms, self._index, self._idf = (
            vectorizer.get_feature_names_out(),
            vectorizer.vocabulary_,
            vectorizer.idf_,
        )
        self._ranges = _ranges(precedents)
        self._by_term = matrix.T.tocsr()

    def opinions(self, ticket: Ticket) -> Opinions:
        # scikit-learn's own transform and predict spend a millisecond a call on checking their input.
        counts = Counter(self._index[term] for term in terms(ticket) if term in self._index)
        columns = np.fromiter(counts, np.intp)
        vector = (1 + np.log(np.fromiter(counts.values(), float))) * self._idf[columns]
        vector /= np.linalg.norm(vector) or 1
        scores = vector @ self._weights[columns] + self._offsets
        second, best = np.argsort(scores, kind="stable")[-2:]
        pull = vector * self._weights[columns, best]
        similarity = self._by_term[columns].T @ vector
        nearest = np.argpartition(-similarity, min(NEIGHBOURS, len(similarity) - 1))[:NEIGHBOURS]
        near = sorted((i for i in nearest.tolist() if similarity[i] > 0), key=lambda i: (-similarity[i], -i))
        votes: dict[str, float] = {}
        for i in near:
            votes[self._precedents[i].decision] = votes.get(self._precedents[i].decision, 0) + similarity[i]
        return Opinions(
            by_wording=self._decisions[best],
            margin=float(scores[best] - scores[second]),
            telling_words=[self._terms[columns[i]] for i in np.argsort(-pull, kind="stable")[:3] if pull[i] > 0],
            by_neighbours=max(votes, key=votes.__getitem__, default=None),
            neighbours=[self._precedents[i] for i in near],
            unheard_of=next((name for name, span in self._ranges.items() if _is_outside(ticket, name, span)), None),
        )


class Calibration:
    """How the two methods fared on the newest precedents, having learned from the others alone."""

    def __init__(self, precedents: Sequence[DecidedTicket], target: float) -> None:
        split = len(precedents) - math.ceil(len(precedents) * HELD_OUT)
        classifier = PrecedentClassifier(precedents[:split])
        judged = ((classifier.opinions(held.ticket), held.decision) for held in precedents[split:])
        agreed = sorted((o.margin, o.by_wording == decision) for o, decision in judged if o.agree)
        self._margins = np.array([margin for margin, _ in agreed])
        right_from = np.cumsum([right for _, right in reversed(agreed)])[::-1]
        total_from = np.arange(len(agreed), 0, -1)
        self._confidence = np.maximum.accumulate((right_from + 1) / (total_from + 2))
        starts = np.searchsorted(self._margins, self._margins)  # a cut cannot fall between equal margins
        enough = np.flatnonzero((right_from / total_from)[starts] >= target)
        self.margin = float(self._margins[enough[0]]) if len(enough) else math.inf
        """The least margin at which held-out answers reached the target."""

    def confidence(self, margin: float) -> float:
        """The share of held-out answers with this margin or more that agreed with people."""
        return float(self._confidence[min(int(np.searchsorted(self._margins, margin)), len(self._margins) - 1)])
