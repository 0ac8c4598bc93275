"""Small projects of generated tickets."""

import csv
import json
import re
import subprocess
import sys
from datetime import datetime, timedelta

import duckdb

from secondchair import Project
from secondchair.backtest.preflight import preflight
from secondchair.backtest.progress import Progress
from secondchair.records import Failure, Proposal, Reason, Replay, ToolCall, ToolStatus, Turn, TurnKind
from secondchair.warehouse import replays, runs

TICKETS = """
[tickets]
files = ["exports/*.csv"]
id = "Id"
text = ["Text"]
decision = "Outcome"
decided_at = "Solved"
"""
PANEL = """
[models.default]
model = "stand-in"
base_url = "{url}"

[teams.panel]
kind = "round_robin"
agents = [{{ name = "judge", instructions = "Apply the policy." }}]
"""
COMMAND = [sys.executable, "-P", "-m", "secondchair"]


def rows(number, human="approve", say=None, *, start=0, day=0, days=90, **more):
    """Tickets that people decided as `human`, on which the stand-in will answer `say`."""
    first = datetime(2026, 1, 1) + timedelta(days=day)
    return [
        {
            "Id": f"T-{start + i}",
            "Text": f"Ticket {start + i} say:{say or human}",
            "Outcome": human,
            "Solved": (first + timedelta(days=days * i / number)).isoformat(timespec="seconds"),
            **more,
        }
        for i in range(number)
    ]


def mixed(number):
    return (
        rows(number * 8 // 10)
        + rows(number // 10, "deny", "approve", start=10**6)
        + rows(number // 10, say="UNKNOWN", start=10**7)
    )


class Desk:
    def __init__(self, folder, url="http://127.0.0.1:9/v1"):
        self.folder, self.url = folder, url
        self.config = folder / "secondchair.toml"
        (folder / "exports").mkdir(parents=True, exist_ok=True)
        self.configure()

    def configure(self, tickets="", rest="", team=PANEL):
        self.config.write_text(f"{TICKETS}{tickets}\n{team.format(url=self.url)}\n{rest}", "utf-8")
        return self

    def edit(self, old, new, file="secondchair.toml"):
        text = (self.folder / file).read_text("utf-8")
        assert old in text
        (self.folder / file).write_text(text.replace(old, new), "utf-8")
        return self

    def export(self, table, name="exports/tickets.csv"):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(table[0]))
            writer.writeheader()
            writer.writerows(table)
        return self

    @property
    def project(self):
        return Project.load(self.config)

    def run(self, *arguments, **options):
        """The command, as a process of its own."""
        return subprocess.run([*COMMAND, *arguments], cwd=self.folder, capture_output=True, text=True, **options)

    def outcomes(self, team=None):
        target = self.folder / "outcomes.jsonl"
        self.project.export(target, team, transcripts=True)
        return {row["ticket_id"]: row for row in map(json.loads, target.read_text("utf-8").split("\n")[:-1])}

    def essentials(self):
        """What two runs of the same tickets must have in common."""
        kept = ("agent_decision", "outcome", "reason", "transcript", "prompt_tokens", "paid", "version")
        return {name: [row[column] for column in kept] for name, row in self.outcomes().items()}

    def sql(self, query):
        with duckdb.connect(self.folder / ".secondchair" / "warehouse.duckdb") as db:
            return db.execute(query).fetchall()

    def seed(self, choose=lambda planned: planned, team=None):
        """Stores what the stand-in would answer, with no worker: for tests of counting, not of replaying."""
        (project := self.project).import_tickets()
        version = preflight(project.config, project.warehouse, team, Progress())
        with project.warehouse.transaction() as db:
            plan = choose(list(replays.wanted(db, version, None)))
            tickets = replays.tickets(db, [wanted.key for wanted in plan])
            run = runs.start(db, version, len(plan), None)
            if plan:
                done = [replays.Finished(w, tickets[w.key].id, _marked(tickets[w.key])) for w in plan]
                replays.store(db, version, run, done)
        return self.project.readiness(team)


def _marked(ticket):
    said = re.findall(r"say:(\w+)", ticket.text)[-1]
    special = {"UNKNOWN": Reason.ABSTAINED, "CRASH": Failure.CRASH, "BLOCKED": Reason.BLOCKED_EFFECT}
    confidence = 0.6 if "unsure" in ticket.text else 0.9
    details = json.loads(found[1]) if (found := re.search(r"answer:(\{\S*)", ticket.text)) else {}
    decided = Proposal(decision=said, confidence=confidence, details=details)
    proposal = Proposal(reason=special[said]) if said in special else decided
    tools = [
        ToolCall(
            speaker="judge", tool=name, mode="action", arguments=json.loads(given or "{}"), status=ToolStatus.NOT_RUN
        )
        for name, given in re.findall(r"call:(\w+)(\{\S*)?", ticket.text)
    ]
    return Replay(
        proposal=proposal, transcript=[Turn("judge", TurnKind.MESSAGE, f"I read: {ticket.text}")], tools=tools
    )
