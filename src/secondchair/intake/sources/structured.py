"""Sources whose rows have named, typed and perhaps nested values: JSON, Parquet, a DataFrame, a query."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any

import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from secondchair.encoding import decode
from secondchair.errors import ConfigError, SecondchairError, suggest
from secondchair.intake.import_report import RowNote
from secondchair.intake.sources.files import refuse_if_too_large
from secondchair.intake.sources.table import CHUNK_ROWS, Table, tidy
from secondchair.names import fold
from secondchair.nested import TOO_DEEP, flatten, parents

MAX_COLUMNS = 5000
Records = Iterable[tuple[int, Any]]
"""Each with its line, or else its number."""

# Numbers stay as they were written: 9007199254740993 and 19.90 do not survive a float.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)


class Unreadable(str):
    """Stands in for a record, and says why there is none."""


def json_records(data: bytes, name: str, wanted: Mapping[str, str]) -> Records:
    """A list, an object that holds one, or one record after another."""
    try:
        text = decode(data).strip(" \n\t\ufeff\x1a\0")
        value, end = _DECODER.raw_decode(text)
    except RecursionError:
        raise SecondchairError(f"{name} {TOO_DEEP}") from None
    except ValueError as error:
        raise SecondchairError(f"{name} is not valid JSON: {error}. Export it again.") from None
    return enumerate(_the_list(value, name, wanted), start=1) if end == len(text) else _lines(text)


def line_records(data: bytes, name: str, wanted: Mapping[str, str]) -> Records:
    """A record a line, or a list that was saved under such a name."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise SecondchairError(f"{name} is not text. Save it as UTF-8.") from None
    return json_records(data, name, wanted) if text.lstrip().startswith("[") else _lines(text)


def _lines(text: str) -> Records:
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if record := line.strip(" \t,\ufeff\x1a\0"):
                yield number, _DECODER.decode(record)
        except RecursionError:
            yield number, Unreadable(TOO_DEEP)
        except json.JSONDecodeError as error:
            yield number, Unreadable(f"is not valid JSON ({error.msg}, at character {error.colno}). Mend or remove it.")


def parquet_records(data: bytes, name: str, wanted: Mapping[str, str]) -> Records:

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        refuse_if_too_large(sum(group.total_byte_size for group in groups), name)
        yield from enumerate((row for batch in file.iter_batches(CHUNK_ROWS) for row in batch.to_pylist()), start=1)
    except (pa.ArrowException, OSError) as error:
        raise SecondchairError(t"{name} cannot be read as Parquet: {error:private}. Export it again.") from None


def frame_records(frame: pd.DataFrame) -> Records:
    frame = frame.reset_index() if any(frame.index.names) and not set(frame.index.names) & set(frame) else frame
    names = [str(name) for name in frame.columns]
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return enumerate((dict(zip(names, row, strict=True)) for row in rows), start=1)


def table_of(records: Records, name: str, wanted: Mapping[str, str]) -> Table:
    """A nested value becomes a column named by its dotted path."""
    unreadable: list[RowNote] = []
    spelling: dict[str, str] = {}
    columns: dict[str, str] = {}

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for line, record in records:
            try:
                if not isinstance(record, dict):
                    raise ValueError(
                        record if isinstance(record, Unreadable) else "is not an object with named fields."
                    )
                cells = dict(flatten(record))
            except ValueError as error:
                unreadable.append(RowNote(name, line, str(error)))
                continue
            for path in [path for path in cells if path not in columns]:
                columns[path] = spelling.setdefault(fold(path), path)
            if len(columns) > MAX_COLUMNS:
                raise SecondchairError(f"{name} has more than {MAX_COLUMNS:,} different fields. Export fewer.")
            yield line, {columns[path]: text for path, text in cells.items()}

    chunks = []
    for chunk in map(dict, batched(rows(), CHUNK_ROWS, strict=False)):
        chunks.append(tidy(pd.DataFrame(list(chunk.values()), index=list(chunk), dtype="str")))
    cells = pd.concat(chunks).fillna("") if chunks else pd.DataFrame(dtype="str")
    for column, key in wanted.items():
        if fold(column) not in spelling:
            has_children = any(path.startswith(fold(column.rpartition(".")[0]) + ".") for path in spelling)
            if chunks and (has_children or not any(fold(parent) in spelling for parent in parents(column))):
                raise ConfigError(
                    t'{name}: no record has the field "{column}" ({key}). {suggest(column, spelling.values()):private}'
                )
            cells[column] = pd.Series("", index=cells.index, dtype="str")
    return Table(name, cells, unreadable, typed=True)


def _the_list(value: Any, name: str, wanted: Mapping[str, str]) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    first_steps = {fold(column.partition(".")[0]) for column in wanted}
    if wanted and first_steps <= set(map(fold, value)):
        return [value]
    lists = dict(_lists(value, "", 0))
    fitting = {path: found for path, found in lists.items() if first_steps & {fold(key) for key in found[0]}}
    best = max((len(first_steps & set(map(fold, found[0]))) for found in fitting.values()), default=0)
    fitting = {path: found for path, found in fitting.items() if len(first_steps & set(map(fold, found[0]))) == best}
    if len(fitting) > 1:
        raise SecondchairError(
            t"{name} holds several lists of tickets: {', '.join(fitting):private}. Export one to a file."
        )
    is_empty_page = not lists and [] in value.values()
    return [] if is_empty_page else max((fitting or lists).values(), key=len, default=[value])


def _lists(value: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, part in value.items():
        if isinstance(part, list) and part and isinstance(part[0], dict):
            yield prefix + key, part
        elif isinstance(part, dict) and depth < 4:
            yield from _lists(part, f"{prefix}{key}.", depth + 1)
