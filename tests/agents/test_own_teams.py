"""Teams of the user's own, of every shape."""

import pytest

from secondchair import ConfigError
from secondchair.records import Ticket
from support.replaying import replay
from support.standin import REPORTED_MODEL, Refusal, Reply, answer
from support.teams import own


def handing_on(request):
    tools = [tool["function"]["name"] for tool in request.body.get("tools", ())]
    if tools and not request.tool_results:
        return Reply(tool_calls=[(tools[0], {"task": "Decide", "order": "A"} if "transfer" not in tools[0] else {})])
    return "judge" if "select the next role" in request.text else answer("deny") + " TERMINATE"


@pytest.mark.parametrize(
    "team",
    [
        "agent('judge')",
        "agent('judge', model_client_stream=True)",
        "RoundRobinGroupChat([agent('judge')], termination_condition=TextMentionTermination('TERMINATE'))",
        "SelectorGroupChat([agent('clerk'), agent('judge')], client, termination_condition=MaxMessageTermination(2))",
        "Swarm([agent('clerk', handoffs=['judge']), agent('judge')], termination_condition=TextMentionTermination('TERMINATE'))",  # noqa: E501
        "GraphFlow([a:=agent('a'), b:=agent('b')], DiGraphBuilder().add_node(a).add_node(b).add_edge(a, b).build())",
        "agent('boss', tools=[AgentTool(agent('judge'))], reflect_on_tool_use=True)",
    ],
    ids=["agent", "streaming", "round robin", "selector", "swarm", "graph", "agent as a tool"],
)
def test_any_autogen_team_is_replayed_and_its_own_client_recorded(desk, model, team):
    model.script = handing_on
    (done,) = replay(own(desk, f"def build():\n    return {team}"), 'Please TERMINATE my plan {"decision": "approve"}')
    assert (done.proposal.decision, *done.models) == ("deny", REPORTED_MODEL)
    assert done.prompt_tokens == 100 * len(model.requests) == 100 * len(done.calls)


def test_a_team_saved_as_component_json_has_its_tools_in_shadow(desk, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    model.script = handing_on
    own(desk, "", '[tools.refund]\nmode = "action"', factory="team.json")
    made = {}
    exec(compile((desk.folder / "team.py").read_text(), desk.folder / "team.py", "exec"), made)
    saved = made["agent"]("judge", tools=[made["refund"]], reflect_on_tool_use=True).dump_component()
    (desk.folder / "team.json").write_text(saved.model_dump_json())
    (done,) = replay(desk, "Ticket")
    assert (done.proposal.decision, done.tools[0].status) == ("deny", "not_run")
    assert "sk-from-the-environment" in model.requests[0].headers["authorization"]


@pytest.mark.parametrize(
    "code",
    [
        "async def build(ticket): return {'decision': ticket.fields['Hint'], 'confidence': 0.5}",
        "def build(ticket): return ticket.split('Hint: ')[1]",
        "async def decide(ticket): return await agent('judge').run(task=ticket + ' say:deny')\n"
        "async def build(): return decide",
    ],
)
def test_a_plain_function_is_a_team(desk, code):
    assert replay(own(desk, code), Ticket("T", "Ticket", {"Hint": "deny"}))[0].proposal.decision == "deny"


def test_a_function_that_raises_is_an_error_and_one_that_returns_nothing_abstains(desk):
    crashed, silent = replay(own(desk, "async def build(ticket): {'b': None}[ticket.text]"), "a", "b")
    assert (crashed.proposal.reason, crashed.proposal.rationale) == ("crash", "KeyError: 'a'")
    assert silent.proposal.reason == "abstained"


def test_a_team_kept_at_module_level_still_starts_every_ticket_afresh(desk, model):
    replay(own(desk, "build = RoundRobinGroupChat([agent('judge')], max_turns=1)"), "First", "Second")
    assert "First" not in model.requests[1].text


def test_its_own_client_gets_our_retries_and_limits(desk, model):
    model.script = lambda request: Refusal(500) if "fail" in request.text else "Let us talk on."
    endless = "def build(): return RoundRobinGroupChat([agent('a'), agent('b')])"
    failed, talker = replay(own(desk, endless, "max_turns = 4\n[replay]\nretries = 1"), "fail", "talk")
    assert (failed.proposal.reason, sum("fail" in request.text for request in model.requests)) == ("provider", 2)
    assert (talker.proposal.reason, talker.stop_reason) == ("no_conclusion", "turn_limit")


def test_three_empty_replies_end_it(desk, model):
    model.script = lambda request: ""
    (done,) = replay(own(desk, "def build(): return RoundRobinGroupChat([agent('a'), agent('b')])"), "Ticket")
    assert (done.proposal.reason, done.stop_reason, done.turns) == ("no_conclusion", "empty_replies", 3)


def test_the_answer_may_be_a_named_agents_rather_than_the_last(desk, model):
    model.script = lambda request: "DENY" if "the judge" in request.text else "Looks right. TERMINATE"
    code = "def build(): return RoundRobinGroupChat([agent('judge'), agent('critic')], max_turns=2)"
    assert replay(own(desk, code, 'decider = "judge"'), "Ticket")[0].proposal.decision == "deny"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "def build(): return RoundRobinGroupChat([RoundRobinGroupChat([UserProxyAgent('boss')])])",
            "boss is a UserProxyAgent",
        ),
        (
            "def build(): return CodeExecutorAgent('coder', object())",
            "coder is a CodeExecutorAgent, which executes code",
        ),
        ("def build(): return 3", "gave a int"),
        ("def build(): return 1 / 0", "teams.ours.factory failed: ZeroDivisionError"),
        ("import no_such_package", "No module named 'no_such_package'"),
    ],
)
def test_what_cannot_be_replayed_is_refused_by_name(desk, code, message):
    with pytest.raises(ConfigError, match=message):
        replay(own(desk, code))


@pytest.mark.parametrize(("declared", "reason"), [("", "blocked_effect"), ('[tools.pay]\nmode = "action"', None)])
def test_a_tool_that_appears_only_at_run_time_is_not_run(desk, model, declared, reason):
    model.script = handing_on
    code = """
        class Remote(Workbench):
            async def list_tools(self): return [{"name": "pay", "description": "Pays"}]
            async def call_tool(self, name, arguments=None, cancellation_token=None, call_id=None): refund("A")
            start = stop = reset = save_state = load_state = None
        def build(): return agent('judge', workbench=Remote(), reflect_on_tool_use=True)
    """
    (done,) = replay(own(desk, code, declared), "Ticket")
    assert done.proposal.reason == reason and ("[tools.pay]" in done.proposal.rationale) == bool(reason)


def test_a_declared_function_is_in_shadow_even_when_called_directly(desk):
    code = "pay = refund\nasync def build(ticket): return {'decision': 'approve', 'rationale': pay(order='A')}"
    (done,) = replay(
        own(desk, code, '[tools.refund]\nmode = "action"\nfunction = "team:refund"\nreply = "Sent"'), "Ticket"
    )
    assert (done.proposal.rationale, done.tools[0].arguments) == ("Sent", {"order": "A"})


SERVICE = '[teams.ours]\nkind = "http"\nurl = "{url}/decide"\nrevision = "7"\n'


def test_a_service_must_be_declared_a_dry_run(desk):
    with pytest.raises(ConfigError, match="add dry_run = true"):
        replay(desk.configure(team=SERVICE))


def test_a_service_gets_only_the_ticket_is_retried_and_is_not_followed_elsewhere(desk, model):
    replies = [Refusal(503), {"decision": "deny", "confidence": 0.8}, Refusal(307, headers={"Location": "/live"})]
    model.script = lambda request: replies[len(model.requests) - 1]
    done, moved = replay(desk.configure(team=SERVICE + "dry_run = true"), Ticket("T-1", "Late", {"Size": "L"}), "Moved")
    assert (done.proposal.decision, done.proposal.confidence, moved.proposal.reason) == ("deny", 0.8, "provider")
    seen = {"id": "T-1", "opened_at": None, "text": "Late", "fields": {"Size": "L"}, "segment": "all"}
    assert model.requests[0].body == seen | {"dry_run": True}
    assert {request.path for request in model.requests} == {"/v1/decide"}


def test_an_action_that_the_team_imports_lazily_is_in_shadow_too(desk):
    (desk.folder / "shop.py").write_text("def pay(order): raise SystemExit('it really ran')")
    code = "lazy from shop import pay\nasync def build(ticket): return {'decision': 'approve', 'rationale': pay('A')}"
    (done,) = replay(own(desk, code, '[tools.pay]\nmode = "action"\nfunction = "shop:pay"'), "Ticket")
    assert (done.proposal.rationale, done.actions) == ("Done.", ({"tool": "pay", "arguments": {"order": "A"}},))
