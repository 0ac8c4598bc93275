"""Production does only what was signed, and only once: through `Live`, with real workers, on each kind of store."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import psutil
import pytest
import time_machine
from filelock import FileLock

from secondchair import Live
from secondchair.backtest.preflight import preflight
from secondchair.gate.permit import now
from secondchair.gate.router import CHECK_SECONDS
from secondchair.gate.stores import store_of
from secondchair.results.metrics import metrics_text
from support.desk import rows
from support.processes import running, until
from support.replaying import replay
from support.rollout import APPROVALS, DENIALS, GOOD, acting, audited, calling, compact, ready, seed_probe
from support.shop import SETTINGS, TEAM, history, ledger, open_shop, paid, release, ticket
from support.standin import Reply, StandIn, as_marked
from support.teams import own


@pytest.fixture
def shop(desk, store_setting):
    return open_shop(desk, store_setting)


def in_process(shop, program, **options):
    opening = "import os, sys\nfrom secondchair import Live\nlive = Live.load()\n"
    return running([sys.executable, "-c", opening + program], cwd=shop.folder, text=True, **options)


def test_only_the_call_that_was_signed_is_paid_and_only_once(shop):
    with Live.load(shop.config) as live:
        wrong = [[{"amount": 199}], [{"amount": -150}], [{"shipping": 5000}], [{"order": "O-other"}]]
        wrong += [[{}, {"amount": 20.0}], [{}, {"note": "Again"}]]
        assert [live.decide(ticket(*calls)).route.code for calls in wrong] == ["arguments"] * 6
        good = live.decide(row := ticket(Id=123))
        assert (good.route.code, good.claim.state, good.answer["mood"]) == ("execute", "done", "calm")
        shutil.rmtree(shop.folder / ".secondchair/routes", ignore_errors=True)
        repeats = [live.decide(row | {"Id": spelt}).route for spelt in (123, "123.0", " 0123", 123.0)]
        assert {(route.code, "It was executed" in route.reason) for route in repeats} == {("already_routed", True)}

        failed = live.decide(row := ticket({"note": "fail"}))
        assert (failed.route.code, "the bank said no" in failed.route.reason) == ("action_failed", True)
        assert live.decide(row).route.code == "unfinished"
    assert paid(shop) == ["123"] and len({entry["key"] for entry in ledger(shop, "begun")} - {""}) == 2
    assert [claim.ticket_id for claim in shop.project.unfinished()] == [row["Id"]]


def test_no_action_starts_after_a_cancellation_and_one_that_had_started_is_reported(shop):
    thinking, paying = ticket(marks="think:1"), ticket({"note": "hold"})

    async def give_up(live):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(live.decide_async(thinking), 0.2)
        waiting = asyncio.create_task(live.decide_async(paying))
        await asyncio.to_thread(until, lambda: ledger(shop, "begun"))
        waiting.cancel()
        await asyncio.wait([waiting])
        release(shop)

    with Live.load(shop.config) as live:
        asyncio.run(give_up(live))
    assert paid(shop, "begun") == paid(shop) == [paying["Id"]]
    assert [(claim.ticket_id, claim.state) for claim in shop.project.unfinished()] == [(paying["Id"], "undelivered")]


def test_actions_run_at_once_and_the_gate_is_asked_before_each(desk, store_setting):
    def thanked(row):
        return (
            row | {"Text": f"{row['Text']} call:thank{compact({'order': row['Order']})}"}
            if row["Outcome"] == "approve"
            else row
        )

    thank = '[tools.thank]\nmode = "action"\nfunction = "shop:thank"\nsame_as = { order = "Order" }\n'
    shop = open_shop(desk, thank + store_setting, list(map(thanked, history())))
    table = [thanked(ticket({"note": "hold"}, Outcome="approve")) for _ in range(40)]
    with Live.load(shop.config) as live, ThreadPoolExecutor(40) as callers:
        deciding = callers.map(live.decide, table)
        until(lambda: len(ledger(shop, "begun")) == 32)
        shop.project.revoke(by="Ops lead")
        release(shop)
        codes = sorted(found.route.code for found in deciding)
    assert codes == ["action_failed"] * 32 + ["revoked"] * 8 and len(ledger(shop, "begun")) == 32
    assert {(claim.state, claim.done) for claim in shop.project.unfinished()} == {("failed", 1)}


def test_replicas_with_their_own_route_logs_pay_once(desk):
    shop, row = open_shop(desk), ticket()
    codes = []
    for replica in "ab":
        config = shop.folder / f"{replica}.toml"
        config.write_text(f'{shop.config.read_text()}\n[rollout]\nroute_log = "routes-{replica}"')
        with Live.load(config) as live:
            codes.append(live.decide(row).route.code)
    assert (codes, paid(shop)) == (["execute", "already_routed"], [row["Id"]])


def test_after_a_kill_the_retry_the_list_the_metrics_and_the_webhook_say_that_it_did_not_finish(shop):
    row = ticket({"note": "hold"})
    with in_process(shop, f"live.decide({row})", start_new_session=True) as process:
        until(lambda: ledger(shop, "begun"))
        os.killpg(process.pid, signal.SIGKILL)
    with Live.load(shop.config) as live:
        retry = live.decide(row).route
    assert (retry.code, "did not finish: one has started" in retry.reason, paid(shop)) == ("unfinished", True, [])
    assert f"{row['Id']}, " in shop.run("unfinished").stdout
    with time_machine.travel(now() + timedelta(minutes=6)):
        assert "secondchair_unfinished_routes 1.0" in metrics_text(shop.config)
        audited(shop)
    assert ["A person must check 1 ticket" in text for (text,) in shop.sql("SELECT text FROM notices")] == [True]
    assert "Every route has finished" in shop.run("unfinished", "--settle", row["Id"], "--by", "Ops lead").stdout
    assert "Settled by Ops lead" in store_of(shop.project.config.paths).find(row["Id"]).repeat.reason


def test_revocation_waits_on_nothing_and_an_approval_that_was_waiting_does_not_undo_it(shop):
    state = shop.folder / ".secondchair"
    with FileLock(state / "warehouse.lock") as held, FileLock(state / "permit.lock") as stuck:
        approving = subprocess.Popen(
            [sys.executable, "-c", APPROVE],
            cwd=shop.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert approving.stdout.readline() == "waiting\n"
        assert "Revoked approve, deny" in shop.run("revoke", timeout=60).stdout and not shop.project.permit().slices
        held.release(), stuck.release()
        assert "approve was revoked by" in approving.communicate()[0] and not shop.project.permit().slices


APPROVE = """
from secondchair import Project
from secondchair.warehouse import connection
lock = connection.FileLock
connection.FileLock = lambda *given, **options: print("waiting", flush=True) or lock(*given, **options)
Project.load().approve(by="Ops lead")
"""


def test_it_works_in_a_forked_child_and_in_its_parent_afterwards(shop):
    rows = [ticket() for _ in range(3)]
    program = f"""
print(live.decide({rows[0]}).route.code, flush=True)
if not (child := os.fork()):
    print(live.decide({rows[1]}).route.code, live.decide({rows[0]}).route.code, flush=True)
    live.close()
    sys.exit()
os.waitpid(child, 0)
print(live.decide({rows[2]}).route.code, bool(live.health()))
live.close()
"""
    with in_process(shop, program, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        said, errors = process.communicate(timeout=120)
    assert said.split() == ["execute", "execute", "already_routed", "execute", "True"] and "Traceback" not in errors


def test_an_edited_team_is_an_error_that_claims_nothing_and_it_recovers_as_it_does_from_lost_workers(desk):
    shop, row = open_shop(desk), ticket()
    others = set(psutil.Process().children())
    with Live.load(shop.config) as live:
        shop.edit("calm", "cross", "shop.py")
        assert [live.decide(row).route.code for _ in range(2)] == ["error"] * 2
        assert not live.health() and "shop.py" in live.health().reason
        shop.edit("cross", "calm", "shop.py")
        assert live.health() and live.decide(row).route.code == "execute"

        workers = [
            child for child in set(psutil.Process().children()) - others if "popen_loky" in " ".join(child.cmdline())
        ]
        assert len(workers) == 2
        for worker in workers:
            worker.kill()
        psutil.wait_procs(workers, 30)
        assert live.decide(ticket()).route.code == "execute" and len(paid(shop)) == 2


def test_the_daily_limits_stop_a_runaway_and_start_again_the_next_day(desk, store_setting):
    shop = open_shop(desk, store_setting, daily_executions=5, daily_amount=150)
    with Live.load(shop.config) as live, ThreadPoolExecutor(8) as callers:
        assert [live.decide(ticket(amount=100)).route.code for _ in range(2)] == ["execute", "daily_limit"]
        codes = [found.route.code for found in callers.map(live.decide, [ticket(amount=10) for _ in range(16)])]
        assert (codes.count("execute"), codes.count("daily_limit"), shop.project.unfinished()) == (4, 12, [])
        with time_machine.travel(now() + timedelta(days=1)):
            assert live.decide(ticket(Text="say:deny")).route.code == live.decide(ticket()).route.code == "execute"
    assert shop.project.approve(by="Ops lead", share=0.5).slices[0].daily.executions == 5


def test_while_the_store_cannot_be_reached_people_decide(desk, postgres, monkeypatch):
    monkeypatch.setenv("STORE", postgres.new_database().replace("tests@", "tests:a-long-password@"))
    shop, row = open_shop(desk, '[rollout]\nstore_url_env = "STORE"'), ticket()
    with Live.load(shop.config) as live:
        postgres.stop()
        try:
            route, health, listed = live.decide(row).route, live.health(), shop.run("unfinished")
        finally:
            postgres.start()
        assert (route.code, health.ok, listed.returncode) == ("not_logged", False, 1)
        assert "STORE" in listed.stderr and "a-long-password" not in route.reason + health.reason + listed.stderr
        time.sleep(CHECK_SECONDS)
        assert live.decide(row).route.execute


def test_moving_to_postgres_keeps_the_claims_and_what_was_live(desk, postgres, monkeypatch):
    shop, row = open_shop(desk), ticket()
    with Live.load(shop.config) as live:
        live.decide(row)
    monkeypatch.setenv("STORE", postgres.new_database())
    shop.edit("[replay]", '[rollout]\nstore_url_env = "STORE"\n[replay]').project.approve(by="Ops lead", share=0.95)
    with Live.load(shop.config) as live:
        assert (live.decide(row).route.code, live.decide(ticket()).route.code) == ("already_routed", "execute")
    shop.project.import_tickets()
    assert shop.sql("SELECT count() FROM routes WHERE executed") == [(2,)]


def test_forget_reaches_the_store_and_the_ticket_stays_claimed(shop):
    row = ticket({"note": "PRIVATE"})
    with Live.load(shop.config) as live:
        live.decide(row)
        store = store_of(shop.project.config.paths)
        assert "PRIVATE" in json.dumps([page.entries for page in store.read_log({})])
        shop.project.forget(row["Id"])
        assert "PRIVATE" not in json.dumps([page.entries for page in store.read_log({})])
        assert live.decide(row).route.code == "already_routed"


def test_a_setting_that_is_named_key_is_no_secret(desk, monkeypatch):
    monkeypatch.setenv("PARTITION_KEY", "customer")
    monkeypatch.setenv("SIGNING_KEY", "hT7x9Qm2LpZ04vKd")
    with Live.load(open_shop(desk).config) as live:
        assert live.decide(ticket({"note": "For the customer_id"})).route.code == "execute"
        assert live.decide(ticket({"note": "hT7x9Qm2LpZ04vKd"})).route.code == "bad_input"


def test_an_action_with_no_function_is_found_before_the_backtest_and_adding_one_voids_nothing(desk):
    code = """
    def pay(order: str) -> str:
        open("paid.txt", "w").close()
        return "Paid."

    async def build(ticket):
        await FunctionTool(pay, "Pays").run_json({"order": "A"}, CancellationToken()) if "pay" in ticket else None
        return re.findall(r"say:(\\w+)", ticket)[-1]
    """
    prelude = "import re\nfrom autogen_core import CancellationToken\nfrom autogen_core.tools import FunctionTool\n"
    own(desk, prelude + textwrap.dedent(code), '[tools.pay]\nmode = "action"')
    desk.export(calling("pay", 1, APPROVALS, lambda row: {"order": "A"}) + DENIALS).project.import_tickets()
    heard = []
    preflight(desk.project.config, desk.project.warehouse, None, SimpleNamespace(note=heard.append))
    assert "tools.pay has no function" in heard[0] and "makes no new version" in heard[0]
    desk.seed()
    version = seed_probe(desk).approve(by="Ops lead", share=0.95).version
    row = {"Id": "L-1", "Text": "Please pay say:approve"}
    with Live.load(desk.config) as live:
        assert "give tools.pay a function" in live.decide(row).route.reason
    desk.edit('mode = "action"', 'mode = "action"\nfunction = "team:pay"')
    assert (desk.project.readiness().version, desk.project.version()) == (version, version)
    with Live.load(desk.config) as live:
        assert live.decide(row).route.execute and (desk.folder / "paid.txt").exists()


def test_a_services_actions_usage_and_model_are_recorded_and_checked(desk, prefect):
    def service(request):
        calls = [
            {"tool": tool, "arguments": json.loads(given)}
            for tool, given in re.findall(r"call:(\w+)(\{\S*)", request.body["text"])
        ]
        model = "other" if "swapped" in request.body["text"] else "ours-1"
        usage = {"input_tokens": 7, "output_tokens": 3}
        return {"decision": request.body["text"].rpartition(":")[2], "actions": calls, "usage": usage, "model": model}

    (desk.folder / "shop.py").write_text(TEAM)
    with StandIn(service) as server:
        team = f'[teams.service]\nkind = "http"\nurl = "{server.url}"\ndry_run = true\nrevision = "1"\n'
        columns = 'fields = ["Order", "Amount"]\namount = "Amount"\nopened_at = "Solved"'
        desk.configure(columns, SETTINGS, team).export(history(200)).project.backtest()
        assert {(row["prompt_tokens"], row["model"]) for row in desk.outcomes().values()} == {(7, "ours-1")}
        assert {"id": "T-0", "opened_at": "2026-01-01T00:00:00Z"}.items() <= next(
            r.body for r in server.requests if r.body["id"] == "T-0"
        ).items()
        seed_probe(desk).approve(by="Ops lead", share=0.95, max_amount=200)
        with Live.load(desk.config) as live:
            tickets = [
                ticket({"amount": 9999}),
                ticket(marks="swapped"),
                ticket(marks="call:erase{}"),
                good := ticket(),
            ]
            assert [live.decide(row).route.code for row in tickets] == ["amount", "other_model", "unknown", "execute"]
    assert paid(desk) == [good["Id"]]


def test_a_route_that_cannot_be_logged_goes_to_a_person_and_is_not_taken_for_executed(desk):
    shop, row = open_shop(desk), ticket()
    (shop.folder / ".secondchair/routes").touch()
    with Live.load(shop.config) as live:
        assert live.decide(row).route.code == "not_logged" and live.decide(row).claim.state == "stopped"
    assert paid(shop, "begun") == []


def test_a_ticket_that_people_refused_and_moved_is_a_miss_in_the_slice_where_it_was_routed(desk):
    desk.configure('segment = "Queue"\nopened_at = "Solved"')
    ready(desk, [row | {"Queue": "billing"} for row in GOOD] + rows(5, start=9000, Queue="fraud"))
    desk.sql("UPDATE replays SET model = 'stand-in-2026'")
    desk.project.approve(by="Ops lead", decisions=["approve"], segments=["billing"])
    week = rows(30, "deny", "approve", start=30000, day=91, days=7, Queue="billing")
    with Live.load(desk.config) as live:
        left = [row for row in week if live.decide(row).route.code == "audit"]
    desk.export([row | {"Queue": "fraud"} for row in left], "exports/week.csv").project.import_tickets()
    assert desk.project.readiness().part("approve", "billing")[0].counts.disagree == len(left) > 20
    assert "Drift alarm" in audited(desk).revoked[0][1]


def test_a_config_team_is_not_shown_an_actions_idempotency_key(desk, model):
    (desk.folder / "shop.py").write_text(TEAM)
    acting(desk, refund='function = "shop:refund"')
    model.script = lambda r: (
        as_marked(r) if r.tool_results else Reply(tool_calls=[("refund", {"order": "A", "amount": 1})])
    )
    (found,) = replay(desk, "say:approve")
    assert "idempotency" not in json.dumps(model.requests[0].body) and found.actions[0]["arguments"]["order"] == "A"
    assert paid(desk, "begun") == []
