"""Messages for the webhook, kept until they have been sent."""

from secondchair.warehouse.connection import Connection, now, one


def add_if_changed(db: Connection, topic: str, state: str, text: str) -> None:
    if one(db, "SELECT arg_max(state, notice_id) FROM notices WHERE topic = ?", topic) != state:
        query = "INSERT INTO notices SELECT count() + 1, ?, ?, ?, ?, false FROM notices"
        db.execute(query, [topic, state, text, now()])


def waiting(db: Connection) -> list[tuple[int, str]]:
    """After a week, one is no longer news."""
    query = "SELECT notice_id, text FROM notices WHERE NOT settled AND noticed_at > ? - INTERVAL 7 DAY ORDER BY 1"
    return db.execute(query, [now()]).fetchall()


def settle(db: Connection, notice_id: int) -> None:
    db.execute("UPDATE notices SET settled = true WHERE notice_id = ?", [notice_id])
