"""The blind random sample that a second person decides."""

from collections.abc import Mapping

from secondchair.config.decisions import Decisions
from secondchair.records import Ticket
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Connection, now, one

WAITING = "SELECT ticket_id FROM second_sample WHERE coalesce(decision, '') = ''"


def draw(db: Connection, size: int, version: str, *, fresh: bool) -> list[Ticket]:
    """Those that are still unanswered come first, so that drawing again cannot pass over a hard ticket."""
    keys = db.execute(
        f"""
        SELECT ticket_key FROM plan
        WHERE version = $1 AND second < 2 AND (fresh OR NOT $2) AND ticket_id NOT IN (SELECT ticket_id FROM forgotten)
        ORDER BY ticket_id IN ({WAITING}) DESC, draw LIMIT {size:d}
        """,
        [version, fresh],
    ).fetchall()
    found = replays.tickets(db, [key for (key,) in keys])
    tickets = [found[key] for (key,) in keys]
    db.execute(
        """
        INSERT INTO second_sample SELECT ticket_id, ?, NULL FROM unnest(?::VARCHAR[]) drawn(ticket_id)
        ANTI JOIN second_sample USING (ticket_id)
        """,
        [now(), [ticket.id for ticket in tickets]],
    )
    return tickets


def drawn(db: Connection) -> dict[str, str]:
    """Each ticket that was ever handed out, with its answer if it has one."""
    return dict(db.execute("SELECT ticket_id, coalesce(decision, '') FROM second_sample").fetchall())


def take_back(db: Connection, answers: Mapping[str, str]) -> int:
    """Every other ticket that is out becomes blank, so leaving rows out gains nothing. Returns how many are blank."""
    db.execute(
        """
        UPDATE second_sample s SET decision = given.decision
        FROM (SELECT unnest(?::VARCHAR[]) AS ticket_id, unnest(?::VARCHAR[]) AS decision) given
        WHERE s.ticket_id = given.ticket_id
        """,
        [list(answers), list(answers.values())],
    )
    db.execute("UPDATE second_sample SET decision = '' WHERE decision IS NULL")
    return int(one(db, f"SELECT count() FROM ({WAITING})"))


def respell(db: Connection, decisions: Decisions) -> None:
    """A renamed decision must not make the second person seem to differ. One that is gone is asked for again."""
    for (old,) in db.execute("SELECT DISTINCT decision FROM second_sample WHERE decision <> ''").fetchall():
        if (new := decisions.of_person(old) or "") != old:
            db.execute("UPDATE second_sample SET decision = ? WHERE decision = ?", [new, old])
