"""Generated live traffic: written to a project's route log as production would write it, or sent to its service."""

import json
import os
import time
import urllib.request
from statistics import median

from harness import COMMAND, served
from projects import DOUBTS, ticket_rows

from secondchair import Project
from secondchair.gate.permit import FIRST_SHARE, lot
from secondchair.gate.route import AUDIT, EXECUTE, OUT_OF_SCOPE
from secondchair.gate.route_log import replay_part, route_entry
from secondchair.records import Proposal, Replay
from secondchair.records.replay import Turn, TurnKind

TOKEN, REQUESTS = "a-token-for-the-benchmark", 100
TRANSCRIPT = [Turn(f"a{number}", TurnKind.MESSAGE, "The policy covers this. " * 30) for number in range(3)]


def log_routes(folder, shape, numbers, *, with_transcripts=False):
    project = Project.load(folder)
    version, log = project.permit().version, project.config.paths.route_log
    log.mkdir(exist_ok=True)
    with (log / f"from-{numbers.start}.jsonl").open("w") as file:
        for ticket_id, text, *_, segment in ticket_rows(shape, numbers):
            route = (
                OUT_OF_SCOPE if text.startswith(tuple(DOUBTS)) else EXECUTE if lot(ticket_id) < FIRST_SHARE else AUDIT
            )
            entry = route_entry(ticket_id, version, segment, decision := text.rpartition(":")[2], route)
            if with_transcripts:
                entry |= replay_part(Replay(proposal=Proposal(decision=decision), transcript=TRANSCRIPT))
            print(json.dumps(entry | {"paid": 20.0 if route else None}), file=file)


def endpoints(folder, shape, numbers):
    """The median seconds of one request at a time."""
    os.environ["SECONDCHAIR_API_TOKEN"], version = TOKEN, Project.load(folder).version()
    tickets = [{"Id": row[0], "Text": row[1], "Amount": row[4], "Queue": row[5]} for row in ticket_rows(shape, numbers)]
    decided, routed = tickets[:REQUESTS], tickets[REQUESTS:]
    proposal = {"decision": "approve", "confidence": 0.9, "model": "stand-in"}
    bodies = {
        "/v1/decide": [{"ticket": ticket} for ticket in decided],
        "/v1/route": [{"ticket": ticket, "version": version, "proposal": proposal} for ticket in routed],
        "/v1/done": [{"ticket_id": ticket["Id"], "ok": True} for ticket in routed],
        "/healthz": [None] * REQUESTS,
        "/metrics": [None] * REQUESTS,
    }
    started = time.perf_counter()
    with served([*COMMAND, "api", "--port", "0"], folder) as url:
        yield f"api, until it serves: {time.perf_counter() - started:.2f}"
        for path, sent in bodies.items():
            yield f"{path}: {median(_seconds(url + path, body) for body in sent):.4f}"


def _seconds(url, body):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    started = time.perf_counter()
    with urllib.request.urlopen(urllib.request.Request(url, body and json.dumps(body).encode(), headers)) as answer:
        answer.read()
    return time.perf_counter() - started
