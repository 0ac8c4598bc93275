"""The manual's examples are run, and its reference is held to the code."""

import re
import shlex
import subprocess
import tomllib

import pytest
from typer.main import get_command

from secondchair.cli.app import app
from secondchair.config import load_config
from secondchair.config.section import Section
from secondchair.demo.generator import generate
from support.desk import COMMAND
from support.needs import ROOT
from support.processes import answers, free_port, running, until
from support.standin import Reply, answer

MODELS = """
from autogen_ext.models.openai import OpenAIChatCompletionClient
client = OpenAIChatCompletionClient(model="gpt-4o", base_url="{url}", api_key="none")
"""
SHOP = """
def get_order(order_id: str) -> str:
    return "refunded"
def issue_refund(order_id: str) -> str:
    return str(open("paid", "w"))
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def lines(text):
    """Without their padding, which depends on the terminal."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


@pytest.mark.slow
def test_the_tutorial_leads_from_an_export_to_the_verdict_that_it_shows(desk, prefect, monkeypatch):
    page = "docs/tutorial.md"
    monkeypatch.setenv("COLUMNS", "120")
    desk.config.unlink()
    desk.export([ticket.row for ticket in generate()], "tickets.csv")
    *commands, dashboard = [shlex.split(line)[1:] for line in lines("".join(blocks(page, "sh")))]

    printed = {}
    for command in commands:
        done = desk.run(*command)
        assert done.returncode == 0, done.stderr
        printed[command[0]] = lines(done.stdout)

    assert tomllib.loads(desk.config.read_text("utf-8")) == tomllib.loads(blocks(page, "toml")[0])
    guesses, tried, verdicts = map(lines, blocks(page, "text"))
    for name, shown in {"init": guesses, "try": tried, "backtest": verdicts, "readiness": verdicts}.items():
        assert [line for line in shown if line not in printed[name]] == [], name
    ready = {s.name for s in desk.project.readiness().slices if s.verdict == "GO"}
    assert ready == {"billing / Refunded", "delivery / Refunded", "returns / Refunded"}

    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([*COMMAND, *dashboard, "--port", str(port)], cwd=desk.folder, stdout=subprocess.DEVNULL) as server:
        until(lambda: server.poll() is not None or answers(url))
        assert server.poll() is None


@pytest.mark.slow
def test_an_existing_team_reaches_a_first_backtest_in_fifteen_lines_of_config(desk, model, prefect):
    def script(request):
        if len(request.tool_results) < 2:
            return Reply(tool_calls=[(("get_order", "issue_refund")[len(request.tool_results)], {"order_id": "A"})])
        return answer("approve" if "lost" in request.tool_results[0] else "deny")

    model.script, config = script, blocks("docs/own-team.md", "toml")[0]
    assert len(config.splitlines()) <= 15
    (desk.folder / "support").mkdir()
    files = {
        "secondchair.toml": config,
        "support/__init__.py": "",
        "support/team.py": blocks("docs/own-team.md", "python")[0],
        "support/models.py": MODELS.format(url=model.url),
        "support/shop.py": SHOP,
        "tickets.csv": "Ticket ID,Description,Order ID,Outcome,Created\n"
        "1,Lost,A,approve,2026-03-01\n2,Late,A,deny,2026-01-01",
        "orders.csv": "order_id,status,updated_at\nA,lost,2026-02-20\nA,refunded,2026-03-02",
    }
    for name, text in files.items():
        (desk.folder / name).write_text(text)
    for line in blocks("docs/own-team.md", "sh")[0].splitlines():
        assert desk.run(*shlex.split(line)[1:]).returncode == 0
    assert desk.project.readiness().agree == 2 and not (desk.folder / "paid").exists()


def test_the_example_in_the_config_reference_loads(desk):
    desk.config.write_text(blocks("docs/config.md", "toml")[0], "utf-8")
    assert load_config(desk.config).team_name(None) == "panel"


def test_the_reference_names_every_config_key():
    def family(kind):
        return [kind, *(member for child in kind.__subclasses__() for member in family(child))]

    words = set(re.findall(r"[`\[.](\w+)(?=[`\].])", (ROOT / "docs/config.md").read_text("utf-8")))
    assert {key for kind in family(Section) for key in kind.model_fields} - words == set()


def test_the_reference_names_every_command_and_option():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in get_command(app).commands.items():
        row = next(line for line in page.splitlines() if line.startswith(f"| `{name}"))
        options = [p.opts for p in command.params if p.param_type_name == "option" and p.name not in ("config", "team")]
        assert [spellings for spellings in options if not any(s.removeprefix("--") in row for s in spellings)] == []


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
