"""The whole decision: parts and `same_as`, from an export to what each command shows."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from secondchair import ConfigError
from secondchair.config.parts import PartSettings
from secondchair.readiness.parts import compare
from support.desk import rows
from support.refunds import REFUND, refund_desk, refunds
from support.rollout import DENIALS, compact


def part(match, tolerance=0):
    return PartSettings(column="-", answer="-", match=match, tolerance=tolerance)


@pytest.mark.parametrize(
    ("match", "given", "cell", "same"),
    [
        ("number", [], "", True),
        ("number", [], "0.00", True),
        ("number", [0], "n/a", True),
        ("number", [10, 9.99], "$19.99", True),
        ("number", ["1,234.50"], "1.234,50 €", True),
        ("number", [19.98], "19.99", False),
        ("number", [-20], "20", False),
        ("number", [1000, -980], "20", False),
        ("number", [True], "1", False),
        ("number", ["all of it"], "", False),
        ("number", [10**400], "20", False),
        ("number", [], "see note", False),
        ("exact", ["damaged "], "Damaged", True),
        ("exact", [7], "7.0", True),
        ("exact", [], "", True),
        ("exact", [], "Damaged", False),
        ("exact", ["damaged"], "", False),
        ("exact", ["damaged", "lost"], "damaged", False),
        ("exact", ["7"], "007", False),
        ("set", ["b", "A"], "a; b", True),
        ("set", ["b", "a"], '["a", "b"]', True),
        ("set", ["b", "a"], "a b", True),
        ("set", ["late delivery"], "Late delivery", True),
        ("set", [], "[]", True),
        ("set", ["a"], "a, b", False),
        ("set", ["a", "b"], "a", False),
    ],
)
def test_what_matches(match, given, cell, same):
    assert compare(part(match), given, cell, ".")[0] is same


@given(st.integers(0, 10**9), st.integers(-300, 300), st.integers(0, 200))
def test_a_sum_matches_exactly_when_it_is_within_the_tolerance(cents, off, tolerance):
    same, excess = compare(part("number", tolerance / 100), [(cents + off) / 100], f"{cents / 100:,.2f}", ".")
    assert same == (abs(off) <= tolerance) and excess == pytest.approx(off / 100, abs=1e-6)


@given(st.sets(st.text("abcdef", min_size=1), max_size=6), st.sampled_from([",", "; ", " | ", "\n"]), st.randoms())
def test_labels_match_in_any_order_and_only_all_together(labels, separator, rng):
    cell = separator.join(rng.sample(sorted(labels), len(labels)))
    assert compare(part("set"), sorted(labels), cell, ".")[0]
    assert not compare(part("set"), [*labels, "z"], cell, ".")[0]


def test_a_team_that_always_refunds_in_full_disagrees_where_people_paid_part(desk):
    table = refunds(400, paid=lambda i: 0.5 if i % 4 == 0 else 1)
    before = refund_desk(desk, table).seed()
    assert (before.verdict, before.consistency) == ("GO", 1)

    desk.edit("[tools.refund]", f"{REFUND}\n[tools.refund]")
    found = json.loads(desk.run("readiness", "--json").stdout)
    overpaid = sum(float(row["Amount"]) - float(row["Paid"]) for row in table)
    assert (found["version"], found["attempt"], found["pending"]) == (before.version, 2, 0)
    assert (found["verdict"], found["disagree"]) == ("NO_GO", 100)
    sums = {"overpaid": pytest.approx(overpaid), "underpaid": 0}
    assert found["parts"] == [{"name": "refund", "differed": 100, "same_decision": 100} | sums]
    sentence = f"The refund differed on 100 tickets: {overpaid:,.2f} overpaid and 0.00 underpaid."
    assert sentence in desk.run("readiness").stdout and sentence in desk.project.report()

    desk.run("export", "-o", "out.csv", check=True)
    exported = list(csv.DictReader((desk.folder / "out.csv").read_text().splitlines()))
    assert {(row["outcome"], row["differs"]) for row in exported} == {("agree", "[]"), ("disagree", '["refund"]')}
    assert sum(float(row["overpaid"] or 0) for row in exported) == pytest.approx(overpaid)

    desk.edit("Apply", "Follow").seed()
    assert f"{overpaid:,.2f}" in desk.run("compare", before.version, "panel").stdout.partition("refund: overpaid")[2]


def test_a_corrected_sum_is_an_update_that_needs_no_replay_and_is_disclosed(desk):
    refund_desk(desk, refunds(400, paid=lambda i: 0.5 if i < 100 else 1), REFUND).seed()
    assert refund_desk(desk, refunds(400), REFUND).project.import_tickets().updated == 100
    readiness = desk.project.readiness()
    assert (readiness.disagree, readiness.pending, readiness.verdict) == (0, 0, "NEED_MORE_DATA")
    assert "corrections in the export turned 100 disagreements into agreement" in readiness.disclosures[0]


def test_a_forgotten_ticket_keeps_its_difference_without_its_values(desk):
    refund_desk(desk, refunds(40, paid=lambda i: 0.5 if i == 3 else 1), REFUND).seed()
    desk.project.forget("T-3")
    assert desk.edit("tolerance = 0.01", "tolerance = 0.02").project.readiness().disagree == 1
    assert desk.sql("SELECT ticket_id, team, person FROM differences") == [("T-3", "", "")]


def test_a_call_that_breaks_same_as_is_a_disagreement(desk):
    table = refunds(40)
    table[0]["Order"] = "O-other"
    readiness = refund_desk(desk, table, same_as='{ order = "order" }').seed()
    assert [(found.name, found.differed) for found in readiness.parts] == [("refund.order", 1)]
    assert desk.outcomes()["T-0"]["differs"] == ["refund.order"]


def test_labels_and_a_code_come_from_the_answer_also_of_a_replay_from_before_they_were_kept(desk):
    said = compact({"tags": ["b", "a"], "why": "late"})
    table = [row | {"Text": f"{row['Text']} answer:{said}", "Tags": "a, b", "Why": "Late"} for row in rows(10)]
    table[0]["Tags"], table[1]["Why"] = "a", "Lost"
    parts = '[parts.tags]\ncolumn = "Tags"\nanswer = "tags"\nmatch = "set"\n[parts.why]\ncolumn = "Why"\nanswer = "why"'
    desk.configure(rest=parts).export(table).seed()
    expected = {"T-0": ["tags"], "T-1": ["why"]}
    assert {name: row["differs"] for name, row in desk.outcomes().items() if row["differs"]} == expected

    reply = json.dumps([{"kind": "message", "text": f'So: {{"decision": "approve", {said[1:]}'}])
    desk.sql(f"UPDATE replays SET details = NULL, transcript = '{reply}'; UPDATE counting SET rules = '{{}}'")
    assert desk.project.readiness().disagree == 2


def test_a_config_team_is_told_its_parts_and_never_sees_their_column(desk, model):
    part = '[parts.refund]\ncolumn = "Paid"\nanswer = "refund"\nmatch = "number"\ndescription = "In euros."'
    model.script = lambda request: '{"decision": "approve", "refund": 12.5}'
    desk.configure(rest=part).export(rows(5, Paid="77.31"))
    assert "The refund was 12.5, against 77.31." in desk.run("try", "-n", "1").stdout
    assert '"refund": a number. In euros.' in model.requests[0].body["messages"][0]["content"]
    assert "77.31" not in json.dumps(model.requests[0].body)
    assert "team must not see it" in desk.configure('fields = ["paid"]', part).run("readiness").stderr


def test_a_part_names_a_column_that_is_there_and_a_sum_that_can_be_read_one_way(desk):
    refund_desk(desk, refunds(10)).seed()
    with pytest.raises(ConfigError, match=r'parts.refund.column: .* no column "Payd". Did you mean "Paid"'):
        refund_desk(desk, refunds(10), REFUND.replace("Paid", "Payd")).project.readiness()
    refund_desk(desk, [row | {"Paid": "1,234"} for row in refunds(10)], REFUND)
    with pytest.raises(ConfigError, match="Set decimal"):
        desk.project.import_tickets()
    with pytest.raises(ConfigError, match='no column "Paid"'):
        desk.export([row | {"Order": "", "Amount": ""} for row in DENIALS]).project.import_tickets()


def test_init_proposes_a_part_for_a_paid_amount_and_keeps_it_from_the_team(desk):
    refund_desk(desk, refunds(40)).config.unlink()
    assert '"Paid" looks like the sum paid' in desk.run("init", "exports/tickets.csv").stdout
    before, _, part = desk.config.read_text().partition("# [parts.paid]")
    proposed, _, rest = part.partition("\n\n")
    desk.config.write_text(f"{before}[parts.paid]{proposed.replace('\n# ', '\n')}\n\n{rest}")
    config = desk.project.config
    assert (config.parts["paid"].column, config.tickets.fields) == ("Paid", ("Amount",))
