"""What production waits for: `Live` against a backtest of the same team, and `/v1/route` against a bare endpoint."""

import asyncio
import itertools
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import aiohttp
from harness import COMMAND, HERE, secondchair, served
from traffic import TOKEN

from secondchair import Gate, Live, Project
from secondchair.gate.permit import lot

sys.path.insert(0, str(HERE.parent / "tests"))
from support.postgres import is_installed, postgres_server

THREADS, BACKTESTED, ACTION_SECONDS = 32, 20_000, 0.1
TEAM = f"""
import asyncio, time

def refund(order: str) -> str:
    time.sleep({ACTION_SECONDS})

async def decide(ticket):
    await asyncio.sleep(0.001)
    if "lost" in ticket.text:
        refund(ticket.fields["Order"])
    return "approve" if "lost" in ticket.text else "deny"
"""
CONFIG = f"""
[tickets]
files = ["tickets.csv"]
id = "Id"
text = ["Text"]
fields = ["Order"]
decision = "Outcome"
decided_at = "Solved"
[teams.code]
kind = "python"
factory = "team:decide"
[tools.refund]
mode = "action"
function = "team:refund"
same_as = {{ order = "Order" }}
[replay]
concurrency = {THREADS}
"""
APPROVE = "approve --by Benchmark --share 0.95 --daily-executions 1000000"
IDS = (f"L-{number}" for number in itertools.count() if lot(f"L-{number}") < 0.95)


def production():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "team.py").write_text(TEAM)
        (folder / "secondchair.toml").write_text(CONFIG)
        kinds, start = (("It was lost", "approve"), ("It was late", "deny")), datetime(2026, 1, 1)
        rows = (
            f"T-{i},{kinds[i % 2][0]},O-{i},{kinds[i % 2][1]},{start + timedelta(minutes=9 * i)}"
            for i in range(BACKTESTED)
        )
        (folder / "tickets.csv").write_text("\n".join(["Id,Text,Order,Outcome,Solved", *rows]))
        backtest = BACKTESTED / secondchair(folder, "backtest --workers 1").seconds
        (run,) = Project.load(folder).overview.runs()
        replaying = BACKTESTED / (run.finished_at - run.started_at).total_seconds()
        yield f"a one-worker backtest of a 1 ms team: {backtest:.0f} tickets/s; its replay step alone {replaying:.0f}"
        for words in ("probe", APPROVE):
            secondchair(folder, words)
        yield from _live(folder, backtest, replaying)
        yield from _on_postgres(folder) if is_installed() else ["/v1/route is skipped: PostgreSQL is not installed"]


def _live(folder, backtest, replaying):
    started = time.perf_counter()
    with Live.load(folder) as live:
        yield f"Live.load: {time.perf_counter() - started:.2f} s"

        def rate(text, tickets, threads):
            rows = [{"Id": next(IDS), "Text": text, "Order": "O-1"} for _ in range(tickets)]
            with ThreadPoolExecutor(threads) as callers:
                began = time.perf_counter()
                assert {found.route.code for found in callers.map(live.decide, rows)} == {"execute"}
                return tickets / (time.perf_counter() - began)

        yield f"Live.decide, one at a time: {1000 / rate('It was late', 500, 1):.1f} ms"
        plain = rate("It was late", 10_000, THREADS)
        ratios = f"{plain / backtest:.2f}x the backtest, {plain / replaying:.2f}x its replay step"
        yield f"Live.decide, from {THREADS} threads: {plain:.0f} tickets/s, {ratios}"
        acting = rate("It was lost", 3000, THREADS)
        ideal = THREADS / (ACTION_SECONDS + 0.001)
        yield f"the same with a 100 ms action: {acting:.0f} tickets/s, {acting / ideal:.0%} of the ideal"
    route, names = Gate(folder / ".secondchair/permit.json").route, list(itertools.islice(IDS, 20_000))
    started = time.perf_counter()
    assert all(route(ticket_id=name, decision="deny", version=live.version) for name in names)
    yield f"Gate.route: {(time.perf_counter() - started) / len(names) * 1e6:.0f} microseconds a call"


def _on_postgres(folder):
    with postgres_server() as server:
        os.environ.update(STORE=server.new_database(), SECONDCHAIR_API_TOKEN=TOKEN)
        (folder / "secondchair.toml").write_text(f'{CONFIG}[rollout]\nstore_url_env = "STORE"')
        secondchair(folder, APPROVE)
        version, rates = Project.load(folder).permit().version, []
        for command in ([sys.executable, HERE / "bare_endpoint.py"], [*COMMAND, "api", "--port", "0", "--route-only"]):
            with served(command, folder) as url:
                rates.append([asyncio.run(_load(url, version, requests)) for requests in (500, 10_000)][1])
    bare, ours = rates
    yield f"/v1/route on PostgreSQL: {ours:.0f} requests/s, {ours / bare:.2f}x a bare endpoint's {bare:.0f}"


async def _load(url, version, requests):
    proposal = {"decision": "approve", "actions": [{"tool": "refund", "arguments": {"order": "O-1"}}]}
    tickets = ({"Id": next(IDS), "Order": "O-1"} for _ in range(requests))
    bodies = iter([json.dumps({"ticket": ticket, "version": version, "proposal": proposal}) for ticket in tickets])
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}

    async def call(session):
        for body in bodies:
            async with session.post(f"{url}/v1/route", data=body) as response:
                assert (await response.json())["execute"]

    async with aiohttp.ClientSession(headers=headers) as session:
        started = time.perf_counter()
        await asyncio.gather(*(call(session) for _ in range(THREADS)))
        return requests / (time.perf_counter() - started)
