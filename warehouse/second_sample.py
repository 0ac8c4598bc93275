"""The blind random sample that a second person decides."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from secondchair.config.decisions import Decisions
from secondchair.errors import ConfigError
from secondchair.records import Ticket
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Connection, now, one
from secondchair.warehouse.plan_cache import plan_of

WAITING = "SELECT ticket_id FROM second_sample WHERE coalesce(decision, '') = ''"
MAX_SIZE = 100_000
AT_ONCE = 10


class Sample(NamedTuple):
    answered: int
    waiting: int
    next: list[Ticket]
    """A few that this person may decide."""


def draw(db: Connection, size: int, version: str, *, fresh: bool) -> list[Ticket]:
    """Those that are still unanswered come first, so that drawing again cannot pass over a hard ticket."""
    if not 0 < size <= MAX_SIZE:
        raise ConfigError(f"A sample holds from 1 to {MAX_SIZE:,} tickets.")
    keys = db.execute(
        f"""
        SELECT ticket_key FROM {plan_of(db, version)}
        WHERE second < 2 AND (fresh OR NOT ?) AND ticket_id NOT IN (SELECT ticket_id FROM forgotten)
        ORDER BY ticket_id IN ({WAITING}) DESC, draw LIMIT {size:d}
        """,
        [fresh],
    ).fetchall()
    found = replays.tickets(db, [key for (key,) in keys])
    tickets = [found[key] for (key,) in keys]
    db.execute(
        """
        INSERT INTO second_sample SELECT ticket_id, ?, NULL, NULL FROM unnest(?::VARCHAR[]) drawn(ticket_id)
        ANTI JOIN second_sample USING (ticket_id)
        """,
        [now(), [ticket.id for ticket in tickets]],
    )
    return tickets


def waiting(db: Connection, by: str, passed_over: Collection[str]) -> Sample:
    """Nobody is given a ticket that they have reviewed, since they saw its decisions."""
    query = f"""
        SELECT ticket_key FROM tickets SEMI JOIN ({WAITING}) USING (ticket_id)
        ANTI JOIN (SELECT ticket_id FROM reviews WHERE reviewer = ? UNION SELECT unnest(?::VARCHAR[])) USING (ticket_id)
        WHERE text <> '' ORDER BY draw LIMIT {AT_ONCE}
    """
    keys = [key for (key,) in db.execute(query, [by, list(passed_over)]).fetchall()]
    found, left = replays.tickets(db, keys) if keys else {}, one(db, f"SELECT count() FROM ({WAITING})")
    return Sample(one(db, "SELECT count() FROM second_sample") - left, left, [found[key] for key in keys])


def drawn(db: Connection) -> dict[str, str]:
    """Each ticket that was ever handed out, with its answer if it has one."""
    return dict(db.execute("SELECT ticket_id, coalesce(decision, '') FROM second_sample").fetchall())


def take_back(db: Connection, answers: Mapping[str, str], by: str | None = None) -> int:
    """Every other ticket that is out becomes blank, so leaving rows out gains nothing. Returns how many are blank."""
    db.execute(
        """
        UPDATE second_sample s SET decision = given.decision, decided_by = ?
        FROM (SELECT unnest(?::VARCHAR[]) AS ticket_id, unnest(?::VARCHAR[]) AS decision) given
        WHERE s.ticket_id = given.ticket_id
        """,
        [by, list(answers), list(answers.values())],
    )
    db.execute("UPDATE second_sample SET decision = '' WHERE decision IS NULL")
    return int(one(db, f"SELECT count() FROM ({WAITING})"))


def respell(db: Connection, decisions: Decisions) -> None:
    """A renamed decision must not make the second person seem to differ. One that is gone is asked for again."""
    for (old,) in db.execute("SELECT DISTINCT decision FROM second_sample WHERE decision <> ''").fetchall():
        if (new := decisions.of_person(old) or "") != old:
            db.execute("UPDATE second_sample SET decision = ? WHERE decision = ?", [new, old])
