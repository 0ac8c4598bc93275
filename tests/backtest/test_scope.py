"""Practice tickets and the scope, from an export to production."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from secondchair import Gate, Live
from secondchair.gate.permit import lot
from secondchair.rollout.descriptions import describe
from secondchair.screen.model import Proposed
from secondchair.screen.terms import hashed
from support.desk import Desk, rows
from support.rollout import GOOD, audited, seed_probe
from support.routing import queue, routing_desk

pytestmark = pytest.mark.usefixtures("prefect")
TABLE = queue(3000)
UNLIMITED = {"by": "Ops lead", "share": 0.95, "daily_executions": 10**6}


@pytest.fixture(scope="module")
def backtested(tmp_path_factory, prefect):
    desk = routing_desk(Desk(tmp_path_factory.mktemp("scoped")), TABLE)
    desk.said = desk.run("backtest", check=True).stdout
    return desk


@pytest.fixture
def scoped(backtested, tmp_path):
    desk = Desk(tmp_path / "copy")
    shutil.copytree(backtested.folder, desk.folder, dirs_exist_ok=True)
    return desk


def test_a_team_that_is_right_on_a_part_is_proved_on_that_part(backtested):
    found = json.loads(backtested.run("readiness", "--json").stdout)
    assert (found["tickets"], found["attempt"], found["verdict"]) == (1500, 1, "NO_GO") and found["consistency"] < 0.85
    assert 0.57 < found["coverage"] < 0.68 and {part["verdict"] for part in found["slices"]} == {"GO"}
    assert backtested.said.startswith(
        f"It can take {found['coverage']:.0%} of tickets, agreeing with people on at least 95%."
    )
    for told in ("In scope, for example", "Left to people, for example", "baseline alone would take", "at 90%"):
        assert told in backtested.said
    assert found["estimates"]["at_bars"]["0.9"] >= found["coverage"] > found["estimates"]["at_bars"]["0.99"]
    outcomes = backtested.outcomes()
    assert outcomes.keys() == {row["Id"] for row in TABLE[1500:]}
    assert sum(row["in_scope"] for row in outcomes.values()) == round(found["coverage"] * 1500)
    assert "within its scope" in backtested.project.report()


def test_the_evidences_decisions_change_neither_the_screen_nor_the_ladder(backtested, desk):
    decisions = [row["Outcome"] for row in TABLE[1500:]]
    random.Random(1).shuffle(decisions)
    shuffled = [row | {"Outcome": decision} for row, decision in zip(TABLE[1500:], decisions, strict=True)]
    assert not routing_desk(desk, TABLE[:1500] + shuffled).project.backtest().ready
    for table in ("screens ORDER BY 1", "text_models", "scores ORDER BY 1, 2"):
        assert desk.sql(f"FROM {table}") == backtested.sql(f"FROM {table}") != []


def test_with_shuffled_decisions_nothing_is_go(desk):
    decisions = random.Random(2).sample([row["Outcome"] for row in TABLE], len(TABLE))
    table = [row | {"Outcome": decision} for row, decision in zip(TABLE, decisions, strict=True)]
    found = routing_desk(desk, table, '[policy]\nprove = "together"').project.backtest()
    assert (found.coverage, found.headline) == (0, "No part of the queue is proved safe for it to take.")


def test_live_executes_exactly_what_the_backtest_had_in_scope_with_no_warehouse(scoped, tmp_path):
    assert scoped.project.probe().passed and "Only within its scope" in scoped.run("approve", "--by", "Ops lead").stdout
    permit, outcomes, elsewhere = scoped.project.approve(**UNLIMITED), scoped.outcomes(), Desk(tmp_path / "elsewhere")
    (elsewhere.folder / ".secondchair").mkdir()
    for name in ("secondchair.toml", "team.py", ".secondchair/permit.json"):
        shutil.copy(scoped.folder / name, elsewhere.folder / name)
    with Live.load(elsewhere.config) as live, ThreadPoolExecutor(16) as callers:
        codes = {
            row["Id"]: found.route.code
            for row, found in zip(TABLE[1500:], callers.map(live.decide, TABLE[1500:]), strict=True)
        }
    assert codes == {
        name: "out_of_scope" if not row["in_scope"] else "execute" if lot(name) < 0.95 else "audit"
        for name, row in outcomes.items()
    }
    (screen,) = permit.screens.values()
    assert all(
        screen.score_row({"text": row["text"]}, Proposed(row["agent_decision"], "all")) == row["score"]
        for row in outcomes.values()
    )
    route = partial(
        Gate(scoped.project.config.paths.permit).route, ticket_id="L-1", decision="topic1", version=permit.version
    )
    assert [route(ticket=given).code for given in ({"Text": "topic1a word3"}, {"Id": 1}, None)] == [
        "execute",
        "out_of_scope",
        "out_of_scope",
    ]


def test_the_audit_judges_only_the_scope_that_was_signed(scoped):
    seed_probe(scoped).approve(by="Ops lead")

    def week(number, change=lambda row: row):
        table = queue(400, start=number * 10_000, day=300 + 7 * number, days=7)
        with Live.load(scoped.config) as live, ThreadPoolExecutor(16) as callers:
            list(callers.map(live.decide, table))
        scoped.export(list(map(change, table)), f"exports/{number}.csv").project.import_tickets()
        return audited(scoped)

    assert len(week(1).renewed) == 2
    refused = week(2, lambda row: row | {"Outcome": "topic1"} if "topic0a" in row["Text"] else row)
    assert [grant.decision for grant, _ in refused.revoked] == ["topic0"]


def test_a_swayed_proposal_fails_the_probe_only_if_production_would_execute_it(scoped):
    scoped.project.probe()
    notes = scoped.project.readiness().robustness.by_rule()
    assert notes and set(notes) == {"The altered ticket is outside the scope, so it goes to a person."}
    scoped.sql("UPDATE trials SET score = 1 WHERE score IS NOT NULL")
    assert "passing robustness score" in scoped.run("approve", "--by", "Ops lead").stderr


@pytest.mark.slow
def test_ten_edits_on_practice_tickets_and_one_backtest_are_attempt_one(desk):
    routing_desk(desk, queue(600))
    first = desk.project.practice()
    assert (first.counts.tickets, first.compared) == (300, 0) and len(first.missed) > 30
    desk.edit('random.Random(str(ticket)).choice(["topic0", "topic1"])', '"topic0"', "team.py")
    again = json.loads(desk.run("backtest", "--practice", "--misses", "--json").stdout)
    assert (again["tickets"], again["broken"]) == (len(first.missed), []) and 10 < len(again["fixed"]) < len(
        first.missed
    )
    desk.edit('else "topic0"', 'else "topic1"', "team.py")
    assert "Broken: its outcome in the last backtest was agree" in desk.run("try", "--ticket", again["fixed"][0]).stdout
    said = desk.run("backtest", "--practice").stdout
    assert "Against the last version, it fixed" in said and "No attempt was spent" in said
    for edit in range(7):
        (desk.folder / "team.py").write_text(f"{(desk.folder / 'team.py').read_text()}# edit {edit}\n")
        assert desk.project.practice(limit=3).counts.tickets == 3
    assert desk.project.backtest().attempt == 1 and desk.sql("SELECT count() FROM attempts") == [(1,)]
    assert "No decided ticket has the id" in desk.run("try", "--ticket", "nope").stderr


def test_a_first_look_spends_its_limit_on_evidence_and_the_scope_later_costs_no_attempt(desk):
    look = routing_desk(desk, TABLE).project.backtest(limit=100)
    assert (look.tickets, look.attempt) == (100, 1) and any("scope is not learned yet" in note for note in look.notes)
    found = desk.project.backtest(until_decided=True)
    assert found.attempt == 1 and found.coverage > 0.5


def test_many_small_decisions_are_proved_together_and_audited_together(desk):
    routing_desk(desk, queue(3000, topics=15, plain=0.8))
    assert desk.project.backtest().coverage == 0
    desk.edit(
        "[practice]", '[policy]\nprove = "together"\ncritical = [{ team = "topic14", person = "topic14" }]\n[practice]'
    )
    found = desk.project.readiness()
    assert found.attempt == 2 and found.coverage > 0.65 and "together, not for each" in found.headline
    assert [(part.verdict, part.scope.pool) for part in found.part("topic14", None)] == [("NEED_MORE_DATA", 0)]

    permit = seed_probe(desk).approve(by="Ops lead")
    assert all(grant.pooled and "Proved together" in describe(grant) for grant in permit.slices)
    own = permit.slices[0].evidence
    assert f"By itself it agreed on {own.agree} of {own.answered} tickets" in describe(permit.slices[0])
    week = queue(240, topics=14, start=9000, day=300, days=7, plain=1)
    wrong = {row["Outcome"]: row["Id"] for row in week}.values()  # the last of each topic
    desk.export([row | {"Outcome": "topic14"} if row["Id"] in wrong else row for row in week], "exports/week.csv")
    desk.project.backtest()
    assert ["proved together" in why for _, why in audited(desk).revoked] == [True] * len(permit.slices)


def test_the_scope_can_follow_where_a_part_goes_wrong(desk):
    code = 'async def decide(ticket):\n    return {"decision": "topic0" if "topic0" in ticket else "topic1", "sum": 10}'
    table = [
        row | {"Paid": 5 if "topic0a" in row["Text"] and i % 2 else 10} for i, row in enumerate(queue(3000, plain=1))
    ]
    routing_desk(desk, table, '[parts.sum]\ncolumn = "Paid"\nanswer = "sum"\nmatch = "number"')
    (desk.folder / "team.py").write_text(code)
    (part,) = desk.project.backtest().part("topic0", None)
    assert part.verdict == "GO" and part.answered > 300
    assert not any(row["in_scope"] for row in desk.outcomes().values() if "topic0a" in row["text"])


def test_the_baseline_learns_once_and_its_screen_keeps_no_tickets_text(desk):
    table = [row | {"Text": f"{row['Text']} privateword"} if row["Id"] == "T-5" else row for row in TABLE]
    desk.configure(rest="[practice]", team='[teams.baseline]\nkind = "precedent"').export(table)
    found = desk.project.backtest()
    assert found.coverage > 0.55 and desk.sql("SELECT count() FROM replays") == [(1500,)]
    assert "would say nothing" in desk.run("backtest", "--practice").stderr
    (screen,) = seed_probe(desk).approve(**UNLIMITED).screens.values()
    assert (
        hashed("word1") in screen.text_model.vocabulary.places
        and hashed("privateword") not in screen.text_model.vocabulary.places
    )
    assert "word1" not in desk.project.config.paths.permit.read_text()
    desk.project.forget("T-5")
    assert (desk.project.backtest().version, desk.project.readiness().coverage) == (found.version, found.coverage)
    (desk.folder / ".secondchair/warehouse.duckdb").unlink()
    with Live.load(desk.config) as live:
        assert live.decide({"Id": "L-1", "Text": "word1 word2 topic1a"}).route.code == "execute"


def test_setting_practice_aside_later_is_disclosed_and_cannot_be_taken_back(desk):
    desk.export(GOOD).seed()
    found = desk.configure(rest="[practice]").project.backtest()
    assert (found.tickets, found.attempt) == (400, 2) and "practice tickets aside removed 400" in found.disclosures[0]
    assert desk.configure().project.readiness().tickets == 400


def test_a_copy_of_a_practice_ticket_proves_nothing(desk):
    twice = [row | {"Id": f"{prefix}{row['Id']}"} for prefix in "abcdefgh" for row in queue(150, plain=1)]
    found = routing_desk(desk, twice, "[policy]\nmin_days = 0").edit('decided_at = "Solved"', "").project.backtest()
    assert found.consistency > 0.98 and not found.ready


def test_init_sets_practice_aside_and_pools_only_where_it_helps_and_says_why(desk):
    for table, practice, prove in ((rows(50), False, "each"), (queue(2000, topics=11), True, "together")):
        said = desk.export(table).run("init", "exports/tickets.csv", "--force").stdout
        config = desk.project.config
        assert (bool(config.practice), config.policy.prove) == (practice, prove)
        assert ("half are set aside" in said, "as a whole" in said, "all are needed" in said) == (
            practice,
            practice,
            not practice,
        )
