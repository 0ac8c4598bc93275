"""Long runs that are killed, throttled or starved of disk and files."""

import random
import resource
import signal
import subprocess
import threading
import time
import zlib

import psutil
import pytest

from support.desk import COMMAND, Desk, mixed, rows
from support.processes import running, until
from support.standin import Refusal, as_marked

pytestmark = [pytest.mark.usefixtures("prefect"), pytest.mark.slow]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def stored(desk):
    project = desk.project
    return sum(run.done for run in project.overview.runs(100))


def test_killed_at_40_of_100_and_again_then_resumed_nothing_is_stored_or_sent_twice(desk, model):
    desk.configure(rest="[replay]\nconcurrency = 2").edit(
        "[teams", "price = { input = 10, output = 10 }\n[teams"
    ).export(mixed(100))
    model.script = lambda request: time.sleep(0.05) or as_marked(request)
    for reached in (40, 60):
        with running([*COMMAND, "backtest"], cwd=desk.folder, **QUIET) as command:
            until(lambda reached=reached: stored(desk) >= reached)
            command.kill()
        kept = {text for (text,) in desk.sql("SELECT text FROM replays JOIN tickets USING (ticket_key)")}
        model.requests.clear()
    assert desk.project.backtest().tickets == 100
    assert not kept & {request.body["messages"][1]["content"] for request in model.requests}
    assert desk.sql("SELECT count(), round(sum(paid), 4) FROM replays") == [(100, 0.11)]


def test_5000_tickets_killed_20_times_with_a_tenth_of_calls_failing_end_as_an_undisturbed_run(tmp_path, model):
    calm, shaken = (Desk(tmp_path / name, model.url).export(mixed(5000)) for name in ("calm", "shaken"))
    calm.project.backtest()
    failed, rng = set(), random.Random(0)

    def script(request):
        if zlib.crc32(request.text.encode()) % 10 == 0 and request.text not in failed:
            failed.add(request.text)
            return Refusal(500)
        return time.sleep(0.08) or as_marked(request)

    model.script = script
    for kill in range(20):
        with running([*COMMAND, "backtest"], cwd=shaken.folder, **QUIET) as command:
            if kill % 4:  # the others die while starting, importing or planning
                asked = len(model.requests)
                until(lambda asked=asked: len(model.requests) > asked)
            time.sleep(rng.uniform(0, 2))
            assert command.poll() is None
            children = psutil.Process(command.pid).children(recursive=True)
            for worker in children if kill % 5 == 1 else ():
                worker.kill()
            command.kill()
        until(lambda children=children: not any(c.is_running() and c.status() != "zombie" for c in children))
    assert 0 < stored(shaken) < 5000
    shaken.project.backtest()
    assert len(failed) > 400 and shaken.essentials() == calm.essentials() and stored(shaken) == 5000


def test_a_full_disk_leaves_the_warehouse_whole(desk, model):
    desk.export(rows(20)).project.backtest()
    rng = random.Random(0)
    desk.export(
        [row | {"Text": rng.randbytes(20_000).hex()} for row in rows(200, start=100)], "exports/big.csv"
    ).project.import_tickets()
    room = (desk.folder / ".secondchair/warehouse.duckdb").stat().st_size // 4

    def with_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = desk.run("backtest", preexec_fn=with_little_room)
    assert done.returncode == 1 and "disk has room" in done.stderr and "Traceback" not in done.stderr
    assert 20 <= desk.project.readiness().tickets < 220
    assert desk.project.backtest().agree == 220


@pytest.mark.parametrize("refusal", [Refusal(401), Refusal(429, "insufficient_quota")])
def test_a_bad_key_or_a_spent_quota_stops_the_run_and_leaves_tickets_pending(desk, model, refusal):
    model.script = lambda request: refusal if len(model.requests) > 30 else as_marked(request)
    done, readiness = desk.export(rows(200)).run("backtest"), desk.project.readiness()
    assert done.returncode == 1 and str(refusal.status) in done.stderr and len(model.requests) <= 30 + 16
    assert (readiness.unknown, readiness.error) == (0, 0) and readiness.pending >= 170


def test_retry_after_is_honoured_and_a_stated_limit_holds_across_workers(desk, model):
    arrivals = []

    def script(request):
        arrivals.append((time.monotonic(), request.text))
        return Refusal(429, headers={"Retry-After": 1}) if len(arrivals) == 30 else as_marked(request)

    model.script = script
    readiness = desk.configure(rest="[replay]\nrequests_per_second = 15").export(rows(45)).project.backtest(workers=2)
    times = sorted(moment for moment, _ in arrivals)
    refused, again = (moment for moment, text in arrivals if text == arrivals[29][1])
    # Only lower limits on waiting, which a slow machine cannot break, and with room for one late delivery.
    assert readiness.agree == 45 and again - refused >= 1 and times[-1] - times[0] > 2


def test_a_refusal_teaches_the_run_a_slower_pace(desk, model):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return Refusal(429) if len(arrivals) == 5 else as_marked(request)

    model.script = script
    assert desk.configure(rest="[replay]\nconcurrency = 1").export(rows(20)).project.backtest().agree == 20
    assert arrivals[-1] - arrivals[-11] > 1.5  # four were let through, so about four a second follow


def test_until_decided_reaches_the_same_verdicts_on_a_fraction_and_never_skips_a_later_import(desk, model):
    table = rows(1500) + rows(1300, "deny", start=10**4) + rows(200, "approve", "deny", start=10**5)
    done = desk.export(table).run("backtest", "--until-decided")
    early = desk.project.readiness()
    assert "That saved" in done.stderr and len(model.requests) < 1000
    assert [(s.decision, s.verdict) for s in early.slices] == [("approve", "GO"), ("deny", "NO_GO")]
    paid = len(model.requests)
    desk.export(rows(40, "deny", "approve", start=10**6, day=91, days=1), "exports/later.csv")
    assert not desk.project.backtest(until_decided=True).ready and len(model.requests) == paid + 40


def test_more_tickets_in_flight_than_the_shell_allows_open_files_cause_no_error(desk, model):
    all_in_flight = threading.Barrier(200, timeout=120)
    model.script = lambda request: (all_in_flight.wait(), as_marked(request))[1]
    desk.configure(rest="[replay]\nconcurrency = 200\nretries = 0").export(rows(200))
    limits = (128, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    desk.run("backtest", "--workers", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    assert desk.project.readiness().agree == 200
