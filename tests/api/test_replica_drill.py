"""Three replicas on a real PostgreSQL, while they are killed, the database restarts and the permit is revoked."""

import os
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psycopg
import pytest

from secondchair.gate.claims import Claim
from support.desk import COMMAND
from support.needs import need
from support.postgres import is_installed, postgres_server
from support.processes import answers, free_port, until
from support.shop import TOKEN, ledger, open_shop, paid, ticket

TICKETS, KILL_EVERY, RESTART_AT, REVOKE_AT = 5000, 500, 2250, 4750


class Replica:
    def __init__(self, desk):
        self._desk, self._port = desk, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.start()

    def start(self):
        environment = os.environ | {"SECONDCHAIR_API_TOKEN": TOKEN}
        command = [*COMMAND, "api", "--port", str(self._port)]
        self._process = subprocess.Popen(command, cwd=self._desk.folder, env=environment, stdout=subprocess.DEVNULL)

    def kill(self):
        """Only the service itself, so its workers must stop of their own accord."""
        self._process.kill()
        self._process.wait()

    def wait(self):
        until(lambda: answers(f"{self.url}/healthz"))


@pytest.mark.slow
def test_no_ticket_is_paid_twice_or_after_the_revocation_and_none_is_lost(desk, monkeypatch):
    need(is_installed(), "PostgreSQL's server programs")
    rng, table, told, revoked_at = random.Random(13), [ticket({"note": "wait 0.02"}) for _ in range(TICKETS)], [], None
    client = httpx2.Client(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False)
    room = threading.Semaphore(32)

    def send(replica, row):
        with suppress(httpx2.TransportError):
            told.append((row["Id"], client.post(f"{replica.url}/v1/decide", json={"ticket": row}).json()["code"]))
        room.release()

    with postgres_server() as database, client:
        monkeypatch.setenv("STORE", url := database.new_database())
        shop = open_shop(desk, '[rollout]\nstore_url_env = "STORE"')
        replicas = [Replica(shop) for _ in range(3)]
        try:
            with ThreadPoolExecutor(32) as callers:
                for number, row in enumerate(table):
                    if number % KILL_EVERY == KILL_EVERY // 2 or not number:
                        for replica in replicas:
                            replica.wait()
                    for replica in rng.sample(replicas, 2):
                        room.acquire()
                        callers.submit(send, replica, row)
                    if number % KILL_EVERY == KILL_EVERY - 100:
                        (victim := rng.choice(replicas)).kill()
                        victim.start()
                    if number == RESTART_AT + 50:
                        database.stop()
                        database.start()
                    if number == REVOKE_AT + 50:
                        shop.project.revoke(by="Ops lead")
                        revoked_at = time.time()
        finally:
            for replica in replicas:
                replica.kill()
        with psycopg.connect(url) as connection:
            claims = [
                Claim.model_validate_json(text)
                for (text,) in connection.execute("SELECT claim FROM secondchair_claims")
            ]
        listed = {claim.ticket_id for claim in shop.project.unfinished()}

    begun, states = Counter(paid(shop, "begun")), {claim.ticket_id: claim.state for claim in claims}
    assert max(begun.values()) == 1 and len(begun) > 0.8 * REVOKE_AT
    assert max(entry["at"] for entry in ledger(shop, "begun")) < revoked_at + 1
    assert {name for name, state in states.items() if state not in ("done", "to_person", "stopped")} == listed != set()
    done = {name for name, state in states.items() if state == "done"}
    assert done <= set(paid(shop)) and begun.keys() <= done | listed
    assert {name for name, code in told if code == "execute"} <= set(paid(shop))
    assert "revoked" in {code for _, code in told}
