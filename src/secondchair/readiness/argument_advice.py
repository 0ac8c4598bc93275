"""Works out the config lines that would account for an action's arguments. They name columns, never values."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from secondchair.cells import cell_text
from secondchair.config import Config
from secondchair.config.parts import PartSettings
from secondchair.config.tools import ActionTool
from secondchair.names import PAID_WORDS, fold, words_of
from secondchair.readiness.arguments import Given
from secondchair.readiness.parts import compare
from secondchair.records import Source, WholeDecision
from secondchair.values import leaves, read_number

TRIED_TICKETS = 200
MOST_ARGUMENTS = 30
USUALLY = 0.8


def advice(found: Sequence[Given], config: Config) -> str:
    """`found` may hold an argument once for each slice."""
    same_as: defaultdict[str, dict[str, str]] = defaultdict(dict)
    free: defaultdict[str, list[str]] = defaultdict(list)
    parts: dict[str, str] = {}
    merged = _merged(found)[:MOST_ARGUMENTS]
    for given in merged:
        tool, column, source = given.tool or "", _part_column(given, config), _source(given, config)
        if source and not (column and given.is_quantity):
            same_as[tool][given.path] = str(source)
        elif given.may_be_free and not column:
            free[tool].append(given.path)
        else:
            name = given.path if given.path not in (*config.parts, *parts, "decision") else given.name
            parts[name] = _part_table(name, given, column)
    blocks = [_tool_lines(tool, same_as[tool], free[tool], config) for tool in dict.fromkeys([*same_as, *free])]
    blocks += [f"Add to the end of secondchair.toml:\n\n{'\n\n'.join(parts.values())}"] if parts else []
    opening = f"Nothing checks these arguments yet: {', '.join(given.name for given in merged)}."
    closing = "Then run the command again. These lines cost no model call, and make no new version."
    return "\n\n".join([opening, *blocks, closing])


def _merged(found: Sequence[Given]) -> list[Given]:
    by_name: dict[str, Given] = {}
    for given in found:
        earlier = by_name[given.name].cases if given.name in by_name else []
        by_name[given.name] = replace(given, cases=[*earlier, *given.cases[:TRIED_TICKETS]])
    return list(by_name.values())


def _share(given: Given, holds: Callable[[WholeDecision, list[object]], bool]) -> float:
    return sum(holds(whole, values) for whole, values in given.cases) / len(given.cases)


def _part_column(given: Given, config: Config) -> str | None:
    """A column that the team does not see and that often has its value, or else one named like a sum paid."""
    taken = set(map(fold, config.tickets.columns))
    part = PartSettings(column="-", answer="-", match="number" if given.is_quantity else "exact")

    def matching(column: str) -> float:
        return _share(given, lambda whole, values: compare(part, values, cell_text(whole.cell(column)), ".")[0])

    def is_paid(column: str) -> bool:
        is_named = given.is_quantity and PAID_WORDS.search(words_of(column))
        return bool(is_named) and _share(given, lambda whole, _: read_number(whole.cell(column)) is not None) > 0.5

    ranked = [(is_paid(c), matching(c), c) for c in given.cases[0][0].row if fold(c) not in taken]
    paid, share, column = max(ranked, default=(False, 0.0, ""))
    return column if paid or share >= (0.5 if given.is_quantity else USUALLY) else None


def _source(given: Given, config: Config) -> Source | None:
    def matching(source: Source) -> float:
        mark = config.tickets.decimal or "."
        return _share(given, lambda whole, _: not whole.breaking(given.tool or "", given.path, source, mark))

    best = max(_sources(given, config), key=matching, default=None)
    return best if best and matching(best) >= USUALLY else None


def _sources(given: Given, config: Config) -> Iterator[Source]:
    tickets = config.tickets
    yield from (Source(field=name) for name in (*tickets.visible_fields, tickets.id, tickets.amount) if name)
    for tool, results in given.cases[0][0].lookups.items():
        yield from (Source(field=path, lookup=tool) for path in dict(leaves(results)))


def _tool_lines(name: str, same_as: dict[str, str], free: list[str], config: Config) -> str:
    tool, lines = config.tools[name], []
    assert isinstance(tool, ActionTool)
    if same_as:
        pairs = (f"{_key(path)} = {_quoted(source)}" for path, source in (tool.same_as | same_as).items())
        lines.append(f"same_as = {{ {', '.join(pairs)} }}")
    if free or same_as.keys() & tool.free:
        lines.append(f"free = {_quoted([path for path in (*tool.free, *free) if path not in same_as])}")
    return f"Under [tools.{_key(name)}] in secondchair.toml, set:\n\n{'\n'.join(lines)}"


def _part_table(name: str, given: Given, column: str | None) -> str:
    held = _quoted(column) if column else '""  # the column of the export that holds what the person decided'
    lines = [f"[parts.{_key(name)}]", f"column = {held}", f"argument = {_quoted(given.name)}"]
    lines += ['match = "number"'] if given.is_quantity else []
    return "\n".join(lines)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
