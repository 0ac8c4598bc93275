"""What the benchmarks share: generated projects, and whole processes timed from outside."""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import psutil

from secondchair.blueprint.briefing import system_message
from secondchair.config import load_config
from secondchair.config.decisions import Decisions

HERE = Path(__file__).resolve().parent
COMMAND = [str(Path(sys.executable).with_name("secondchair"))]
WORDS = [
    "parcel",
    "late",
    "broken",
    "refund",
    "order",
    "card",
    "charged",
    "twice",
    "wrong",
    "size",
    "gift",
    "missing",
    "courier",
    "box",
    "please",
    "thanks",
    "week",
]
CONFIG = """
[tickets]
files = ["tickets.csv"]
id = "Id"
text = ["Text"]
decision = "Outcome"
decided_at = "Solved"
amount = "Amount"
{tickets}
[decisions]
approve = {{}}
deny = {{}}
[models.default]
model = "stand-in"
base_url = "{url}"
[teams.panel]
kind = "round_robin"
agents = [{agents}]
[replay]
concurrency = {concurrency}
{replay}
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    """The peak of the sum over the process and its children."""
    output: str


def timed(command, folder, watch_memory=False):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_info().rss for p in (top, *top.children(recursive=True))))
            time.sleep(0.1)
        code = process.wait()
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        assert code in (0, 3, 4), errors.read()
        return Run(seconds, peak / 2**20, output.read())


def secondchair(folder, *words, **options):
    return timed([*COMMAND, *words], folder, **options)


@contextmanager
def endpoint(*options):
    with subprocess.Popen(
        [sys.executable, HERE / "endpoint.py", *options], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield f"http://127.0.0.1:{server.stdout.readline().strip()}/v1"
        finally:
            server.terminate()


def counts(url):
    with urllib.request.urlopen(url) as response:
        return json.load(response)


@contextmanager
def project(tickets, url="http://127.0.0.1:9/v1", *, agreement=0.97, slow=0.0, agents=3, concurrency=32, **extra):
    rng, start = random.Random(tickets), datetime(2026, 1, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "tickets.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["Id", "Text", "Outcome", "Solved", "Amount", "Queue"])
            for number in range(tickets):
                human, other = rng.sample(["approve", "deny"], 2)
                marks = f"say:{human if rng.random() < agreement else other}" + " slow:5" * (rng.random() < slow)
                solved = start + timedelta(seconds=int(number * 300 * 86400 / tickets))
                text = f"{' '.join(rng.choices(WORDS, k=30))} {marks}"
                writer.writerow([f"T-{number}", text, human, solved, f"{rng.uniform(1, 900):.2f}", f"q{number % 5}"])
        members = ", ".join(f'{{ name = "agent{i}", instructions = "Apply the policy." }}' for i in range(agents))
        settings = {"tickets": extra.get("columns", ""), "replay": extra.get("replay", "")}
        (folder / "secondchair.toml").write_text(
            CONFIG.format(url=url, agents=members, concurrency=concurrency, **settings)
        )
        config = load_config(folder / "secondchair.toml")
        team = config.teams["panel"]
        prompts = {agent.name: system_message(agent, team, Decisions(config.decisions), {}) for agent in team.agents}
        (folder / "team.json").write_text(json.dumps({"url": url, "prompts": prompts}))
        yield folder
