"""Sorts candidate rows into tickets, repeats, undecided cases and rejects."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from secondchair.config.decisions import Decisions
from secondchair.errors import ConfigError, suggest
from secondchair.formatting import count, shorten
from secondchair.intake.import_report import RowNote
from secondchair.names import decision_key, fold, segment_key

MAX_FOUND_DECISIONS = 500
MAX_UNLISTED_NOTES = 100
COMPARED = ["ticket_id", "text", "fields", "human_decision", "opened_at", "decided_at", "amount"]


@dataclass(frozen=True, kw_only=True)
class ValidatedRows:
    tickets: pd.DataFrame
    undecided: pd.DataFrame
    """With those that are excluded."""
    rejected: list[RowNote]
    unlisted: list[RowNote]
    """For each file, a note at the first row of each decision that is not in the list."""
    unlisted_tickets: int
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
    decided = rows.loc[(rows["problem"] == "") & (rows["human_decision"] != ""), "human_decision"]
    names = usual_spellings(decided, decision_key)
    if len(names) > MAX_FOUND_DECISIONS:
        raise ConfigError(
            f'tickets.decision: "{column}" holds {len(names):,} different values, which is too many to be '
            "decisions. Name another column, or list the decisions under [decisions]."
        )
    return sorted(names.values())


def validate_rows(rows: pd.DataFrame, decisions: Decisions) -> ValidatedRows:
    """Of rows that share an id, the one decided last is kept; at a tie, the one read last."""
    undecided = rows["human_decision"] == ""
    bad = (rows["problem"] != "") & ~undecided
    good = _where(rows, ~bad & ~undecided)
    usual = usual_spellings(good["human_decision"], decision_key)
    # A person's decision that is not listed stays, as one that the team cannot agree with. A second person's becomes
    # blank, since a misspelling there would flatter the team.
    unlisted_seconds = _unlisted(good, "second_decision", decisions, "as matching the first")
    good = good.assign(
        human_decision=_respelt(good["human_decision"], lambda s: decisions.of_person(s) or usual[decision_key(s)]),
        second_decision=_respelt(good["second_decision"], lambda s: decisions.of_person(s) or ""),
    )
    shared = _where(good, good["ticket_id"].duplicated(keep=False))
    shared = shared.sort_values("decided_at", kind="stable", na_position="first")
    losers = shared["ticket_id"].duplicated(keep="last")
    differing = shared[losers & ~shared.duplicated(COMPARED, keep="last")]
    kept = shared[~losers].set_index("ticket_id").loc[differing["ticket_id"]]
    tickets = _where(good, ~good.index.isin(shared.index[losers]))
    return ValidatedRows(
        tickets=tickets,
        undecided=rows.loc[undecided, ["ticket_id", "excluded", "source_row"]],
        rejected=_notes(_where(rows, bad), rows["problem"][bad]),
        unlisted=[*_unlisted(tickets, "human_decision", decisions, "against the team"), *unlisted_seconds],
        unlisted_tickets=int((~tickets["human_decision"].isin(list(decisions))).sum()),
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


def _respelt(cells: pd.Series[str], spell: Callable[[str], str]) -> pd.Series[str]:
    return cells.map({spelling: spell(spelling) for spelling in cells.dropna().unique()}).astype("str")


def _unlisted(rows: pd.DataFrame, column: str, decisions: Decisions, how: str) -> list[RowNote]:
    strange = [
        spelling for spelling in rows[column].dropna().unique() if spelling and not decisions.of_person(spelling)
    ]
    found = rows.loc[rows[column].isin(strange), ["source_file", "source_line", column]]
    firsts = (
        found.groupby(["source_file", column])["source_line"].agg(["min", "size"]).nlargest(MAX_UNLISTED_NOTES, "size")
    )
    return [
        RowNote(
            file,
            line,
            f'"{shorten(spelling, 40)}" is not a known decision, so it counts {how} on {count(tickets, "ticket")}. '
            f"{suggest(spelling[:40], decisions)} List it under [decisions] in secondchair.toml, as a decision or as "
            "an alias of one. If it means that nobody decided, exclude it.",
        )
        for (file, spelling), line, tickets in firsts.itertuples()
    ]


def _notes(rows: pd.DataFrame, reasons: Iterable[str]) -> list[RowNote]:
    places = zip(rows["source_file"], rows["source_line"], reasons, strict=True)
    return [RowNote(file, int(line), reason) for file, line, reason in places]
