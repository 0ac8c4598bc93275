"""Guesses which column of an export is which, and says why."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property

import pandas as pd

from secondchair.amounts import parse_amount
from secondchair.formatting import count
from secondchair.intake.dates import parse_date
from secondchair.intake.sources.table import Table
from secondchair.intake.validation import MAX_FOUND_DECISIONS
from secondchair.names import PAID_WORDS, is_written_afterwards, names_an_id, words_of

SAMPLE = 200
CASE = "(ticket|case|claim|incident|request|issue)"
USUAL_NAMES = {
    "id": ["(issue )?key", f"{CASE} (id|no|nr|number|ref)", "number", "id", "ref(erence)?", "sys id", CASE],
    "text": [
        "subject|summary|title|short description",
        "description( text)?|body|text|message|narrative|details|content",
    ],
    "decision": [
        "(human |final )?(decision|outcome|verdict|disposition|result)",
        "resolution( name| code| type)?|close code|state reason",
        "label|category|topic( group)?|assignment group",
    ],
    "opened_at": [
        "(date )?(created|opened|submitted|received|reported)( at| on| date| time)?",
        "sys created on",
    ],
    "decided_at": [
        "(date )?(decided|solved|resolved)( at| on| date| time)?|(decision|resolution) ?date",
        "(date )?(closed|completed)( at| on| date| time)?",
    ],
    "segment": ["queue", "segment", "region|market|brand|channel", "issue ?type( name)?|ticket type"],
    "amount": ["(order |claim |claimed |requested )?(amount|total|value)( [a-z]{3})?|amount (claimed|requested)"],
}
"""Per key, best first: the usual columns of Jira, Zendesk, Freshdesk, ServiceNow and GitHub, and plain ones."""


@dataclass(frozen=True, slots=True)
class Guess:
    columns: tuple[str, ...]
    why: str


@dataclass(frozen=True)
class Column:
    name: str
    values: pd.Series[str]
    """Its cells that are not blank."""

    @cached_property
    def words(self) -> str:
        return words_of(self.name).strip(" #")

    @cached_property
    def distinct(self) -> int:
        return self.values.nunique()

    @cached_property
    def length(self) -> float:
        return float(self.values.str.len().mean())

    @cached_property
    def is_date(self) -> bool:
        def read(value: str) -> object:
            try:
                return parse_date(value, True, UTC)
            except ValueError:
                return parse_date(value, False, UTC)

        named = any(re.fullmatch(p, self.words) for p in USUAL_NAMES["opened_at"] + USUAL_NAMES["decided_at"])
        return (named or not self.is_number) and self._mostly(read)

    @cached_property
    def is_number(self) -> bool:
        return self._mostly(lambda value: parse_amount(value.replace(",", "").replace(".", ""), "."))

    @property
    def is_category(self) -> bool:
        return self.distinct <= min(MAX_FOUND_DECISIONS, max(5, len(self.values) / 3)) and not self.is_date

    @property
    def is_afterwards(self) -> bool:
        return is_written_afterwards(self.name)

    def _mostly(self, read: Callable[[str], object]) -> bool:
        sample, good = self.values.head(SAMPLE).tolist(), 0
        for value in sample:
            try:
                good += read(value) is not None
            except ValueError:
                continue
        return good > 0.7 * len(sample)


class ColumnGuesses:
    """`given` holds the keys that the user has settled; the others are guessed around them."""

    def __init__(self, table: Table, given: dict[str, tuple[str, ...]]) -> None:
        self._columns = [Column(str(name), cells[cells != ""]) for name, cells in table.cells.items() if cells.any()]
        self.guesses = {key: Guess(columns, "as you said") for key, columns in given.items()}
        steps = {
            "id": self._id,
            "decided_at": self._decided_at,
            "opened_at": self._opened_at,
            "text": self._text,
        }
        for key, step in (
            steps | {"decision": self._decision, "segment": self._segment, "amount": self._amount}
        ).items():
            if key not in self.guesses and (guess := next(step(), None)):
                self.guesses[key] = guess

    @property
    def unused(self) -> list[Column]:
        taken = {name for guess in self.guesses.values() for name in guess.columns}
        return [column for column in self._columns if column.name not in taken]

    @property
    def decided(self) -> Column:
        named = (column for column in self._columns if column.name in self.guesses["decision"].columns)
        return next(named, Column("", pd.Series([], dtype="str")))

    @property
    def paid(self) -> str | None:
        """A column that seems to hold the sum that a person decided on."""
        named = (c for c in self.unused if PAID_WORDS.search(c.words) and not names_an_id(c.name))
        return next((column.name for column in named if column.is_number and not column.is_date), None)

    def _named(self, key: str, fits: Callable[[Column], bool], why: str) -> Iterator[Guess]:
        for pattern in USUAL_NAMES[key]:
            for column in self.unused:
                if re.fullmatch(pattern, column.words) and fits(column):
                    yield Guess((column.name,), why)

    def _id(self) -> Iterator[Guess]:
        return self._named("id", lambda c: c.distinct >= len(c.values) / 2 and c.length < 70, "named like an id")

    def _decided_at(self) -> Iterator[Guess]:
        return self._named("decided_at", lambda c: c.is_date, "dates, named like the time of closing")

    def _opened_at(self) -> Iterator[Guess]:
        yield from self._named("opened_at", lambda c: c.is_date, "dates, named like the time of arrival")
        if "decided_at" not in self.guesses:
            yield from (Guess((c.name,), "the first column of dates") for c in self.unused if c.is_date)

    def _text(self) -> Iterator[Guess]:
        if named := [guess.columns[0] for guess in self._named("text", lambda c: True, "")]:
            yield Guess(tuple(named), "named like a ticket's text")
        prose = [c for c in self.unused if not (c.is_afterwards or c.is_date or c.is_number)]
        if longest := max(prose, key=lambda column: column.length, default=None):
            yield Guess((longest.name,), f"the longest text, {longest.length:.0f} characters on average")

    def _decision(self) -> Iterator[Guess]:
        yield from self._named("decision", lambda c: c.is_category, "a few recurring values, named like a decision")
        last_first = self.unused[::-1]
        for column in sorted(last_first, key=lambda column: column.is_number):
            if column.is_category and column.distinct > 1:
                yield Guess((column.name,), f"a guess: it has {count(column.distinct, 'recurring value')}. Check it")

    def _segment(self) -> Iterator[Guess]:
        return self._named("segment", lambda c: 1 < c.distinct <= 20, "a few values, named like a queue")

    def _amount(self) -> Iterator[Guess]:
        return self._named("amount", lambda c: c.is_number, "numbers, named like money at stake")
