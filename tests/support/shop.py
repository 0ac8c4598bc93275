"""A refund desk that is approved, with a team in code that does what a ticket's marks say, and a ledger of payments."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import httpx2

from secondchair.gate.permit import lot
from support.desk import COMMAND, rows
from support.processes import running
from support.rollout import compact, seed_probe

TEAM = r"""
import asyncio, json, os, re, time

def refund(order: str, amount: float, note: str = "", shipping: float = 0, idempotency_key: str = "") -> str:
    def write(event):
        with open(os.path.join(os.path.dirname(__file__), "ledger.jsonl"), "a") as ledger:
            entry = {"event": event, "order": order, "at": time.time(), "key": idempotency_key, "pid": os.getpid()}
            ledger.write(json.dumps(entry) + "\n")

    write("begun")
    if note == "fail":
        raise ValueError("the bank said no")
    while note == "hold" and not os.path.exists(os.path.join(os.path.dirname(__file__), "release")):
        time.sleep(0.01)
    time.sleep(float(note[5:]) if note.startswith("wait ") else 0)
    write("paid")
    return "Paid."

def thank(order: str) -> str:
    return refund(order + " thanks", 0)

async def decide(ticket):
    await asyncio.sleep(float(found[1]) if (found := re.search(r"think:(\S+)", ticket.text)) else 0)
    for tool, given in re.findall(r"call:(\w+)(\{\S*)", ticket.text):
        globals()[tool](**json.loads(given))
    return {"decision": re.findall(r"say:(\w+)", ticket.text)[-1], "confidence": 0.9, "mood": "calm"}
"""
SETTINGS = """
[parts.refund]
column = "Paid"
argument = "refund.amount"
match = "number"

[tools.refund]
mode = "action"
function = "shop:refund"
same_as = { order = "Order" }
free = ["note"]

[replay]
concurrency = 32
"""
TOKEN = "a-token-for-tests"
IDS = (f"L-{number}" for number in count() if lot(f"L-{number}") < 0.95)


def ticket(*calls, amount=20, marks="", **cells):
    """A live ticket within the share. It makes the usual call to refund, or each of `calls`, a change to that."""
    name = cells.get("Id") or next(IDS)
    usual = {"order": f"O-{name}", "amount": amount, "note": "Sorry"}
    called = " ".join(f"call:refund{compact(usual | change)}" for change in calls or [{}])
    return {"Id": name, "Text": f"Say:\n{marks} {called} say:approve", "Order": f"O-{name}", "Amount": amount} | cells


def history(number=400, **options):
    approved = [
        row | ticket({"note": f"Sorry {i}"}, amount=10 + i % 190, Id=row["Id"]) | {"Paid": 10 + i % 190}
        for i, row in enumerate(rows(number, **options))
    ]
    denied = rows(number, "deny", **options | {"start": options.get("start", 0) + 5000})
    return approved + [
        row | {"Order": f"P{row['Id']}", "Amount": 10 + i % 190, "Paid": ""} for i, row in enumerate(denied)
    ]


def open_shop(desk, settings="", table=None, **terms):
    (desk.folder / "shop.py").write_text(TEAM)
    team = '[teams.shop]\nkind = "python"\nfactory = "shop:decide"\n'
    desk.configure('fields = ["Order", "Amount"]\namount = "Amount"', SETTINGS + settings, team)
    desk.export(table or history()).seed()
    usual = {"by": "Ops lead", "share": 0.95, "max_amount": 200, "daily_executions": 10**6, "daily_amount": 10**9}
    seed_probe(desk).approve(**usual | terms)
    return desk


def ledger(desk, event="paid"):
    path = desk.folder / "ledger.jsonl"
    entries = map(json.loads, path.read_text().splitlines()) if path.exists() else []
    return [entry for entry in entries if entry["event"] == event]


def paid(desk, event="paid"):
    return sorted(entry["order"].removeprefix("O-") for entry in ledger(desk, event))


def release(desk):
    """Lets the refunds whose note is "hold" go on."""
    (desk.folder / "release").touch()
    return time.time()


@contextmanager
def api(desk, *options):
    """Yields a client, whose `server` is the process."""
    started = {"cwd": desk.folder, "env": os.environ | {"SECONDCHAIR_API_TOKEN": TOKEN}, "stdout": subprocess.PIPE}
    with running([*COMMAND, "api", "--port", "0", *options], text=True, **started) as server:
        url, headers = server.stdout.readline().split()[4], {"Authorization": f"Bearer {TOKEN}"}
        with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
            client.server = server
            yield client
