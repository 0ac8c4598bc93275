"""Evidence cannot be padded with copies, or trimmed of its misses, without the verdict and the signer knowing."""

import json
from functools import partial

import pytest

from secondchair import Gate
from support.desk import rows
from support.rollout import APPROVALS, DENIALS, GOOD, audited, ready, seed_probe

LISTED = "[decisions]\napprove = {}\ndeny = {}"


def readiness(desk):
    return json.loads(desk.run("readiness", "--json", check=True).stdout)


def approvals(found):
    return next(part for part in found["slices"] if part["decision"] == "approve")


def misses(number, start=7000, **more):
    return rows(number, "deny", "approve", start=start, **more)


@pytest.mark.parametrize(
    ("flood", "cause"),
    [
        (
            [row | {"Text": "Disk full say:approve"} for row in rows(800, start=2000, day=50, days=0)],
            "799 tickets are copies",
        ),
        (rows(800, start=2000, day=50, days=1), "its busiest days hold"),
        (rows(800, start=2000, day=50, days=7), "its busiest days hold"),
    ],
    ids=["one text", "one day", "one week"],
)
def test_one_incident_does_not_turn_21_of_30_into_a_go(desk, flood, cause):
    desk.export(rows(21) + misses(9, days=40) + flood + DENIALS).seed()
    part = approvals(readiness(desk))
    assert (part["verdict"], part["agree"], part["answered"]) == ("NEED_MORE_DATA", 821, 830)
    assert "not independent" in part["reasons"][0] and cause in part["reasons"][0]


def test_a_flood_of_misses_is_not_hidden(desk):
    flood = [row | {"Text": "Disk full say:approve"} for row in misses(200, days=0)]
    assert desk.export(GOOD + flood).seed().part("approve", None)[0].verdict == "NO_GO"


def test_copies_count_once_without_dates_and_when_the_id_is_shown(desk):
    desk.configure('fields = ["Id"]', "[policy]\nmin_days = 0").edit('decided_at = "Solved"', "")
    (part,) = (
        desk.export([row | {"Text": "Same say:approve"} for row in APPROVALS] + DENIALS).seed().part("approve", None)
    )
    assert "399 tickets are copies" in part.reasons[0]


def test_an_export_under_new_ids_is_no_new_evidence(desk):
    table = rows(100) + rows(100, "deny", start=1000)
    desk.export(table).seed()
    desk.edit("Apply", "Follow").seed()
    for prefix in ("#", "ZD-"):
        said = desk.export([row | {"Id": prefix + row["Id"]} for row in table]).run("import").stdout
        assert "200 of the new tickets look like copies of earlier ones under other ids" in said
    found = desk.seed()
    assert (found.tickets, found.pending, found.fresh.tickets, found.verdict) == (200, 0, 0, "NEED_MORE_DATA")


def test_a_copy_whose_time_was_rounded_is_never_fresh_and_renews_nothing(desk):
    desk.export(GOOD).seed()
    ready(desk.edit("Apply", "Follow")).approve(by="Ops lead")
    rounded = [row | {"Id": f"#{row['Id']}", "Solved": f"{row['Solved'][:10]} 23:59"} for row in GOOD]
    assert desk.export(rounded).seed().fresh.tickets == 0 and not audited(desk).renewed


def test_an_exclusion_is_a_new_attempt_is_disclosed_and_holds_in_production(desk):
    wholesale = [row | {"Type": "Wholesale"} for row in misses(60) + rows(10, start=8000)]
    assert desk.export([row | {"Type": "retail"} for row in GOOD] + wholesale).seed().verdict == "NO_GO"
    desk.configure('exclude = { Type = "wholesale" }').run("backtest", check=True)
    found, told = readiness(desk), "tickets.exclude removed 10 agreements and 60 disagreements."
    assert (found["verdict"], found["attempt"]) == ("GO", 2)
    assert told in found["disclosures"][0] and told in seed_probe(desk).report()
    assert "fresh" in desk.run("approve", "--by", "Ops lead", "--share", "0.5").stderr
    assert told in desk.run("approve", "--by", "Ops lead").stdout

    route = partial(Gate(desk.project.config.paths.permit).route, decision="approve", version=found["version"])
    codes = {
        kind: {route(ticket_id=i, ticket={"Type": kind}).code for i in range(200)} for kind in ("retail", "WHOLESALE")
    }
    assert codes == {"retail": {"execute", "audit"}, "WHOLESALE": {"excluded"}}
    assert not any(route(ticket_id=i) for i in range(200))

    assert (desk.configure().seed().attempt, desk.project.readiness().disclosures) == (1, ())


@pytest.mark.parametrize("way", ["ids", "afterwards", "blanked", "corrected", "edited"])
def test_a_go_without_the_misses_needs_fresh_tickets_even_after_an_edit_to_the_team(desk, way):
    def marked(table, tag=""):
        return [row | {"Resolution": tag} for row in table]

    bad = marked(misses(40), "odd")
    desk.export(marked(GOOD) + bad).seed()
    ids = json.dumps([row["Id"] for row in bad])
    desk.configure(
        {"ids": f"exclude = {{ Id = {ids} }}", "afterwards": 'exclude = { Resolution = "odd" }'}.get(way, "")
    )
    edit = {"blanked": {"Outcome": ""}, "corrected": {"Outcome": "approve"}, "edited": {"Text": "say:deny"}}.get(
        way, {}
    )
    desk.export(marked(GOOD) + [row | edit for row in bad])
    for found in (desk.seed(), desk.edit("Apply", "Follow").seed()):
        (part,) = found.part("approve", None)
        assert part.verdict == "NEED_MORE_DATA" and "only without 40 disagreements" in part.reasons[0]
        assert "40 disagreements" in found.disclosures[0]
    later = marked(rows(400, start=20000, day=90) + rows(400, "deny", start=30000, day=90))
    assert desk.export(later, "exports/later.csv").seed().part("approve", None)[0].verdict == "GO"


def test_a_few_corrections_that_the_proof_does_not_need_cost_nothing(desk):
    desk.export(GOOD + misses(2)).seed()
    found = desk.export(GOOD + [row | {"Outcome": "approve"} for row in misses(2)]).seed()
    assert (found.verdict, found.attempt, found.highest_share(found.slices[0])) == ("GO", 1, 0.95)
    assert "turned 2 disagreements into agreement" in found.disclosures[0]


def test_fresh_dates_from_the_attempt(desk):
    desk.export(GOOD).seed()
    desk.export(rows(50, start=5000, day=90), "exports/later.csv").seed()
    found = desk.configure(rest="[policy]\nmin_confidence = 0.5").seed()
    assert (found.attempt, found.fresh.tickets, any(row["fresh"] for row in desk.outcomes().values())) == (2, 0, False)
    assert desk.export(rows(7, start=6000, day=99), "exports/last.csv").seed().fresh.tickets == 7


def test_a_decision_that_is_not_listed_counts_against_the_team_in_a_backtest_and_an_audit(desk):
    ready(desk.configure(rest=LISTED)).approve(by="Ops lead")
    week = rows(53, start=5000, day=90, days=7) + rows(37, "deny - fraud", "approve", start=6000, day=90, days=7)
    said = desk.export(week, "exports/week.csv").run("import").stdout
    assert 'line 55: "deny - fraud" is not a known decision, so it counts against the team on 37 tickets' in said
    found = desk.seed()
    assert found.disagree > 30 and any('"deny - fraud"' in note and "aliases" in note for note in found.notes)
    assert [grant.decision for grant, _ in audited(desk).revoked] == ["approve"]


def test_an_alias_that_turns_misses_into_agreements_is_a_new_attempt(desk):
    desk.configure(rest=LISTED).export(GOOD + rows(60, "Goodwill", "approve", start=5000)).seed()
    found = desk.edit("approve = {}", 'approve = { aliases = ["goodwill"] }').seed()
    assert (found.attempt, found.disagree) == (2, 0) and "turned 60 disagreements" in found.disclosures[0]


def test_old_misses_are_said_to_be_old_and_since_leaves_them_out(desk):
    desk.export(misses(59, days=50) + rows(400, day=60, days=300) + misses(2, 8000, day=200) + DENIALS).seed()
    said = desk.run("readiness").stdout
    assert "59 disagreements came close together from 1 Jan 2026 to 19 Feb 2026, and 2 in the 402 tickets after" in said
    assert "since = 2026-02-20" in said and "latest tickets hold" not in said
    desk.configure("since = 2026-02-20")
    found = readiness(desk)
    assert (approvals(found)["verdict"], found["attempt"], found["pending"]) == ("GO", 2, 0)
    assert "tickets.since removed 223 agreements and 59 disagreements" in found["disclosures"][0]


def test_recent_misses_are_said_to_be_recent(desk):
    (part,) = desk.export(GOOD + misses(9, day=91, days=2)).seed().part("approve", None)
    assert "Its latest tickets hold too many disagreements: 9 of the 9 since 2 Apr 2026" in part.reasons[0]


def test_readers_write_nothing_agree_with_each_other_and_say_that_the_config_has_changed(desk):
    old = desk.export(GOOD + [row | {"Text": f"unsure {row['Text']}"} for row in rows(50, start=5000)]).seed().version
    desk.edit("Apply", "Follow").seed()
    desk.edit("[models", "[policy]\nmin_confidence = 0.8\n[models")
    stamp = desk.project.warehouse.stamp()
    metrics, compared = desk.run("metrics").stdout, json.loads(desk.run("compare", old, "panel", "--json").stdout)
    exported, report = desk.run("export", "-o", "out.csv"), desk.project.report()
    assert 'outcome="unknown",team="panel"} 0.0' in metrics and 'config_changed{team="panel"} 1.0' in metrics
    assert (compared["broken"], desk.project.results().health().overall.undecided) == (0, 0)
    assert all(
        "has changed since this was scored (min_confidence)" in s for s in (compared["stale"], exported.stderr, report)
    )
    assert desk.project.warehouse.stamp() == stamp

    assert (readiness(desk)["attempt"], readiness(desk)["unknown"]) == (3, 50)
    compared = desk.project.compare(old, "panel")
    assert (compared.broken, compared.new.counts.unknown, compared.stale) == (0, 50, None)
    assert desk.project.results().health().overall.undecided == desk.project.last_readiness().unknown == 50


def test_a_stray_full_stop_makes_no_second_decision(desk):
    spellings = ["Refunded", "Refunded", "Refunded.", "not_covered", "Not covered!", "A+", "A-"]
    desk.export([row | {"Outcome": spelling} for row, spelling in zip(rows(7), spellings, strict=True)]).run("import")
    assert desk.project.overview.human_decisions() == ["A+", "A-", "Refunded", "not_covered"]
