"""Projects of generated tickets."""

import csv
import json
import random
import shutil
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from harness import HERE, secondchair

from secondchair import Project
from secondchair.agents.adapters.registry import team_spec
from secondchair.config import load_config
from secondchair.config.decisions import Decisions
from secondchair.versions.prompts import system_message
from secondchair.warehouse import practice, replays

SENTENCE = "parcel late broken refund order card charged twice wrong size gift missing courier box please thanks week"
DOUBTS = {"perhaps": 0.02, "unclear": 0.05, "disputed": 0.1, "lawyer": 0.3}
"""How much likelier each word makes a miss."""
CONFIG = """
default_team = "panel"

[tickets]
files = ["tickets*.csv"]
id = "Id"
text = ["Text"]
decision = "Outcome"
decided_at = "Solved"
amount = "Amount"
{segment}

[decisions]
{decisions}

[models.default]
model = "stand-in"
base_url = "{url}"

[teams.panel]
kind = "round_robin"
agents = [{agents}]

[teams.code]
kind = "python"
factory = "team:build"

[replay]
concurrency = {concurrency}
{rate}
"""
THREAD = """
[tickets.thread]
messages = "comments"
at = "created_at"
role = "author.role"
customer = ["end-user"]
"""
REFUND_TEAM = """
[teams.agent]
kind = "python"
factory = "with_{framework}:agent"

[tools]
get_order = {{ mode = "read" }}
issue_refund = {{ mode = "action" }}
"""
SHOP = '''
MODEL, POLICY = "stand-in", "Look up the order, refund it if it was lost, and end with your decision."

def get_order(order_id: str) -> dict:
    """Looks up an order's status and total."""
    return {"order_id": order_id, "status": "lost", "total": 20}

def issue_refund(order_id: str, amount: float) -> str:
    """Pays a refund."""
    return "Paid."
'''


@dataclass(frozen=True)
class Shape:
    tickets: int
    agreement: float = 0.97
    slow: float = 0.0
    """The share of tickets whose calls take five times as long."""
    agents: int = 3
    concurrency: int = 32
    segments: int = 1
    decisions: int = 2
    requests_per_second: int | None = None
    scope: bool = False
    """With as many tickets again for practice, as `init` sets it up, and misses that their wording gives away."""

    @property
    def rows(self):
        return self.tickets * (1 + self.scope)

    @property
    def decision_names(self):
        return ["approve", "deny", *(f"route_{number}" for number in range(2, self.decisions))]


@contextmanager
def project(shape, url="http://127.0.0.1:9/v1"):
    """Its teams are the same agents twice: `panel` from the config, and `code` from team.py."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tickets(folder / "tickets.csv", shape, range(shape.rows))
        text = CONFIG.format(
            url=url,
            segment='segment = "Queue"' * (shape.segments > 1),
            decisions="\n".join(f"{name} = {{}}" for name in shape.decision_names),
            agents=", ".join(f'{{ name = "a{i}", instructions = "Apply the policy." }}' for i in range(shape.agents)),
            concurrency=shape.concurrency,
            rate=f"requests_per_second = {shape.requests_per_second}" * bool(shape.requests_per_second),
        )
        (folder / "secondchair.toml").write_text(text + "[practice]\nshare = 0.5\n" * shape.scope)
        config = load_config(folder / "secondchair.toml")
        team, spec = config.teams["panel"], team_spec(config, "panel", Decisions(config.decisions))
        prompts = {agent.name: system_message(agent, team, spec) for agent in team.agents}
        (folder / "team.json").write_text(json.dumps({"url": url, "prompts": prompts}))
        shutil.copy(HERE / "team.py", folder)
        yield folder


@contextmanager
def refund_project(shape, framework):
    """Its team `agent` is the refund agent of examples/, with a shop that touches no file."""
    with project(shape) as folder:
        shutil.copy(HERE.parent / f"examples/refund-agent/with_{framework}.py", folder)
        (folder / "shop.py").write_text(SHOP)
        with (folder / "secondchair.toml").open("a") as config:
            config.write(REFUND_TEAM.format(framework=framework))
        yield folder


@contextmanager
def thread_project(shape, messages):
    """The customer writes first, and then twice for each message from staff."""
    rng, words = random.Random(1), SENTENCE.split()
    with project(Shape(1)) as folder:
        edit(folder, '"tickets*.csv"', '"threads.jsonl"')
        edit(folder, "[decisions]", f"{THREAD}\n[decisions]")
        with (folder / "threads.jsonl").open("w") as file:
            for number in range(shape.tickets):
                opened = datetime(2026, 1, 1) + timedelta(minutes=4 * number)
                comments = [
                    {
                        "body": " ".join(rng.choices(words, k=20)),
                        "created_at": f"{(opened + timedelta(minutes=7 * i)).isoformat()}Z",
                        "author": {"role": "agent" if i % 3 == 2 else "end-user"},
                    }
                    for i in range(messages)
                ]
                row = {
                    "Id": number,
                    "Text": f"Order {number}",
                    "Outcome": rng.choice(shape.decision_names),
                    "Amount": 5,
                }
                print(json.dumps(row | {"Solved": comments[-1]["created_at"], "comments": comments}), file=file)
        yield folder


def write_tickets(path, shape, numbers):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Id", "Text", "Outcome", "Solved", "Amount", "Queue"])
        writer.writerows(ticket_rows(shape, numbers))


def ticket_rows(shape, numbers):
    """The first `shape.rows` of them span 300 days."""
    rng, start, words, names = random.Random(numbers.stop), datetime(2026, 1, 1), SENTENCE.split(), shape.decision_names
    for number in numbers:
        human, other = rng.sample(names, 2)
        doubts = rng.sample(list(DOUBTS), int(rng.random() ** 3 * 4)) if shape.scope else []
        agreement = 0.997 - sum(map(DOUBTS.get, doubts)) if shape.scope else shape.agreement
        said = human if rng.random() < agreement else other
        text = " ".join([*doubts, *rng.choices(words, k=30), f"say:{said}"]) + " slow:5" * (rng.random() < shape.slow)
        solved = start + timedelta(seconds=int(number * 300 * 86400 / shape.rows))
        yield f"T-{number}", text, human, solved, f"{rng.uniform(1, 900):.2f}", f"q{number % shape.segments}"


def fill(folder):
    """Replays one ticket, and gives every pending one its trace, with their own text, answer and cache keys.

    Each version gets another tenth of the tickets right whatever they say, so that two differ.
    """
    version = secondchair(folder, "backtest --limit 1 --json").json["version"]
    with Project.load(folder).warehouse.transaction() as db:
        db.execute(
            rf"""
            CREATE TEMP TABLE copied AS
            SELECT r.* REPLACE (
                t.ticket_key AS ticket_key, t.ticket_id AS ticket_id,
                if(hash(t.ticket_id, version) % 10 = 0, t.human_decision, regexp_extract(t.text, 'say:(\w+)', 1))
                    AS agent_decision,
                replace(calls, own.text, t.text) AS calls,
                regexp_replace(answers, '"[0-9a-f]{{32}}"', '"' || md5(t.ticket_id || version) || '"') AS answers
            )
            FROM (FROM replays WHERE version = $1 LIMIT 1) r JOIN tickets own USING (ticket_key)
            CROSS JOIN (FROM eligible ANTI JOIN practice USING (ticket_id) UNION ALL FROM {practice.SAMPLE}) t
            WHERE t.ticket_key NOT IN (SELECT ticket_key FROM replays WHERE version = $1) ORDER BY t.draw
            """,
            [version],
        )
        replays.insert(db, "copied")
    return version


def edit(folder, old, new):
    config = folder / "secondchair.toml"
    config.write_text(config.read_text().replace(old, new))
