"""The store for replicas that share no disk. Each change is one statement, so no lock outlasts a process."""

import json
import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date
from itertools import batched
from pathlib import Path
from typing import Any

import psycopg
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.pool import QueuePool

from secondchair.gate.claims import Claim, claim_key, exact_key, of_unknown_end
from secondchair.gate.jsonl import LogEntry
from secondchair.gate.store import DailyUse, LogPage, Spend, Store, StoreError
from secondchair.privacy.secrets import Redactor

FORMAT = 1
CONNECTIONS, WAIT_SECONDS = 16, 3
PAGE = 5000
SOURCE = "the PostgreSQL store"
"""Warehouses store this, as the name of what they have read."""
LATE_COMMITS_SECONDS = 60
SPEND = """
    INSERT INTO secondchair_daily_use AS used SELECT %(slice)s, %(day)s, 1, %(amount)s {source}
    WHERE %(most_executions)s >= 1 AND %(amount)s <= %(most_amount)s
    ON CONFLICT (slice, day) DO UPDATE SET executions = used.executions + 1, amount = used.amount + excluded.amount
    WHERE used.executions < %(most_executions)s AND used.amount + excluded.amount <= %(most_amount)s
    RETURNING 1
"""
CLAIM = """
    WITH claimed AS (
        INSERT INTO secondchair_claims VALUES (%(key)s, %(is_unfinished)s, %(claim)s) ON CONFLICT DO NOTHING RETURNING 1
    ), allowed AS ({allowed}), logged AS (
        INSERT INTO secondchair_route_log (ticket_key, entry) SELECT %(key)s, %(entry)s FROM allowed
    )
    SELECT EXISTS (SELECT FROM claimed), EXISTS (SELECT FROM allowed)
"""
CLAIM_ONLY = CLAIM.format(allowed="SELECT FROM claimed")
CLAIM_AND_SPEND = CLAIM.format(allowed=SPEND.format(source="FROM claimed"))


class PostgresStore(Store):
    def __init__(self, variable: str, url: str) -> None:
        self._variable, self._url = variable, re.sub(r"^postgresql\+\w+:", "postgresql:", url)
        self._has_tables = False
        self._renew_pool()
        os.register_at_fork(after_in_child=self._renew_pool)

    def _renew_pool(self) -> None:
        self._pool = QueuePool(self._connect, CONNECTIONS, 0, WAIT_SECONDS, use_lifo=True, reset_on_return=None)

    def _connect(self) -> Any:
        patience = {"connect_timeout": WAIT_SECONDS, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
        connection = psycopg.connect(self._url, autocommit=True, **patience)  # type: ignore[arg-type]
        connection.execute("SET statement_timeout = '10s'; SET synchronous_commit = on")
        if not self._has_tables:
            if connection.execute("SELECT to_regclass('secondchair_permit')").fetchall() == [(None,)]:
                connection.execute(Path(__file__).with_name("postgres.sql").read_bytes())
            if connection.execute("SELECT store_format FROM secondchair_permit").fetchall() != [(FORMAT,)]:
                raise StoreError(f"The store in {self._variable} is from a newer release. Upgrade Secondchair.")
            self._has_tables = True
        return connection

    def _run(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] = (), *, again: bool = True
    ) -> list[Any]:
        """A connection that broke, as all do when the server restarts, is replaced and tried once more."""
        try:
            with closing(self._pool.connect()) as pooled:
                connection: Any = pooled.driver_connection
                try:
                    cursor = connection.execute(query, parameters)
                    return list(cursor.fetchall()) if cursor.rownumber is not None else []
                except psycopg.Error:
                    if not connection.broken:
                        raise
                    pooled.invalidate()
                    self._pool.dispose()
                    self._pool = self._pool.recreate()
                    if not again:
                        raise
        except (psycopg.Error, PoolTimeout) as error:
            why = (
                "The URL cannot be read"
                if isinstance(error, psycopg.ProgrammingError) and not error.sqlstate
                else str(error)
            )
            cause = Redactor([self._variable])(why.partition("\n")[0])
            raise StoreError(f"The store in {self._variable} cannot be used: {cause}") from None
        return self._run(query, parameters, again=False)

    def permit(self) -> str | None:
        body: str | None = self._run("SELECT body FROM secondchair_permit")[0][0]
        return body

    def permit_stamp(self) -> object:
        return self._run("SELECT xmin::text, octet_length(body) FROM secondchair_permit")

    def swap_permit(self, old: str | None, new: str, entries: Sequence[LogEntry], *, is_stop: bool) -> bool:
        query = """
            WITH swapped AS (UPDATE secondchair_permit SET body = %s WHERE body IS NOT DISTINCT FROM %s RETURNING 1)
            INSERT INTO secondchair_permit_log (entry)
            SELECT entry FROM swapped, unnest(%s::text[]) WITH ORDINALITY AS given(entry, place) ORDER BY place
            RETURNING 1
        """
        return bool(self._run(query, [new, old, list(map(json.dumps, entries))]))

    def permit_log(self) -> list[LogEntry]:
        return [
            json.loads(entry) for (entry,) in self._run("SELECT entry FROM secondchair_permit_log ORDER BY position")
        ]

    def find(self, ticket_id: str) -> Claim | None:
        query = "SELECT claim FROM secondchair_claims WHERE key IN (%s, %s) ORDER BY claim IS NULL DESC"
        for (claim,) in self._run(query, [claim_key(ticket_id), exact_key(ticket_id)]):
            return Claim.model_validate_json(claim) if claim else of_unknown_end(ticket_id)
        return None

    def claim(self, claim: Claim, entry: LogEntry, spend: Spend | None) -> Claim | bool:
        given = _claim_parameters(claim) | {"entry": json.dumps(entry)} | (_spend_parameters(spend) if spend else {})
        ((is_claimed, is_within),) = self._run(CLAIM_AND_SPEND if spend else CLAIM_ONLY, given)
        if is_claimed:
            return bool(is_within)
        earlier = self.find(claim.ticket_id) or of_unknown_end(claim.ticket_id)
        # Its own, if the first try was committed and its answer lost. It may not have been counted, so it must stop.
        return False if earlier.token == claim.token else earlier

    def update(self, claim: Claim) -> None:
        query = "UPDATE secondchair_claims SET is_unfinished = %(is_unfinished)s, claim = %(claim)s WHERE key = %(key)s"
        self._run(query, _claim_parameters(claim))

    def unfinished(self) -> list[Claim]:
        rows = self._run("SELECT claim FROM secondchair_claims WHERE is_unfinished")
        return [Claim.model_validate_json(claim) for (claim,) in rows]

    def take_over(self, claim_keys: Iterable[str]) -> None:
        query = "INSERT INTO secondchair_claims SELECT unnest(%s::text[]), false ON CONFLICT DO NOTHING"
        for keys in batched(claim_keys, PAGE, strict=False):
            self._run(query, [list(keys)])

    def spend(self, spend: Spend) -> bool:
        return bool(self._run(SPEND.format(source=""), _spend_parameters(spend)))

    def used(self, spend_key: str, day: date) -> DailyUse:
        query = "SELECT executions, amount FROM secondchair_daily_use WHERE slice = %s AND day = %s"
        return DailyUse(*next(iter(self._run(query, [spend_key, day])), ()))

    def log(self, entry: LogEntry) -> None:
        query = "INSERT INTO secondchair_route_log (ticket_key, entry) VALUES (%s, %s)"
        self._run(query, [claim_key(entry["ticket_id"]), json.dumps(entry)])

    def read_log(self, positions: Mapping[str, int]) -> Iterator[LogPage]:
        """A position is a time on the server's clock. It starts a little earlier, since a row may commit late."""
        query = """
            SELECT logged_at, extract(epoch FROM logged_at)::bigint, entry FROM secondchair_route_log
            WHERE logged_at > coalesce(%s, to_timestamp(%s)) ORDER BY logged_at FETCH FIRST %s ROWS WITH TIES
        """
        after, start = None, positions.get(SOURCE, 0) - LATE_COMMITS_SECONDS
        while rows := self._run(query, [after, start, PAGE]):
            after, position, _ = rows[-1]
            yield LogPage(SOURCE, position, [json.loads(entry) for *_, entry in rows])

    def erase(self, ticket_ids: Collection[str]) -> None:
        self._run("DELETE FROM secondchair_route_log WHERE ticket_key = ANY(%s)", [list(map(claim_key, ticket_ids))])


def _claim_parameters(claim: Claim) -> dict[str, object]:
    return {"key": claim.key, "is_unfinished": claim.is_unfinished, "claim": claim.model_dump_json()}


def _spend_parameters(spend: Spend) -> dict[str, object]:
    most = math.inf if spend.limits.amount is None else spend.limits.amount
    limits = {"most_executions": spend.limits.executions, "most_amount": most}
    return {"slice": spend.slice, "day": spend.day, "amount": spend.amount} | limits
