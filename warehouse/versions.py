"""Versions, and the precedents pinned to them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import NamedTuple

from secondchair.config.policy import SECOND_PERSON, Policy
from secondchair.errors import SecondchairError
from secondchair.gate.permit import Permit
from secondchair.hashing import digest
from secondchair.records import DecidedTicket, Ticket
from secondchair.versions.manifest import Findings
from secondchair.versions.version import Version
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


def identify(db: Connection, draft: Version, hash_of: Callable[[str], str]) -> Version:
    """The version that the draft's manifest has, or would get if it ran now."""
    query = "SELECT version, late_files FROM versions WHERE recipe_hash = ? ORDER BY first_run_at"
    known = {name: json.loads(files) for name, files in db.execute(query, [digest(draft.manifest)]).fetchall()}
    late = {path: hash_of(path) for files in known.values() for path in files}
    for name, files in known.items():
        if files.items() <= late.items():
            return replace(draft, id=name, stored=True, files=draft.files | files, late_files=files)
    learned = None
    if draft.learn_from:
        summed = "bit_xor(md5_number(concat_ws(chr(31), position, text, fields, human_decision)))"
        learned = db.execute(f"SELECT {summed} FROM ({OLDEST})", {"share": draft.learn_from}).fetchall()
    return replace(draft, id=digest([draft.manifest, late, learned]), files=draft.files | late, late_files=late)


def load(db: Connection, version_id: str) -> Version:
    """A version that has run, whatever the config now says."""
    row = first(db, "SELECT team, recipe, late_files FROM versions WHERE version = ?", version_id)
    if row is None:
        raise SecondchairError(f"Version {version_id} has never run in this project.")
    made, late = map(json.loads, row[1:])
    return Version(id=version_id, team=row[0], manifest=made, learn_from=0, stored=True, late_files=late)


def assume(db: Connection, permit: Permit) -> None:
    """Tells an empty warehouse which version the permit's manifest is."""
    made_of = [permit.identity.recipe_hash, json.dumps(permit.identity.late_files)]
    db.execute(
        "INSERT INTO versions VALUES (?, ?, '{}', ?, ?, ?, 0, 0, NULL, 0, NULL, 'each')",
        [permit.version, permit.team, *made_of, now()],
    )


def store(db: Connection, version: Version, policy: Policy) -> None:
    """Fixes the first batch and the precedents. Call it in the transaction that identified the version."""
    made_of = [json.dumps(version.manifest), digest(version.manifest), json.dumps(version.late_files)]
    db.execute(
        "INSERT INTO versions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $7, NULL, $10)",
        [
            version.id,
            version.team,
            *made_of,
            now(),
            imports.latest_id(db),
            policy.min_confidence,
            policy.fixed_bar,
            policy.prove,
        ],
    )
    if version.learn_from:
        db.execute(
            f"INSERT INTO precedents SELECT $version, * FROM ({OLDEST})",
            {"version": version.id, "share": version.learn_from},
        )


def add_late_files(db: Connection, version: Version, files: dict[str, str]) -> None:
    query = "UPDATE versions SET late_files = json_merge_patch(late_files, ?) WHERE version = ?"
    db.execute(query, [json.dumps(files), version.id])


def keep_findings(db: Connection, settings: str, found: Findings) -> None:
    """`settings` is the hash of the team's manifest without them."""
    db.execute("DELETE FROM inspections WHERE settings = ?", [settings])
    db.execute("INSERT INTO inspections VALUES (?, ?)", [settings, json.dumps(asdict(found))])


def findings(db: Connection, settings: Sequence[str]) -> Findings:
    """For the first of these settings that the team has been built with. Empty if there is none."""
    query = "SELECT findings FROM inspections WHERE list_contains($1, settings) ORDER BY list_position($1, settings)"
    return Findings(**json.loads(one(db, query, settings) or "{}"))


def last_run_by(db: Connection, team: str) -> Version | None:
    version_id = one(db, "SELECT arg_max(version, run_id) FROM runs WHERE team = ?", team)
    return load(db, version_id) if version_id else None


def precedents_query(version: Version) -> tuple[str, dict[str, object]]:
    """For a version that has not run, those that it would take."""
    if version.stored or not version.learn_from:
        return "FROM precedents WHERE version = $version", {"version": version.id}
    return OLDEST, {"share": version.learn_from}


def precedents(db: Connection, version: Version) -> list[DecidedTicket]:
    """Those that it learns from, oldest first."""
    source, parameters = precedents_query(version)
    query = f"""
        SELECT ticket_id, text, fields, segment, human_decision
        FROM (FROM ({source}) ORDER BY position DESC LIMIT {MAX_PRECEDENTS}) ORDER BY position
    """
    return [
        DecidedTicket(Ticket(ticket_id, text, json.loads(fields), segment), decision)
        for ticket_id, text, fields, segment, decision in db.execute(query, parameters).fetchall()
    ]


def score_under(db: Connection, version: str, policy: Policy) -> None:
    """The views then follow its confidence cut-off."""
    query = """
        UPDATE versions SET min_confidence = $1, min_consistency = $2, prove = $4
        WHERE version = $3 AND (min_confidence <> $1 OR min_consistency IS DISTINCT FROM $2 OR prove <> $4)
    """
    db.execute(query, [policy.min_confidence, policy.fixed_bar, version, policy.prove])


def as_last_scored(db: Connection, version: str, policy: Policy) -> Policy:
    """The policy, with those settings that make an attempt as the version was last scored under them."""
    query = "SELECT min_confidence, min_consistency, prove, screen FROM versions WHERE version = ?"
    if (row := first(db, query, version)) is None:
        return policy
    cutoff, bar, prove, screen = row
    kept = SECOND_PERSON if bar is None else bar if screen else policy.fixed_bar or bar  # a ladder follows the bar
    return policy.model_copy(update={"min_confidence": cutoff, "min_consistency": kept, "prove": prove})


class VersionInfo(NamedTuple):
    version: str
    team: str
    first_run_at: datetime


def listing(db: Connection) -> list[VersionInfo]:
    """Those with outcomes, oldest first."""
    query = "SELECT version, team, first_run_at FROM versions SEMI JOIN replays USING (version) ORDER BY first_run_at"
    return list(map(VersionInfo._make, db.execute(query).fetchall()))
