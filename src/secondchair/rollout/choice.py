"""Which slices an approval or a revocation means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypedDict

from secondchair.errors import SecondchairError, suggest
from secondchair.names import SliceKey, fold, segment_key, slice_key


class _InSlice(Protocol):
    @property
    def key(self) -> SliceKey: ...
    @property
    def segment(self) -> str: ...
    @property
    def decision(self) -> str: ...


class ChoiceKeywords(TypedDict, total=False):
    """A Choice, as keyword arguments."""

    decisions: Sequence[str]
    segments: Sequence[str]
    slices: Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Those of the named decisions in the named segments. Naming none means all."""

    decisions: Sequence[str] = ()
    segments: Sequence[str] = ()
    slices: Sequence[tuple[str, str]] = ()
    """Or exactly these, each a segment and a decision."""

    def among[T: _InSlice](self, slices: Sequence[T]) -> list[T]:
        segments = _known("segment", self.segments, [part.segment for part in slices], segment_key)
        decisions = _known("decision", self.decisions, [part.decision for part in slices], fold)
        exact = {slice_key(*named) for named in self.slices} or {part.key for part in slices}
        return [part for part in slices if part.key in exact and part.key[0] in segments and part.key[1] in decisions]


def _known(side: str, named: Sequence[str], known: Sequence[str], key: Callable[[str], str]) -> set[str]:
    """The keys of those that were named, or of all if none was."""
    for name in named:
        if key(name) not in map(key, known):
            raise SecondchairError(f'No slice has the {side} "{name}". {suggest(name, known)}')
    return set(map(key, named or known))
