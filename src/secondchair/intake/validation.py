"""Sorts candidate rows into tickets, repeats, undecided cases and rejects."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from secondchair.config.decisions import Decisions
from secondchair.errors import ConfigError, suggest
from secondchair.formatting import shorten
from secondchair.intake.import_report import RowNote
from secondchair.names import fold, segment_key

MAX_FOUND_DECISIONS = 500
COMPARED = ["ticket_id", "text", "fields", "human_decision", "opened_at", "decided_at", "amount"]


@dataclass(frozen=True, kw_only=True)
class ValidatedRows:
    tickets: pd.DataFrame
    undecided_ids: pd.Series[str]
    rejected: list[RowNote]
    duplicates: int
    conflicts: list[RowNote]


def usual_spellings(values: pd.Series[str], key: Callable[[str], str] = fold) -> dict[str, str]:
    """For each key among the values, its commonest spelling."""
    seen = {str(spelling): number for spelling, number in values.value_counts().items()}
    names: dict[str, str] = {}
    for spelling in sorted(seen, key=lambda s: (-seen[s], not s.islower(), s.isupper(), s)):
        names.setdefault(key(spelling), spelling)
    return names


def merge_segments(rows: pd.DataFrame, known: Iterable[str]) -> None:
    """Gives "Billing" and "billing " one spelling: the one that is already stored, if there is one."""
    names = usual_spellings(rows["segment"], segment_key) | {segment_key(name): name for name in known}
    rows["segment"] = rows["segment"].map({s: names[segment_key(s)] for s in rows["segment"].unique()}).astype("str")


def find_decisions(rows: pd.DataFrame, column: str) -> list[str]:
    """The decisions in a first import, each in its commonest spelling."""
    names = usual_spellings(rows.loc[(rows["problem"] == "") & (rows["human_decision"] != ""), "human_decision"])
    if len(names) > MAX_FOUND_DECISIONS:
        raise ConfigError(
            f'tickets.decision: "{column}" holds {len(names):,} different values, which is too many to be '
            "decisions. Name another column, or list the decisions under [decisions]."
        )
    return sorted(names.values())


def validate_rows(rows: pd.DataFrame, decisions: Decisions) -> ValidatedRows:
    """Of rows that share an id, the one decided last is kept; at a tie, the one read last."""
    undecided = rows["human_decision"] == ""
    names = {spelling: decisions.find(spelling) for spelling in rows["human_decision"].unique()}
    strange = {s: _not_a_decision(s, decisions) for s, name in names.items() if name is None and s}
    problem = rows["problem"].mask(rows["problem"] == "", rows["human_decision"].map(strange).astype("str").fillna(""))
    bad = (problem != "") & ~undecided
    good = _where(rows, ~bad & ~undecided)
    good = good.assign(human_decision=good["human_decision"].map(names).astype("str"))
    shared = _where(good, good["ticket_id"].duplicated(keep=False))
    shared = shared.sort_values("decided_at", kind="stable", na_position="first")
    losers = shared["ticket_id"].duplicated(keep="last")
    differing = shared[losers & ~shared.duplicated(COMPARED, keep="last")]
    kept = shared[~losers].set_index("ticket_id").loc[differing["ticket_id"]]
    return ValidatedRows(
        tickets=_where(good, ~good.index.isin(shared.index[losers])),
        undecided_ids=rows["ticket_id"][undecided],
        rejected=_notes(_where(rows, bad), problem[bad]),
        duplicates=int(losers.sum()),
        conflicts=_notes(
            differing,
            (
                f"the same ticket has other values at {'' if file == own else file + ', '}line {line}; those count."
                for own, file, line in zip(
                    differing["source_file"], kept["source_file"], kept["source_line"], strict=True
                )
            ),
        ),
    )


def _where(rows: pd.DataFrame, keep: Any) -> pd.DataFrame:
    """`rows[keep]` would first copy every column into one piece."""
    return rows if keep.all() else pd.DataFrame({name: column[keep] for name, column in rows.items()})


def _not_a_decision(spelling: str, decisions: Decisions) -> str:
    return (
        f'"{shorten(spelling, 40)}" is not a known decision. {suggest(spelling[:40], decisions)} '
        "List it under [decisions] in secondchair.toml, as a decision or as an alias of one."
    )


def _notes(rows: pd.DataFrame, reasons: Iterable[str]) -> list[RowNote]:
    places = zip(rows["source_file"], rows["source_line"], reasons, strict=True)
    return [RowNote(file, int(line), reason) for file, line, reason in places]
