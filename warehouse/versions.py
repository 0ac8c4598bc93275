"""Versions, the precedents pinned to them, and attempts."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from secondchair.errors import SecondchairError
from secondchair.readiness.evidence import Attempt
from secondchair.records import Precedent, Ticket
from secondchair.rollout.permit import Permit
from secondchair.text import digest
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Connection, first, now, one

MAX_PRECEDENTS = 100_000
"""Of more than this many, only the newest are learned from."""
OLDEST = """
    SELECT
        row_number() OVER (ORDER BY coalesce(decided_at, opened_at) NULLS FIRST, draw) AS position,
        ticket_id, text, fields, segment, human_decision
    FROM eligible WHERE text <> ''
    QUALIFY position <= floor(count() OVER () * $share)
"""


@dataclass(frozen=True, kw_only=True)
class Version:
    id: str
    team: str
    recipe: dict[str, Any]
    learn_from: float
    """The share of tickets that it takes as precedents; 0 for most teams."""
    stored: bool = False
    """Whether it has ever run."""
    files: dict[str, str] = field(default_factory=dict)
    """The path and hash of each of its own files."""
    late_files: dict[str, str] = field(default_factory=dict)
    """Those of them that it reads only while deciding a ticket, which were learned by watching it run."""


def identify(db: Connection, draft: Version, hash_of: Callable[[str], str]) -> Version:
    """The version that the draft's recipe has, or would get if it ran now."""
    query = "SELECT version, late_files FROM versions WHERE recipe_hash = ? ORDER BY first_run_at"
    known = {name: json.loads(files) for name, files in db.execute(query, [digest(draft.recipe)]).fetchall()}
    late = {path: hash_of(path) for files in known.values() for path in files}
    for name, files in known.items():
        if files.items() <= late.items():
            return replace(draft, id=name, stored=True, files=draft.files | files, late_files=files)
    learned = None
    if draft.learn_from:
        summed = "bit_xor(md5_number(concat_ws(chr(31), position, text, fields, human_decision)))"
        learned = db.execute(f"SELECT {summed} FROM ({OLDEST})", {"share": draft.learn_from}).fetchall()
    return replace(draft, id=digest([draft.recipe, late, learned]), files=draft.files | late, late_files=late)


def load(db: Connection, version_id: str) -> Version:
    """A version that has run, whatever the config now says."""
    row = first(db, "SELECT team, recipe, late_files FROM versions WHERE version = ?", version_id)
    if row is None:
        raise SecondchairError(f"Version {version_id} has never run in this project.")
    made, late = map(json.loads, row[1:])
    return Version(id=version_id, team=row[0], recipe=made, learn_from=0, stored=True, late_files=late)


def assume(db: Connection, permit: Permit) -> None:
    """Tells an empty warehouse which version the permit's recipe is."""
    made_of = [permit.identity.recipe_hash, json.dumps(permit.identity.late_files)]
    db.execute(
        "INSERT INTO versions VALUES (?, ?, '{}', ?, ?, ?, 0, 0)", [permit.version, permit.team, *made_of, now()]
    )


def store(db: Connection, version: Version) -> None:
    """Fixes the first batch and the precedents. Call it in the transaction that identified the version."""
    made_of = [json.dumps(version.recipe), digest(version.recipe), json.dumps(version.late_files)]
    db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
        [version.id, version.team, *made_of, now(), imports.latest_id(db)],
    )
    if version.learn_from:
        db.execute(
            f"INSERT INTO precedents SELECT $version, * FROM ({OLDEST})",
            {"version": version.id, "share": version.learn_from},
        )


def add_late_files(db: Connection, version: Version, files: dict[str, str]) -> None:
    query = "UPDATE versions SET late_files = json_merge_patch(late_files, ?) WHERE version = ?"
    db.execute(query, [json.dumps(files), version.id])


def keep_findings(db: Connection, settings: str, findings: dict[str, Any]) -> None:
    db.execute("DELETE FROM inspections WHERE settings = ?", [settings])
    db.execute("INSERT INTO inspections VALUES (?, ?)", [settings, json.dumps(findings)])


def findings(db: Connection, settings: str) -> dict[str, Any]:
    """Those for these settings, or nothing if the team has not been built with them."""
    found: dict[str, Any] = json.loads(one(db, "SELECT findings FROM inspections WHERE settings = ?", settings) or "{}")
    return found


def made_of(recipe: dict[str, Any], late_files: dict[str, str]) -> dict[str, Any]:
    return recipe | {f"the file {path}": found for path, found in late_files.items()}


def previously_made_of(db: Connection, version: Version) -> dict[str, Any] | None:
    """What this team last ran as, if that was another version."""
    query = "SELECT version, recipe, late_files FROM runs JOIN versions USING (version) WHERE runs.team = ?"
    row = first(db, f"{query} ORDER BY run_id DESC LIMIT 1", version.team)
    return made_of(json.loads(row[1]), json.loads(row[2])) if row and row[0] != version.id else None


def precedents_query(version: Version) -> tuple[str, dict[str, object]]:
    """For a version that has not run, those that it would take."""
    if version.stored or not version.learn_from:
        return "FROM precedents WHERE version = $version", {"version": version.id}
    return OLDEST, {"share": version.learn_from}


def precedents(db: Connection, version: Version) -> list[Precedent]:
    """Those that it learns from, oldest first."""
    source, parameters = precedents_query(version)
    query = f"""
        SELECT ticket_id, text, fields, segment, human_decision
        FROM (FROM ({source}) ORDER BY position DESC LIMIT {MAX_PRECEDENTS}) ORDER BY position
    """
    return [
        Precedent(Ticket(ticket_id, text, json.loads(fields), segment), decision)
        for ticket_id, text, fields, segment, decision in db.execute(query, parameters).fetchall()
    ]


def set_cutoff(db: Connection, version: Version, min_confidence: float) -> None:
    db.execute(
        "UPDATE versions SET min_confidence = $cut WHERE version = $version AND min_confidence <> $cut",
        {"version": version.id, "cut": min_confidence},
    )


class Entry(NamedTuple):
    version: str
    team: str
    first_run_at: datetime


def listing(db: Connection) -> list[Entry]:
    """Those with outcomes, oldest first."""
    query = "SELECT version, team, first_run_at FROM versions SEMI JOIN replays USING (version) ORDER BY first_run_at"
    return list(map(Entry._make, db.execute(query).fetchall()))


def next_attempt(db: Connection) -> int:
    return int(one(db, "SELECT count() + 1 FROM attempts"))


def attempt(db: Connection, version: Version, min_confidence: float, slices: int, *, spend: bool) -> Attempt:
    """The earliest attempt that covers this look, or else the next one, which `spend` uses up."""
    query = "SELECT attempt, slices FROM attempts WHERE version = ? AND min_confidence = ? AND slices >= ? ORDER BY 1"
    row = first(db, query, version.id, min_confidence, slices)
    if row:
        return Attempt(number=row[0], slices=row[1])
    number = next_attempt(db)
    if spend:
        db.execute("INSERT INTO attempts VALUES (?, ?, ?, ?, ?)", [number, version.id, min_confidence, slices, now()])
    return Attempt(number=number, slices=slices)
