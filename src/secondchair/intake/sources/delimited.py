"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial

from secondchair.encoding import decode
from secondchair.errors import SecondchairError
from secondchair.intake.sources.grid import Grid, Row

SEPARATORS = ",;\t|"
MAX_CELL = 2**24
LINE = re.compile(r".*\n|.+")


def delimited_grids(data: bytes, name: str) -> list[Grid]:
    try:
        lines = tuple(LINE.findall(decode(data)))  # the garbage collector would keep walking a list
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SecondchairError(
            f"{name}, line {line}: these bytes are not text. Save the file as CSV UTF-8 or as .xlsx."
        ) from None
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    stated = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.I) if lines else None
    return [Grid(partial(_rows, lines, int(bool(stated)), mark)) for mark in (stated[1] if stated else SEPARATORS)]


def _rows(lines: Sequence[str], done: int, separator: str) -> Iterator[Row]:
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield done + 1, cells
                done = start + reader.line_num
        except csv.Error as error:
            # Going on from the next line keeps one stray quote from swallowing the rows after it.
            done += 1
            yield done, f'a quoted cell does not close properly ({error}). Write a quote inside a cell as "".'
