"""Rows of cells, whatever file they came from, and where their header is."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from secondchair.names import fold

Row = tuple[int, list[str] | str]
"""A line number, and the cells there or why they cannot be read."""

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Grid:
    """One way to read a file: with one separator, or one of its sheets."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        start = islice(self.rows(), HEADER_SEARCH_ROWS)
        return [(line, cells) for line, cells in start if isinstance(cells, list)]

    @property
    def regularity(self) -> int:
        """How many cells of the top rows stand in rows as wide as the header."""
        width = len(self.header(())[1])
        return sum(_filled(cells) - 1 for _, cells in self.top if len(cells) == width)

    def header(self, wanted: Collection[str]) -> tuple[int, list[str]]:
        """The row that names most of the wanted columns, or else the first row that is no mere title."""
        best = max(self.top, key=lambda row: matches(row[1], wanted), default=(0, []))
        if matches(best[1], wanted) or not self.top:
            return best
        widest = max(_filled(cells) for _, cells in self.top)
        return next(row for row in self.top if _filled(row[1]) >= min(widest, max(2, widest * 0.7)))


def matches(cells: Sequence[str], wanted: Collection[str]) -> int:
    return len({fold(cell[:200]) for cell in cells} & {fold(column) for column in wanted})


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
