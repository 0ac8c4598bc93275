"""Versions, the precedents pinned to them, and attempts."""

import json
from dataclasses import dataclass
from typing import Any

from secondchair.readiness.evidence import Attempt
from secondchair.records import Precedent, Ticket
from secondchair.text import digest
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Connection, first, now, one

OLDEST = """
    SELECT
        row_number() OVER (ORDER BY coalesce(decided_at, opened_at) NULLS FIRST, draw) AS position,
        ticket_id, text, fields, segment, human_decision
    FROM tickets WHERE status = 'decided'
    QUALIFY position <= floor(count() OVER () * $share)
"""


@dataclass(frozen=True, kw_only=True)
class Version:
    id: str
    team: str
    recipe: dict[str, Any]
    learn_from: float
    """The share of tickets that it takes as precedents; 0 for most teams."""
    stored: bool
    """Whether it has ever run."""


def identify(db: Connection, team: str, recipe: dict[str, Any], learn_from: float) -> Version:
    """The version that this recipe has, or would get if it ran now."""
    found = one(db, "SELECT version FROM versions WHERE recipe_hash = ?", digest(recipe))
    name = found or digest(recipe)
    if learn_from and not found:
        learned = db.execute(
            f"SELECT bit_xor(md5_number(concat_ws(chr(31), position, text, fields, human_decision))) FROM ({OLDEST})",
            {"share": learn_from},
        ).fetchall()
        name = digest([recipe, learned])
    return Version(id=name, team=team, recipe=recipe, learn_from=learn_from, stored=bool(found))


def store(db: Connection, version: Version) -> None:
    """Fixes the first batch and the precedents. Call it in the transaction that identified the version."""
    db.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, 0)",
        [
            version.id,
            version.team,
            json.dumps(version.recipe),
            digest(version.recipe),
            now(),
            imports.latest_id(db),
        ],
    )
    if version.learn_from:
        db.execute(
            f"INSERT INTO precedents SELECT $version, * FROM ({OLDEST})",
            {"version": version.id, "share": version.learn_from},
        )


def previous_recipe(db: Connection, version: Version) -> dict[str, Any] | None:
    """The recipe that this team last ran with, if it was another."""
    query = "SELECT version, recipe FROM runs JOIN versions USING (version) WHERE runs.team = ? ORDER BY run_id DESC"
    row = first(db, f"{query} LIMIT 1", version.team)
    return json.loads(row[1]) if row and row[0] != version.id else None


def precedents(db: Connection, version: Version) -> list[Precedent]:
    """Oldest first."""
    rows = db.execute(
        "SELECT ticket_id, text, fields, segment, human_decision FROM precedents WHERE version = ? ORDER BY position",
        [version.id],
    ).fetchall()
    return [
        Precedent(Ticket(id, text, json.loads(fields), segment), decision)
        for id, text, fields, segment, decision in rows
    ]


def set_cutoff(db: Connection, version: Version, min_confidence: float) -> None:
    db.execute(
        "UPDATE versions SET min_confidence = $cut WHERE version = $version AND min_confidence <> $cut",
        {"version": version.id, "cut": min_confidence},
    )


def attempt(db: Connection, version: Version, min_confidence: float, slices: int, *, spend: bool) -> Attempt:
    """The earliest attempt that covers this look, or else the next one, which `spend` uses up."""
    query = "SELECT attempt, slices FROM attempts WHERE version = ? AND min_confidence = ? AND slices >= ? ORDER BY 1"
    row = first(db, query, version.id, min_confidence, slices)
    if row:
        return Attempt(number=row[0], slices=row[1])
    number = one(db, "SELECT count() + 1 FROM attempts")
    if spend:
        db.execute("INSERT INTO attempts VALUES (?, ?, ?, ?, ?)", [number, version.id, min_confidence, slices, now()])
    return Attempt(number=number, slices=slices)
