"""The project's attempts: each try at a GO."""

from secondchair.config.policy import Policy
from secondchair.hashing import digest
from secondchair.readiness.evidence import Attempt
from secondchair.warehouse import changed_outcomes, imports, screens
from secondchair.warehouse.connection import Connection, first, now, one


def next_attempt(db: Connection) -> int:
    return int(one(db, "SELECT count() + 1 FROM attempts"))


def basis(db: Connection, version: str, policy: Policy) -> str:
    """What else than the version and the cut-off an attempt stands on. Empty for a fixed bar and untouched outcomes."""
    changed, is_relative = changed_outcomes.by_settings(db, version), policy.fixed_bar is None
    scope = [
        *([screen, policy.fixed_bar] if (screen := screens.planned(db, version)) else []),
        *["together"] * (policy.prove == "together"),
    ]
    return digest([changed, is_relative, *scope]) if changed or is_relative or scope else ""


def find(db: Connection, version: str, policy: Policy, slices: int) -> Attempt:
    """The earliest attempt that covers this look, or else the one that would begin."""
    query = """
        SELECT attempt, slices, last_import FROM attempts
        WHERE version = ? AND min_confidence = ? AND basis = ? AND slices >= ? ORDER BY 1
    """
    if row := first(db, query, version, policy.min_confidence, basis(db, version, policy), slices):
        return Attempt(number=row[0], slices=row[1], last_import=row[2])
    return Attempt(number=next_attempt(db), slices=slices, last_import=imports.latest_id(db), has_begun=False)


def enter(db: Connection, version: str, policy: Policy, slices: int) -> None:
    """Makes the one that covers this look the version's present attempt, using its number up if it is new."""
    attempt = find(db, version, policy, slices)
    if not attempt.has_begun:
        row = [attempt.number, version, policy.min_confidence, attempt.slices, now()]
        db.execute(
            "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, basis(db, version, policy), attempt.last_import]
        )
    query = "UPDATE versions SET fresh_after = $1 WHERE version = $2 AND fresh_after <> $1"
    db.execute(query, [attempt.last_import, version])


def any_of(db: Connection, version: str) -> bool:
    return bool(one(db, "SELECT count() FROM attempts WHERE version = ?", version))
