"""Costs, budgets and the cache. The stand-in reports 100 tokens in and 10 out for every call."""

import pytest

from secondchair import ConfigError
from secondchair.prices import price_of
from support.desk import rows
from support.standin import Refusal, Reply, answer, as_marked

pytestmark = pytest.mark.usefixtures("prefect")
A_CALL = 0.0011


def priced(desk):
    return desk.edit("[teams", "price = { input = 10, output = 10 }\n[teams")


def three_agents(desk):
    others = '{ name = "first", instructions = "One." }, { name = "second", instructions = "Two." }, '
    return desk.edit("agents = [", f"agents = [{others}")


@pytest.mark.slow
def test_a_budget_is_a_hard_cap_across_workers_and_stops_resumably(desk, model):
    three_agents(priced(desk)).export(rows(100))
    done = desk.run("backtest", "--budget", "0.15", "--workers", "2")
    assert done.returncode == 0 and "Expect about 300 model calls" in done.stderr and "budget is spent" in done.stderr
    assert 0.1 < len(model.requests) * A_CALL <= 0.15
    assert all(request.body["max_tokens"] <= 4096 for request in model.requests)
    assert desk.project.backtest().tickets == 100
    assert desk.sql("SELECT sum(paid) FROM outcomes") == [(pytest.approx(300 * A_CALL),)]


def test_with_no_known_price_it_says_so_and_takes_a_token_cap(desk, model):
    project = desk.export(rows(100)).project
    with pytest.raises(ConfigError, match=r'No price is known for "stand-in".*--budget-tokens'):
        project.backtest(budget=5)
    assert 0 < project.backtest(budget_tokens=5000).tickets == len(model.requests) <= 5000 / 110
    assert price_of("gpt-4o-mini", []).input > 0


def test_a_reply_that_the_budget_cut_short_is_not_held_against_the_team(desk, model):
    model.script = lambda request: Reply('{"deci', "length")
    assert desk.export(rows(3)).project.backtest(budget_tokens=2000).pending == 3


def test_editing_the_last_of_three_agents_pays_for_only_that_agent_and_another_model_shares_nothing(desk, model):
    three_agents(priced(desk)).export(rows(10)).project.backtest()
    desk.edit("Apply the policy.", "Apply the rules.").project.backtest()
    assert len(model.requests) == 30 + 10
    assert desk.sql("SELECT DISTINCT round(cost / paid) FROM outcomes ORDER BY 1") == [(1,), (3,)]
    desk.edit('model = "stand-in"', 'model = "other"').project.backtest()
    assert len(model.requests) == 40 + 30


@pytest.mark.slow
def test_two_tool_choices_share_no_answer(desk, model):
    code = f"""
from autogen_core.models import UserMessage
from autogen_ext.models.openai import OpenAIChatCompletionClient
client = OpenAIChatCompletionClient(model="gpt-4o", base_url="{model.url}", api_key="none")

async def decide(ticket):
    for choice in ("auto", "none"):
        asked = [UserMessage(content=ticket, source="user")]
        said = await client.create(asked, tools=[{{"name": "t"}}], tool_choice=choice)
    return said.content
"""
    (desk.folder / "team.py").write_text(code)
    desk.configure(team='[teams.ours]\nkind = "python"\nfactory = "team:decide"').export(rows(1)).project.backtest()
    desk.edit('"none"):', '"required"):', "team.py").project.backtest()
    assert [request.body["tool_choice"] for request in model.requests] == ["auto", "none", "required"]


@pytest.mark.slow
def test_errors_are_run_again_only_when_asked_and_the_earlier_attempt_is_kept(desk, model):
    model.script = lambda request: (
        Refusal(400) if "Apply" in request.text and "Ticket 1 " in request.text else answer("approve")
    )
    project = three_agents(desk).export(rows(3)).project
    assert project.backtest().error == 1
    model.script = as_marked
    assert (project.backtest().error, len(model.requests)) == (1, 9)
    assert (project.backtest(retry_errors=True).agree, len(model.requests)) == (3, 10)
    assert desk.sql("SELECT repeat, failed FROM replays WHERE ticket_id = 'T-1' ORDER BY 1") == [(-1, True), (0, False)]
