"""Which actions a permit lets go with each decision."""

import pytest

from secondchair import ConfigError, Gate, SecondchairError
from secondchair.warehouse import action_calls
from support.rollout import APPROVALS, DENIALS, acting, calling, ready


def granted(project, **terms):
    permit = project.approve(by="Ops lead", share=0.95, **terms)
    return {grant.decision: (grant.actions, grant.optional_actions) for grant in permit.slices}


@pytest.mark.parametrize("sample", [1000, 100])
def test_a_usual_action_is_required_and_a_rare_one_goes_to_a_person(desk, monkeypatch, sample):
    monkeypatch.setattr(action_calls, "SAMPLE", sample)
    table = calling("close", 1, calling("pay", 0.98, APPROVALS) + calling("pay", 0.02, DENIALS))
    project = ready(acting(desk, pay="", close=""), table)
    assert granted(project) == {"approve": (("close", "pay"), ()), "deny": (("close",), ())}
    gate, version = Gate(desk.folder / ".secondchair/permit.json"), project.version()

    def code(decision, *called):
        return gate.route(ticket_id="L-1", decision=decision, version=version, actions=called).code

    assert code("approve", "pay", "pay", "close") == code("deny", "close") == "execute"
    assert code("deny", "pay", "close") == code("approve", "close") == "actions"


def test_an_action_that_is_neither_waits_for_the_signer(desk):
    table = calling("note", 0.05, calling("pay", 0.6, APPROVALS)) + calling("pay", 0.02, DENIALS)
    project = ready(acting(desk, pay="", note=""), table)
    refused = desk.run("approve", "--by", "Ops lead")
    assert refused.returncode == 1 and "calls pay on 60% of tickets" in refused.stderr and project.permit() is None
    assert "Carries out pay (if called)." in desk.run("approve", "--by", "Ops lead", "--optional-action", "pay").stdout
    assert granted(project, optional_actions=["pay"]) == {"approve": ((), ("pay",)), "deny": ((), ())}
    assert granted(project, optional_actions=["pay", "note"], decisions=["approve"])["approve"] == ((), ("note", "pay"))
    with pytest.raises(ConfigError, match='no action tool "pya"'):
        granted(project, optional_actions=["pya"])
    with pytest.raises(SecondchairError, match="calls pay"):
        granted(project, optional_actions=["note"])


def test_an_action_that_stands_for_a_decision_is_allowed_however_rare(desk):
    acting(desk, pay='decision = "Approve"', rule='decision_argument = "ruling"')
    project = ready(desk, calling("pay", 0.6, APPROVALS) + DENIALS)
    assert granted(project) == {"approve": ((), ("pay", "rule")), "deny": ((), ("rule",))}
