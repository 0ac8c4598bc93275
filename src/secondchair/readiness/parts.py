"""Compares the parts of a team's decision with the person's, and its `same_as` arguments with their sources."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from secondchair.cells import NOTHING, cell_text
from secondchair.config.counting import Counting
from secondchair.config.parts import PartSettings
from secondchair.formatting import count, shorten
from secondchair.records import WholeDecision
from secondchair.values import as_word, is_same, read_number, values_at

LABEL_SEPARATORS = re.compile(r"[,;|\n]")
ROUNDING = 5e-5
"""Amounts are read to four decimals."""
SHOWN_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Difference:
    name: str
    """A part's, or "TOOL.ARGUMENT" for a broken `same_as`."""
    team: str
    person: str
    excess: float | None = None
    """For a number: how much larger the team's was."""

    def __str__(self) -> str:
        return f"{self.name} was {self.team or 'not given'}, against {self.person or 'none'}"


@dataclass(frozen=True, slots=True, kw_only=True)
class PartResult:
    """How often one part differed, over many tickets."""

    name: str
    differed: int
    same_decision: int
    """How many of those tickets had the person's decision."""
    overpaid: float | None
    underpaid: float | None

    def __str__(self) -> str:
        sums = "" if self.overpaid is None else f": {self.overpaid:,.2f} overpaid and {self.underpaid:,.2f} underpaid"
        alone = f" ({self.same_decision:,} with the same decision)" if 0 < self.same_decision < self.differed else ""
        return f"{self.name} differed on {count(self.differed, 'ticket')}{alone}{sums}."


def total_by_part(results: Sequence[PartResult]) -> tuple[PartResult, ...]:
    """The commonest first."""
    totals = []
    for name in sorted({result.name for result in results}):
        own = [result for result in results if result.name == name]
        is_sum = any(result.overpaid is not None for result in own)
        over, under = sum(r.overpaid or 0 for r in own), sum(r.underpaid or 0 for r in own)
        totals.append(
            PartResult(
                name=name,
                differed=sum(result.differed for result in own),
                same_decision=sum(result.same_decision for result in own),
                overpaid=round(over, 4) if is_sum else None,
                underpaid=round(under, 4) if is_sum else None,
            )
        )
    return tuple(sorted(totals, key=lambda total: -total.differed))


def differences(whole: WholeDecision, counting: Counting, marks: Mapping[str, str]) -> Iterator[Difference]:
    """`marks` holds each column's decimal mark. What cannot be read, on either side, differs."""
    for name, part in counting.parts.items():
        given, cell = given_for(part, whole), whole.cell(part.column)
        if cell is None:
            yield Difference(name, _shown(given), f"(no column {part.column})")
            continue
        same, excess = compare(part, given, cell_text(cell), marks.get(part.column, "."))
        if not same:
            yield Difference(name, _shown(given), _shown([cell]), excess)
    for tool, sources in counting.same_as.items():
        for argument, source in sources.items():
            if broken := whole.breaking(tool, argument, source, counting.decimal or "."):
                yield Difference(f"{tool}.{argument}", _shown(broken), _shown(whole.values_of(source)))


def given_for(part: PartSettings, whole: WholeDecision) -> list[object]:
    """Over all calls to its action."""
    found = values_at(whole.calls(part.tool) if part.tool else whole.answer, part.path)
    return [value for value in found if value != ""]


def compare(part: PartSettings, given: Sequence[object], cell: str, mark: str) -> tuple[bool, float | None]:
    """Whether they match, and for numbers the team's excess."""
    if part.match == "number":
        excess = _excess(given, cell, mark)
        return excess is not None and abs(excess) <= part.tolerance + ROUNDING, excess
    if not given and cell.lower() in NOTHING - {"none"}:
        return True, None
    if part.match == "set":
        ours = set().union(*(_labels(cell_text(value)) for value in given))
        return ours in (_labels(cell), set(as_word(cell).split())), None  # some help desks part tags with spaces
    return all(as_word(value) == as_word(cell) or is_same(value, cell, mark) for value in given or [""]), None


def _excess(given: Sequence[object], cell: str, mark: str) -> float | None:
    ours = [number for value in given if (number := read_number(value)) is not None]
    theirs = 0.0 if cell.lower() in NOTHING else read_number(cell, mark)
    cancels_out = ours and min(ours) < 0 < max(ours)
    if theirs is None or len(ours) < len(given) or cancels_out or not math.isfinite(sum(ours)):
        return None
    return sum(ours) - theirs


def _labels(text: str) -> set[str]:
    items = LABEL_SEPARATORS.split(text.removeprefix("[").removesuffix("]"))
    with suppress(ValueError):
        items = listed if isinstance(listed := json.loads(text), list) else items
    return {as_word(item).strip("\"'") for item in items} - {""}


def _shown(values: Sequence[object]) -> str:
    return shorten(", ".join(map(cell_text, values)), SHOWN_CHARACTERS)
