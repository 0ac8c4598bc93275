"""A linear model of people's decisions, as plain data. It holds hashes of terms that recur, and no ticket's text."""

import base64
import math
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray

from secondchair.records.plain_data import PlainData

MOST_REPEATS = 64
REPEAT_WEIGHTS = [0, *(round(16 * (1 + math.log(times))) for times in range(1, MOST_REPEATS + 1))]

type WholeNumbers = NDArray[np.int64]
"""An alias is evaluated only on demand, so a gate with no screen never loads NumPy."""


class Vocabulary(NamedTuple):
    places: dict[int, int]
    rarity: WholeNumbers

    def vector(self, counts: Counter[int]) -> tuple[NDArray[np.intp], WholeNumbers, float]:
        """A ticket's known terms: their places, their weights as whole numbers, and the length of those."""
        known = [
            (self.places[term], REPEAT_WEIGHTS[min(times, MOST_REPEATS)])
            for term, times in counts.items()
            if term in self.places
        ]
        places, weights = np.array(known, np.int64).reshape(-1, 2).T
        weights = weights * self.rarity[places]
        return places, weights, math.sqrt(int(weights @ weights)) or 1.0


class TextModel(PlainData):
    """Its sums are of whole numbers, so that every machine gets the very same score."""

    decisions: tuple[str, ...]
    shares: tuple[float, ...]
    """How often people chose each."""
    terms: str
    rarity: str
    weights: str
    """These three are arrays, as `pack` writes them: uint32, uint8, and int8 with a row for each decision."""
    scales: tuple[float, ...]
    offsets: tuple[float, ...]

    def support(self, counts: Counter[int]) -> list[float]:
        """For each decision."""
        places, weights, length = self.vocabulary.vector(counts)
        sums = (weights @ self._matrix[places]).tolist()
        return [
            total / length * scale + offset
            for total, scale, offset in zip(sums, self.scales, self.offsets, strict=True)
        ]

    def pull(self, term: int, decision: str) -> int:
        """How far one term speaks for a decision."""
        place = self.vocabulary.places.get(term)
        return 0 if place is None else int(self._matrix[place, self.decisions.index(decision)])

    def favourite(self, support: Sequence[float]) -> str:
        return self.decisions[support.index(max(support))]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        places = {term: place for place, term in enumerate(unpack(self.terms, "<u4").tolist())}
        return Vocabulary(places, unpack(self.rarity, "u1").astype(np.int64))

    @cached_property
    def _matrix(self) -> NDArray[np.int8]:
        return np.ascontiguousarray(unpack(self.weights, "i1").reshape(len(self.decisions), -1).T)


def pack(array: NDArray[Any], kind: str) -> str:
    return base64.b64encode(zlib.compress(array.astype(kind).tobytes())).decode()


def unpack(text: str, kind: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)
