"""Production, with real parts and a stand-in model."""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from secondchair import Live
from secondchair.gate.permit import lot
from secondchair.gate.router import CHECK_SECONDS
from support.desk import Desk, rows
from support.rollout import APPROVALS, DENIALS, GOOD, calling, ready
from support.standin import Refusal, Reply, StandIn, answer, as_marked

SHOP = """
import pathlib

def pay(ticket: str, amount: float = 1) -> str:
    if ticket == "fails":
        raise ValueError("the bank said no")
    with pathlib.Path("paid.txt").open("a") as ledger:
        return str(ledger.write(ticket + "\\n"))
"""


PAID_UP = calling("pay", 1, APPROVALS, lambda row: {"ticket": row["Id"], "amount": 1}) + DENIALS


def paying(request):
    """Pays before it approves, unless it is muddled."""
    if ("say:approve" in request.text) != ("muddled" in request.text) and not request.tool_results:
        words = request.body["messages"][1]["content"].split()
        payment = ("pay", {"ticket": words[1], "amount": 900 if "generous" in words else 1})
        return Reply(tool_calls=[payment] * (1 + ("twice" in words)))
    return as_marked(request)


@pytest.fixture
def shop(desk, model):
    model.script = paying
    (desk.folder / "shop.py").write_text(SHOP)
    desk.configure(
        'amount = "Sum"', '[tools.pay]\nmode = "action"\nfunction = "shop:pay"\nfree = ["ticket"]\n[probe]\ntickets = 2'
    )
    return desk.edit('policy."', 'policy.", tools = ["pay"]')


def paid(desk):
    return sorted((desk.folder / "paid.txt").read_text().split()) if (desk.folder / "paid.txt").exists() else []


def priced(table):
    return [row | {"Sum": "10"} for row in table]


def week(desk, live, table, name):
    """Executed tickets are exported with the team's decision, as a help desk would."""
    with ThreadPoolExecutor(16) as callers:
        decided = list(callers.map(live.decide, table))
    desk.export(
        [row | {"Outcome": d.decision} if d.route else row for row, d in zip(table, decided, strict=True)], name
    )
    return [row for row, d in zip(table, decided, strict=True) if d.route.execute]


@pytest.mark.slow
def test_the_whole_story_from_backtest_to_rollback(shop, model, prefect, monkeypatch):
    project = shop.export(priced(rows(200) + rows(200, "deny", start=1000))).project
    assert project.backtest().verdict == "GO" and project.probe().passed
    project.approve(by="Ops lead", share=0.3, daily_executions=999, daily_amount=10**6)
    with Live.load(shop.config) as live, StandIn(lambda request: {}) as chat:
        monkeypatch.setenv("SECONDCHAIR_WEBHOOK", chat.url)
        table = priced(rows(100, start=2000, day=90, days=7) + rows(100, "deny", start=3000, day=90, days=7))
        executed = week(shop, live, table, "exports/week1.csv")
        assert executed == [row for row in table if lot(row["Id"]) < 0.3] and 45 < len(executed) < 75
        assert paid(shop) == sorted(row["Id"][2:] for row in executed if row["Outcome"] == "approve")
        calls = len(model.requests)
        assert len(project.audit().renewed) == 2
        assert (project.readiness().tickets, len(model.requests)) == (400 + 200 - len(executed), calls)

        # The same version now approves one ticket in five that it should deny.
        model.script = lambda r: answer("approve") if "borderline" in r.text else paying(r)
        worse = [row | {"Text": "borderline " + row["Text"]} for row in rows(30, "deny", start=5000, day=97, days=7)]
        week(shop, live, priced(rows(120, start=4000, day=97, days=7) + worse), "exports/week2.csv")
        assert [grant.decision for grant, _ in project.audit().revoked] == ["approve"]
        time.sleep(CHECK_SECONDS)
        following = next(row for row in priced(rows(50, start=6000)) if lot(row["Id"]) < 0.3)
        assert live.decide(following).route.code == "unlisted" and following["Id"][2:] not in paid(shop)
    heard = [request.body["text"] for request in chat.requests]
    assert any("approve of panel was revoked by the audit" in text and "Drift alarm" in text for text in heard)
    assert not any("say:" in text for text in heard)
    assert [entry["event"] for entry in project.permit_log()] == ["approved"] * 2 + ["renewed"] * 2 + [
        "revoked",
        "renewed",
    ]


def test_with_no_permit_it_only_logs_and_peoples_decisions_are_joined_later(shop, model):
    shop.export(priced(GOOD)).seed()
    table = priced(rows(5, start=2000) + rows(1, "deny", "approve", start=3000))
    with Live.load(shop.config) as live:
        assert week(shop, live, table, "exports/later.csv") == []
        later = asyncio.run(live.decide_async(priced(rows(1, start=4000))[0]))
    assert (later.decision, later.route.code, later.actions[0]["tool"], paid(shop)) == (
        "approve",
        "no_permit",
        "pay",
        [],
    )
    assert "Outcome" not in json.dumps([request.body for request in model.requests])
    with next((shop.folder / ".secondchair/routes").glob("*.jsonl")).open("a") as log:
        log.write('{"cut short\n')
    shop.project.import_tickets()
    readiness = shop.project.readiness()
    assert (readiness.tickets, readiness.disagree, readiness.pending) == (806, 1, 0)


def test_whatever_goes_wrong_a_person_decides(shop, model):
    ready(shop, priced(PAID_UP)).approve(by="Ops lead", share=0.95, max_amount=50)
    shop.sql("UPDATE replays SET model = 'stand-in-2026'")
    shop.project.approve(by="Ops lead", share=0.95, max_amount=50)
    ids = (f"L-{i}" for i in range(999) if lot(f"L-{i}") < 0.9)
    with Live.load(shop.config) as live:

        def code(text, **more):
            return live.decide({"Id": next(ids), "Text": text, "Sum": 10} | more).route.code

        assert code("Ticket fine say:approve", Id="again") in ("execute", "audit")
        before = paid(shop)
        assert code("Ticket fine say:approve", Id="again") == "already_routed"
        assert code("Ticket dear say:approve", Sum="$51.00") == code("Ticket generous say:approve") == "amount"
        assert code("Ticket fails say:approve") == "action_failed"
        assert code("Ticket say:UNKNOWN") == "unknown"
        assert live.decide({"Text": "No id"}).route.code == code("") == "bad_input"
        assert code("Ticket twice say:approve") == "bad_input"
        assert code("Ticket muddled say:deny") == code("Ticket muddled say:approve") == "actions"
        assert code("Ticket plain say:deny") == "execute"
        model.script = lambda request: Refusal(401)
        assert code("Ticket x say:approve", Id="refused") == "error" and not live.health()
        model.script = paying
        assert code("Ticket x say:deny", Id="refused") in ("execute", "audit") and live.health()
        assert code("Ticket after say:approve") == "execute"
    assert paid(shop) == sorted([*before, "after"])


def test_async_callers_get_the_whole_concurrency(shop, model):
    shop.edit("[probe]", "[replay]\nconcurrency = 40\n[probe]").export(priced(GOOD)).seed()
    all_in_flight = threading.Barrier(40, timeout=60)
    model.script = lambda request: (all_in_flight.wait(), answer("deny"))[1]

    async def decide_all(live):
        return await asyncio.gather(*map(live.decide_async, priced(rows(40, start=2000))))

    with Live.load(shop.config) as live:
        assert {found.decision for found in asyncio.run(decide_all(live))} == {"deny"}


@pytest.mark.slow
def test_two_processes_on_another_host_act_once_per_ticket(shop, tmp_path_factory):
    common = tmp_path_factory.mktemp("shared")
    shop.edit("[probe]", f'[rollout]\npermit = "{common}/permit.json"\nroute_log = "{common}/routes"\n[probe]')
    ready(shop, priced(PAID_UP))
    shop.sql("UPDATE replays SET model = 'stand-in-2026'")
    permit = shop.project.approve(by="Ops lead", share=0.95, daily_executions=999, daily_amount=10**6)
    elsewhere = Desk(tmp_path_factory.mktemp("elsewhere"))
    for name in ("secondchair.toml", "shop.py"):
        shutil.copy(shop.folder / name, elsewhere.folder)
    assert elsewhere.project.version() == permit.version
    table = priced(rows(30, start=2000))
    program = f"from secondchair import Live\nwith Live.load() as live:\n    for row in {table}: live.decide(row)"
    both = [subprocess.Popen([sys.executable, "-c", program], cwd=elsewhere.folder) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert paid(elsewhere) == sorted(row["Id"][2:] for row in table if lot(row["Id"]) < 0.95)
    assert not (elsewhere.folder / ".secondchair").exists()
    shop.project.import_tickets()
    assert shop.sql("SELECT count() FROM routes") == [(30,)]
