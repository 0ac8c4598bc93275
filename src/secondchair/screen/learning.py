"""Learns the two models of a screen from practice tickets. Production never imports this."""

import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from secondchair.records import DecidedTicket
from secondchair.screen.model import LEAST_SUPPORT
from secondchair.screen.terms import hashed, terms
from secondchair.screen.text_model import TextModel, Vocabulary, pack

FOLDS = 5
FEWEST_TEXTS = 3
"""A term is learned only if this many different texts have it, so the model holds nothing peculiar to one ticket."""
MOST_TERMS, MOST_WEIGHTS, MOST_DECISIONS = 80_000, 2_500_000, 100
FEWEST_OF_A_DECISION, FEWEST_OF_AN_OUTCOME = 3, 5
LEVELS = 31
"""A weight is stored as a whole number up to this. Most then round to 0, which keeps the permit small."""


class Learned(NamedTuple):
    model: TextModel
    held_out: NDArray[np.float32]
    """For each ticket, the support from a model that saw neither it nor a copy of its text."""


def learn_text_model(practice: Sequence[DecidedTicket]) -> Learned | None:
    """None if there are not two decisions, or no term that recurs."""
    chosen = Counter(decided.decision for decided in practice)
    decisions = sorted(name for name, times in chosen.most_common(MOST_DECISIONS) if times >= FEWEST_OF_A_DECISION)
    if len(decisions) < 2 or not (known := _recurring_terms(practice, min(MOST_TERMS, MOST_WEIGHTS // len(decisions)))):
        return None
    hashes = np.array(sorted(known))
    rarity = np.round(16 * (1 + np.log(len(practice) / np.array([known[term] for term in hashes.tolist()])))).clip(
        1, 255
    )
    matrix = _matrix(
        practice, Vocabulary({term: place for place, term in enumerate(hashes.tolist())}, rarity.astype(np.int64))
    )
    labels = np.array([decided.decision for decided in practice])
    folds = np.array([hashed(decided.ticket.text) % FOLDS for decided in practice])
    held_out = np.zeros((len(practice), len(decisions)), np.float32)
    for fold in np.unique(folds):
        weights, offsets = _fit(matrix[folds != fold], labels[folds != fold], decisions)
        held_out[folds == fold] = matrix[folds == fold] @ weights.T + offsets
    weights, offsets = _fit(matrix, labels, decisions)
    scales = np.maximum(np.quantile(np.abs(weights), 0.999, axis=1) / LEVELS, np.abs(weights).max(axis=1) / 127) + 1e-12
    model = TextModel(
        decisions=tuple(decisions),
        shares=tuple(chosen[name] / len(practice) for name in decisions),
        terms=pack(hashes, "<u4"),
        rarity=pack(rarity, "u1"),
        weights=pack(np.round(weights / scales[:, None]), "i1"),
        scales=tuple(scales.tolist()),
        offsets=tuple(offsets.tolist()),
    )
    return Learned(model, held_out)


def learn_agreement(features: Sequence[dict[str, float]], agreed: Sequence[bool]) -> dict[str, float]:
    """A screen's weights. With too few agreements or misses to tell them apart, every proposal gets the same score."""
    hits, misses = sum(agreed), len(agreed) - sum(agreed)
    if min(hits, misses) < FEWEST_OF_AN_OUTCOME:
        return {"always": float(np.log((hits + 1) / (misses + 1)))}
    names = DictVectorizer()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(max_iter=1000).fit(names.fit_transform(features), agreed)
    weights = dict(zip(names.feature_names_, fitted.coef_[0].tolist(), strict=True))
    return weights | {"always": weights["always"] + float(fitted.intercept_[0])}


def _recurring_terms(practice: Sequence[DecidedTicket], most: int) -> dict[int, int]:
    different = {decided.ticket.text: decided.ticket for decided in practice}.values()
    seen = np.fromiter(chain.from_iterable(terms(ticket.text, ticket.fields) for ticket in different), np.uint32)
    hashes, texts = np.unique(seen, return_counts=True)
    commonest = np.argsort(-texts, kind="stable")[: min(most, int((texts >= FEWEST_TEXTS).sum()))]
    return dict(zip(hashes[commonest].tolist(), texts[commonest].tolist(), strict=True))


def _matrix(practice: Sequence[DecidedTicket], vocabulary: Vocabulary) -> Any:
    rows = [vocabulary.vector(terms(decided.ticket.text, decided.ticket.fields)) for decided in practice]
    values = np.concatenate([weights / length for _, weights, length in rows])
    places = np.concatenate([places for places, *_ in rows]).astype(np.int32)
    starts = np.cumsum([0, *(len(places) for places, *_ in rows)], dtype=np.int32)
    return sparse.csr_array((values, places, starts), shape=(len(rows), len(vocabulary.places)))


def _fit(
    matrix: Any, labels: NDArray[np.str_], decisions: Sequence[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A linear SVM for each decision, on terms scaled by how much they tell of it (Wang and Manning's NBSVM)."""
    terms_in_all = matrix.shape[1]
    everywhere = np.bincount(matrix.indices, minlength=terms_in_all)
    weights, offsets = np.zeros((len(decisions), terms_in_all)), np.full(len(decisions), LEAST_SUPPORT)
    for place, decision in enumerate(decisions):
        if not 0 < (is_own := labels == decision).sum() < len(labels):
            continue
        inside = np.bincount(matrix[is_own].indices, minlength=terms_in_all) + 1
        outside = everywhere - inside + 2
        telling = np.sqrt(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))
        scaled = sparse.csr_array((matrix.data * telling[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine = LinearSVC(C=0.5, tol=0.1, dual=True, random_state=0).fit(scaled, is_own)
        weights[place], offsets[place] = machine.coef_[0] * telling, machine.intercept_[0]
    return weights, offsets
