"""Every argument is accounted for at approval, and held to its evidence in production."""

import re
from functools import partial

import pytest

from secondchair import Gate, SecondchairError
from secondchair.gate.permit import Permit
from support.desk import rows
from support.refunds import REFUND, refund_desk, refunds
from support.rollout import DENIALS, acting, audited, calling, compact, ready, seed_probe
from support.standin import Reply, as_marked

ACCOUNTED = {"same_as": '{ order = "Order" }', "free": '["note"]'}
CALL = {"order": "O-1", "amount": 20, "note": "Sorry", "currency": "EUR"}


def gate_of(desk, **terms):
    desk.seed()
    permit = seed_probe(desk).approve(by="Ops lead", share=0.95, **terms)
    return partial(
        Gate(desk.project.config.paths.permit).route, ticket_id="L-1", decision="approve", version=permit.version
    )


def test_approval_waits_for_the_lines_that_it_prints_and_they_cost_nothing(desk, model):
    before = refund_desk(desk, refunds(400)).seed()
    seed_probe(desk)
    refused = desk.run("approve", "--by", "Ops lead")
    assert refused.returncode == 1 and "refund.order, refund.amount, refund.note." in refused.stderr
    (under,) = re.findall(r"Under \[tools.refund\].*\n\n((?:.+\n)+)", refused.stderr)
    (appended,) = re.findall(r"\[parts.amount\]\n(?:.+\n)+", refused.stderr)
    assert under == 'same_as = { order = "Order" }\nfree = ["note"]\n' and 'column = "Paid"' in appended
    assert under in desk.run("backtest").stderr

    desk.edit('mode = "action"\n', f'mode = "action"\n{under}{appended}')
    said = desk.run("approve", "--by", "Ops lead", check=True).stdout
    assert "amount is the part amount, from 10.5 to 99.5 and never over the ticket's amount" in said
    assert 'currency is "EUR"' in said and "note is text that nothing checks" in said
    after = desk.project.readiness()
    assert (after.version, after.attempt, after.pending, model.requests) == (before.version, 1, 0, [])


def test_try_prints_the_lines_too(desk, model):
    def script(request):
        order = re.search(r"Order: (\S+)", request.text)[1]
        return as_marked(request) if request.tool_results else Reply(tool_calls=[("refund", {"order": order})])

    model.script = script
    refund_desk(desk, refunds(400), arguments='{ order = "string" }')
    assert 'same_as = { order = "Order" }' in desk.run("try").stdout


@pytest.mark.parametrize("amount", [lambda row: float(row["Sum"]), lambda row: row["Sum"]], ids=["number", "text"])
@pytest.mark.parametrize("tool", ["", 'free = ["value"]'])
def test_a_sum_is_never_free_and_a_short_price_list_does_not_make_it_fixed(desk, amount, tool):
    priced = [row | {"Sum": f"{10 + i % 3}.50"} for i, row in enumerate(rows(400))]
    table = calling("pay", 1, priced, lambda row: {"value": amount(row)}) + [row | {"Sum": "1"} for row in DENIALS]
    acting(desk, pay=tool).edit('id = "Id"', 'id = "Id"\namount = "Sum"')
    with pytest.raises(SecondchairError, match=r"arguments yet: pay.value"):
        ready(desk, table).approve(by="Ops lead")


def test_production_holds_each_call_to_the_evidence(desk):
    route = gate_of(refund_desk(desk, refunds(400), REFUND, **ACCOUNTED), max_amount=80)

    def code(*changes, amount=50):
        calls = [{"tool": "refund", "arguments": CALL | change} for change in changes]
        return route(actions=calls, amount=amount, ticket={"Order": "O-1", "Amount": amount}).code

    assert code({}) == code({"amount": "20.00"}) == code({"note": "Anything at all"}) == "execute"
    wrong = [
        {"order": "O-2"},
        {"order": None},
        {"amount": None},
        {"amount": -20},
        {"amount": 5},
        {"amount": 60},
        {"amount": {"value": 20}},
        {"currency": "USD"},
        {"note": 500},
        {"tip": 1},
    ]
    assert [code(change) for change in wrong] == ["arguments"] * len(wrong)
    assert code({}, {"amount": 21}) == "arguments"
    assert code({"amount": 90}) == code({"amount": float("nan")}) == code({"amount": "all"}) == "amount"
    assert route(actions=["refund"], amount=50).code == "execute"


def test_the_cap_holds_for_a_quantity_under_any_name_and_not_for_an_id(desk):
    table = [row | {"Order": str(700000 + 13 * i), "Sum": "5"} for i, row in enumerate(rows(400))]
    table = calling(
        "credit", 1, table, lambda row: {"order": int(row["Order"]), "worth": 10 + int(row["Order"]) % 2 * 90}
    )
    acting(desk, credit='same_as = { order = "Order" }').edit('id = "Id"', 'id = "Id"\namount = "Sum"')
    route = gate_of(desk.export(table + [row | {"Order": "", "Sum": "5"} for row in DENIALS]), max_amount=50)
    calls = [[{"tool": "credit", "arguments": {"order": 999999, "worth": worth}}] for worth in (10, 100)]
    assert [route(actions=call, amount=5, ticket={"Order": "999999"}).code for call in calls] == ["execute", "amount"]


def test_same_as_may_name_a_lookup(desk):
    lookup = '[tools.get_order]\nmode = "read"\nfunction = "os:getcwd"\n'
    refund_desk(desk, refunds(400), REFUND + lookup, same_as='{ order = "get_order.id" }', free='["note"]')
    assert desk.seed().parts[0].differed == 400
    found = (
        "json_object('speaker', '', 'tool', 'get_order', 'mode', 'read', 'arguments', '{}'::JSON, 'status', 'found', "
    )
    found += "'result', json_object('id', tools ->> '$[0].arguments.order')::VARCHAR)"
    desk.sql(f"UPDATE replays SET tools = json_array({found}, tools -> 0) WHERE agent_decision = 'approve'")
    desk.sql("UPDATE counting SET rules = '{}'; DELETE FROM attempts")
    route = partial(gate_of(desk), actions=[{"tool": "refund", "arguments": CALL}], amount=50)
    assert [route(lookups={"get_order": found}).code for found in ({"id": "O-1"}, {"id": "O-2"}, None)] == [
        "execute",
        "arguments",
        "arguments",
    ]


def test_a_sum_in_the_answer_is_held_to_the_evidence_too(desk):
    table = [
        row | {"Text": f"{row['Text']} answer:{compact({'refund': 10 + i % 50})}", "Paid": str(10 + i % 50)}
        for i, row in enumerate(rows(400))
    ]
    desk.configure(rest='[parts.refund]\ncolumn = "Paid"\nanswer = "refund"\nmatch = "number"')
    route = gate_of(desk.export(table + [row | {"Paid": ""} for row in DENIALS]))
    assert [route(answer={"refund": sum}).code for sum in (30, 60, None)] == ["execute", "arguments", "arguments"]
    assert route().code == route(decision="deny", answer={"refund": 30}).code == "arguments"


def test_the_audit_does_not_renew_under_a_looser_tolerance(desk):
    gate_of(refund_desk(desk, refunds(400), REFUND, **ACCOUNTED))
    desk.edit("tolerance = 0.01", "tolerance = 50").export(refunds(400, start=5000, day=90), "exports/later.csv").seed()
    assert "have changed. Approve it again" in audited(desk).left[0][1] and not audited(desk).renewed


def test_a_grant_of_format_1_covers_no_argument_and_stays_format_1(desk):
    route, path = gate_of(refund_desk(desk, refunds(400), REFUND, **ACCOUNTED)), desk.project.config.paths.permit
    permit = Permit.parse(path.read_text())
    grants = [grant.model_copy(update={"limits": None, "counting": None, "daily": None}) for grant in permit.slices]
    path.write_text(permit.model_copy(update={"format": 1}).with_slices(grants).text())
    desk.project.revoke(by="Ops lead", decisions=["deny"])
    assert Permit.parse(path.read_text()).format == 1 and "limits" not in path.read_text()
    assert route(actions=["refund"]).code == "execute"
    assert "Approve the slice again" in route(actions=[{"tool": "refund", "arguments": CALL}]).reason
