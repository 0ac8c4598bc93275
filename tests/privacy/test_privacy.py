import json
import subprocess
import sys
import urllib.request

import pytest

from secondchair import Live
from secondchair.privacy.pii import mask
from secondchair.privacy.secrets import Redactor
from support.desk import rows
from support.standin import Refusal, Reply, answer

KEY = "sk-test-0123456789abcdef"
SHOP = """
import os
def look_up() -> str:
    raise ValueError("https://me:url-password@shop.invalid said no to " + os.environ["SHOP_TOKEN"])
"""


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to first.last+x@mail.example.co.uk.", "Write to [email]."),
        ("Card 4111 1111 1111 1111 or 5555555555554444", "Card [card] or [card]"),
        ("Ring +44 20 7946 0958, (202) 555-0143 or 030 12345678.", "Ring [phone], [phone] or [phone]."),
        *(
            (text, text)
            for text in ["Order 4111111111111112, O-500123", "On 2026-03-01 10:30 or 01.03.2026, $1,234.50"]
        ),
    ],
)
def test_masking_takes_contact_details_and_leaves_ids_dates_and_amounts(text, masked):
    assert mask(text) == masked


def test_masked_text_is_all_that_leaves_for_the_model(desk, model, prefect):
    desk.configure('fields = ["Phone"]', "[replay]\nmask = true")
    desk.export([rows(1, Phone="+1 202 555 0143")[0] | {"Text": "I am a@example.com"}]).project.backtest()
    assert model.requests[0].body["messages"][1]["content"] == "I am [email]\n\nPhone: [phone]"


@pytest.mark.parametrize("secret", ['pass"word\\1', "pass\nword-1", "10000000"])
def test_a_key_is_masked_however_json_spells_it_and_the_json_stays_whole(monkeypatch, secret):
    monkeypatch.setenv("SHOP_PASSWORD", secret)
    said = {"text": f"It is {secret}.", "reply": json.dumps({"key": secret}), "seconds": 0.010000000000000002}
    stored = Redactor().within([said])
    assert stored == [said | {"text": "It is [redacted].", "reply": '{"key": "[redacted]"}'}]


def everything_stored(desk):
    tables = [name for (name,) in desk.sql("SELECT table_name FROM duckdb_tables()")]
    files = b"".join(path.read_bytes() for path in (desk.folder / ".secondchair").rglob("*") if path.is_file())
    return repr([desk.sql(f"FROM {table}") for table in tables]) + files.decode(errors="replace")


@pytest.mark.slow
def test_a_key_in_the_environment_a_url_or_an_exception_is_kept_nowhere(desk, model, prefect, monkeypatch):
    def script(request):
        if "Ticket 0" in request.text:
            return Refusal(400, f"Bad request with {KEY}")
        return answer("approve", rationale=KEY) if request.tool_results else Reply(tool_calls=[("look_up", {})])

    monkeypatch.setenv("MINE", KEY)
    monkeypatch.setenv("SHOP_TOKEN", "shop-secret-value")
    model.script = script
    (desk.folder / "shop.py").write_text(SHOP)
    desk.configure(rest='[tools.look_up]\nmode = "read"\nfunction = "shop:look_up"').export(rows(2))
    done = (
        desk.edit("[teams", 'api_key_env = "MINE"\n[teams')
        .edit('policy."', 'policy.", tools = ["look_up"]')
        .run("backtest")
    )
    asked = [
        urllib.request.Request(f"{prefect}/{what}/filter", b"{}", {"Content-Type": "application/json"})
        for what in ("flow_runs", "task_runs", "artifacts", "logs")
    ]
    seen = [
        everything_stored(desk),
        json.dumps(desk.outcomes()),
        done.stdout,
        done.stderr,
        desk.project.report(with_tickets=True),
    ]
    seen += [urllib.request.urlopen(request).read().decode() for request in asked]
    assert "[redacted]" in seen[1] and "shop.invalid" in seen[1]
    assert [secret for secret in (KEY, "url-password", "shop-secret-value") if secret in "".join(seen)] == []


@pytest.mark.slow
def test_a_forgotten_ticket_leaves_no_byte_does_not_come_back_and_still_counts(desk, model, prefect):
    private = rows(1, "deny", "approve", start=50)[0] | {"Text": "Zebulon Quixote say:approve"}
    model.script = lambda request: answer("approve", rationale=request.body["messages"][1]["content"])
    project = desk.export([*rows(5), private]).project
    project.backtest()
    with Live.load(desk.config) as live:
        live.decide(private)
    project.results().reviewing.rule("T-50", by="Ops lead", ruling="person_right", note="About Zebulon")
    assert "Zebulon" in everything_stored(desk)
    assert "is gone" in desk.run("forget", "T-50", "T-0").stdout
    desk.export([private, *rows(6)]).project.import_tickets()
    assert (project.backtest().disagree, project.readiness().pending) == (1, 0)
    assert desk.edit("the policy", "our policy").edit('id = "Id"', "").project.backtest().tickets == 5
    assert "Zebulon" not in everything_stored(desk)


def bytes_stored(desk):
    return b"".join(path.read_bytes() for path in (desk.folder / ".secondchair").rglob("*") if path.is_file())


def test_forgetting_a_ticket_also_removes_what_its_rejected_rows_held(desk):
    table = rows(10)
    desk.export([*table, table[0] | {"Solved": "PRIVATEDATE"}, table[1] | {"Solved": "soon"}]).project.import_tickets()
    desk.project.forget("T-0")
    assert b"PRIVATEDATE" not in bytes_stored(desk)
    assert ['"soon"' in note.reason for note in desk.project.import_tickets().rejected] == [True]
    assert "PRIVATEDATE" not in str(desk.sql("FROM imports"))


def test_a_forget_that_is_killed_is_finished_by_the_next_command(desk):
    desk.export([row | {"Text": "PRIVATETEXT"} for row in rows(1)]).project.import_tickets()
    program = "import os, pathlib\nfrom secondchair import Project\n"
    program += "pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)\nProject.load().forget('T-0')"
    assert subprocess.run([sys.executable, "-c", program], cwd=desk.folder).returncode == -9
    assert (desk.folder / ".secondchair/warehouse.copy").exists()
    desk.run("readiness", check=True)
    assert b"PRIVATETEXT" not in bytes_stored(desk) and not list(desk.folder.glob(".secondchair/*.copy*"))
