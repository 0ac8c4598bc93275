"""Runs the benchmarks, on generated tickets and a stand-in model: `make bench`, or `run.py NAME ...` for some."""

import json
import re
import shutil
import subprocess
import sys
import time
import timeit

import duckdb
from bench import COMMAND, HERE, counts, endpoint, project, secondchair, timed


def peers(tickets=20_000):
    with endpoint() as url, project(tickets, url) as folder:
        ours = secondchair(folder, "backtest", "--json")
        agreed = json.loads(ours.output)["agree"]
        yield f"Secondchair: {tickets / ours.seconds:.0f} tickets/s"
        for name in ("bare_loop", "pydantic_evals"):
            theirs = timed([sys.executable, HERE / "peers.py", name, "32"], folder)
            assert int(theirs.output.split()[-1]) == agreed
            yield f"{name}: {tickets / theirs.seconds:.0f} tickets/s; Secondchair is {theirs.seconds / ours.seconds:.2f}x"
    with endpoint() as url, project(tickets // 10, url) as folder:  # by far the slowest, so it gets a tenth
        rate = tickets // 10 / timed([sys.executable, HERE / "peers.py", "inspect_ai", "32"], folder).seconds
        yield f"inspect_ai: {rate:.0f} tickets/s; Secondchair is {tickets / ours.seconds / rate:.2f}x"


def latency(tickets=5000):
    with endpoint("--latency", "0.5") as url, project(tickets, url, slow=0.01, concurrency=64) as folder:
        slow = (folder / "tickets.csv").read_text().count("slow:5")
        ideal, run, seen = (tickets + 4 * slow) * 1.5 / 64, secondchair(folder, "backtest"), counts(url)
        yield f"{ideal / run.seconds:.1%} of the ideal rate; {ideal / (seen['last'] - seen['first']):.1%} from first call to last"


def rate_limit(tickets=1200):
    for told in ("", "requests_per_second = 60"):
        with endpoint("--limit", "60") as url, project(tickets, url, concurrency=64, replay=told) as folder:
            found, seen = json.loads(secondchair(folder, "backtest", "--json").output), counts(url)
            yield (
                f"{'told' if told else 'not told'}: {seen['served'] / (seen['last'] - seen['first']) / 60:.1%} of the limit, "
                f"{seen['refused'] / (seen['served'] + seen['refused']):.1%} refused, busiest second {seen['busiest_second']}, "
                f"{tickets - found['agree'] - found['disagree']} tickets lost"
            )


def until_decided(tickets=20_000):
    for agreement in (0.99, 0.85):
        with endpoint() as url, project(tickets, url, agreement=agreement, agents=1) as folder:
            early, paid = json.loads(secondchair(folder, "backtest", "--until-decided", "--json").output), counts(url)
            full = json.loads(secondchair(folder, "backtest", "--json").output)
            verdicts = [[r["verdict"], *(s["verdict"] for s in r["slices"])] for r in (early, full)]
            yield f"a {agreement:.0%} team: {paid['served'] / tickets:.1%} of the calls; {verdicts[0]} against {verdicts[1]}"


def memory():
    peaks = []
    for tickets in (20_000, 200_000):
        with endpoint() as url, project(tickets, url, agents=1) as folder:
            peaks.append(secondchair(folder, "backtest", watch_memory=True).megabytes)
            again = secondchair(folder, "backtest")
            yield f"{tickets:,} tickets: {peaks[-1]:.0f} MB; with nothing pending {again.seconds:.2f} s"
    yield f"ratio {peaks[1] / peaks[0]:.2f}"


def importing():
    for tickets in (100_000, 1_000_000):
        with project(tickets) as folder:
            run = secondchair(folder, "import", watch_memory=True)
            yield f"{tickets:,} rows, {(folder / 'tickets.csv').stat().st_size >> 20} MB: {run.seconds:.1f} s, {run.megabytes:.0f} MB"


def reading(sizes=(100, 1_000_000)):
    for tickets in sizes:
        with endpoint() as url, project(tickets, url, columns='segment = "Queue"') as folder:
            old = fill(folder)
            config = folder / "secondchair.toml"
            config.write_text(config.read_text().replace("the policy", "our policy"))
            fill(folder)
            commands = ["--help", "readiness", "gate", "version", "import", "backtest", f"compare {old} panel"]
            commands += ["report -o r.html", "export -o out.parquet", "try -n 1"]
            best = {words: min(secondchair(folder, *words.split()).seconds for _ in range(2)) for words in commands}
            yield f"{tickets:,} outcomes: " + ", ".join(
                f"{words.split()[0]} {seconds:.2f}" for words, seconds in best.items()
            )
            yield f"{tickets:,} outcomes, pages: " + ", ".join(pages(folder))


def fill(folder):
    """Replays one ticket, and copies its trace to every other with the answer that the stand-in would give."""
    version = json.loads(secondchair(folder, "backtest", "--limit", "1", "--json").output)["version"]
    with duckdb.connect(folder / ".secondchair/warehouse.duckdb") as db:
        db.execute(
            r"""
            INSERT INTO replays
            SELECT r.* REPLACE (t.ticket_key AS ticket_key, t.ticket_id AS ticket_id, regexp_extract(text, 'say:(\w+)', 1) AS agent_decision)
            FROM replays r JOIN tickets t ON t.ticket_key <> r.ticket_key WHERE version = ?
            """,
            [version],
        )
    return version


def pages(folder):
    """From a click in the navigation until the page has run to its end, in Chromium, on a server that has started."""
    from playwright.sync_api import sync_playwright

    with (
        subprocess.Popen([*COMMAND, "dashboard"], cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as tool,
    ):
        try:
            quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
            page = tool.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
            page.goto(server.stdout.readline().split()[4] + "/tickets")
            done = '[data-test-script-state="notRunning"] h1'
            page.wait_for_selector(done, timeout=120_000)
            for name in ("Readiness", "Review", "What if", "Compare", "Team health", "Rollout", "Tickets"):
                time.sleep(1)
                before, started = page.locator("h1").inner_text(), time.perf_counter()
                page.get_by_role("link", name=name).first.click()
                page.locator('[data-test-script-state="notRunning"] h1').filter(
                    has_not_text=re.compile(f"^{re.escape(before)}$")
                ).wait_for(timeout=120_000)
                yield f"{name} {time.perf_counter() - started:.2f}"
                assert page.get_by_test_id("stException").count() == 0
        finally:
            server.terminate()


def gate():
    from secondchair import Gate, Project

    with endpoint() as url, project(1000, url, agreement=1, agents=1) as folder:
        for words in ("backtest", "probe", "approve --by Benchmark --share 0.5"):
            secondchair(folder, *words.split())
        route, version = Gate(folder / ".secondchair/permit.json").route, Project.load(folder).version()
        seconds = timeit.timeit(lambda: route(ticket_id="L-1", decision="approve", version=version), number=10**6)
        yield f"Gate.route: {seconds:.1f} microseconds a call"


if __name__ == "__main__":
    for benchmark in (peers, latency, rate_limit, until_decided, memory, importing, reading, gate):
        for line in benchmark() if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]) else ():
            print(f"{benchmark.__name__}: {line}", flush=True)
