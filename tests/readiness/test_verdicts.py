"""Each criterion, from an export through the warehouse to its verdict."""

import pytest

from secondchair import ConfigError
from support.desk import rows

GOOD = rows(300) + rows(300, "deny", start=1000)


def part(readiness, decision="approve", segment="all"):
    (found,) = readiness.part(decision, segment)
    return found


def standing(readiness, criterion, decision="approve"):
    return next(c.verdict for c in part(readiness, decision).criteria if c.name == criterion)


def test_a_team_that_agrees_on_enough_tickets_is_ready(desk):
    readiness = desk.export(GOOD).seed()
    assert (readiness.verdict, readiness.consistency, readiness.unknown_rate) == ("GO", 1, 0)
    assert readiness.headline == "Ready for the whole queue. 2 slices are ready, covering 100% of tickets."
    assert readiness.level == pytest.approx(0.05 / (3 * 2))
    assert readiness.to_pandas()[["decision", "answered"]].values.tolist() == [["approve", 300], ["deny", 300]]


def test_too_few_tickets_say_how_many_more_are_needed(desk):
    readiness = desk.export(rows(40) + rows(40, "deny", start=100)).seed()
    assert readiness.verdict == "NEED_MORE_DATA"
    assert "about 91 more answers (from 180 more tickets) would prove it" in part(readiness).reasons[0]


def test_slices_follow_what_the_team_proposed_not_what_people_decided(desk):
    readiness = desk.export(GOOD + rows(60, "deny", "approve", start=2000)).seed()
    assert (part(readiness).answered, part(readiness).verdict) == (360, "NO_GO")
    assert "11.7 points under the 95% bar" in part(readiness).reasons[0]
    assert (part(readiness, "deny").answered, part(readiness, "deny").verdict) == (300, "GO")
    assert readiness.verdict == "NO_GO"


def test_a_team_that_is_often_unsure_is_still_ready_where_it_is_sure(desk):
    readiness = desk.export(GOOD + rows(600, say="UNKNOWN", start=2000)).seed()
    assert readiness.headline == "Not ready for the whole queue. 2 slices are ready, covering 50% of tickets."
    assert "30.0 points over the 20% allowed" in readiness.reasons[0]


def test_always_approving_fails_the_catch_rate_however_often_people_approve(desk):
    readiness = desk.export(rows(2000) + rows(25, "deny", "approve", start=5000)).seed()
    assert (standing(readiness, "Consistency"), standing(readiness, "Catch rate")) == ("GO", "NO_GO")
    assert readiness.commonest == ("approve", pytest.approx(2000 / 2025))


def test_with_no_other_decision_only_a_zero_catch_rate_passes(desk):
    assert desk.export(rows(300)).seed().verdict == "NEED_MORE_DATA"
    assert desk.configure(rest="[policy]\nmin_catch = 0").project.readiness().verdict == "GO"


def test_the_catch_rate_needs_twenty_exceptions_or_all_that_there_are(desk):
    desk.export(rows(600) + rows(12, "deny", start=1000))
    assert standing(desk.seed(lambda planned: planned[:300]), "Catch rate") == "NEED_MORE_DATA"
    assert standing(desk.seed(), "Catch rate") == "GO"


def test_errors_in_a_segment_hold_back_its_slices_only(desk):
    desk.configure('segment = "Queue"')
    broken = [row | {"Queue": "a"} for row in GOOD + rows(80, say="CRASH", start=2000)]
    readiness = desk.export(broken + rows(300, start=3000, Queue="b") + rows(30, "deny", start=4000, Queue="b")).seed()
    assert (part(readiness, segment="a").verdict, part(readiness, segment="b").verdict) == ("NO_GO", "GO")


def test_a_short_span_of_days_waits(desk):
    readiness = desk.export(rows(300, days=10) + rows(300, "deny", start=1000)).seed()
    assert part(readiness).reasons == ["Its tickets span 9 days; tickets from 21 more days are needed."]


def test_without_dates_only_zero_days_pass(desk):
    desk.edit('decided_at = "Solved"', "").export(GOOD)
    assert desk.seed().verdict == "NEED_MORE_DATA"
    assert desk.edit("[models", "[policy]\nmin_days = 0\n[models").project.readiness().verdict == "GO"


@pytest.mark.parametrize(("day", "verdict"), [(65, "NO_GO"), (5, "GO")])
def test_three_critical_disagreements_count_only_in_the_latest_thirty_days(desk, day, verdict):
    desk.configure(rest='[policy]\ncritical = [{ team = "Approve", person = "deny" }]')
    readiness = desk.export(GOOD + rows(3, "deny", "approve", start=2000, day=day, days=9)).seed()
    assert standing(readiness, "Overturns") == verdict


def test_a_misspelt_critical_pair_is_refused(desk):
    desk.configure(rest='[policy]\ncritical = [{ team = "aprove", person = "deny" }]')
    with pytest.raises(ConfigError, match=r'policy\.critical: "aprove".*Did you mean "approve"'):
        desk.export(GOOD).seed()


def test_a_late_decline_is_no_go_though_the_whole_history_clears_the_bar(desk):
    readiness = desk.export(rows(2000) + GOOD[300:] + rows(8, "deny", "approve", start=5000, day=91, days=1)).seed()
    assert (standing(readiness, "Consistency"), standing(readiness, "Drift")) == ("GO", "NO_GO")


def test_a_partial_replay_cannot_pass_before_the_newest_tickets_are_in(desk):
    readiness = desk.export(rows(1000) + rows(1000, "deny", start=1000)).seed(lambda planned: planned[:800])
    assert (standing(readiness, "Consistency"), standing(readiness, "Drift")) == ("GO", "NEED_MORE_DATA")


def test_one_blocked_side_effect_rules_out_every_slice(desk):
    readiness = desk.export(GOOD + rows(1, say="BLOCKED", start=2000)).seed()
    assert {readiness.verdict, *(s.verdict for s in readiness.slices)} == {"NO_GO"}


def test_a_decision_that_stays_with_people_is_never_go_and_blocks_nothing(desk):
    readiness = desk.configure(rest="[decisions]\napprove = {}\ndeny = { automate = false }").export(GOOD).seed()
    assert (readiness.verdict, part(readiness, "deny").verdict, readiness.coverage) == ("GO", "NO_GO", 0.5)
    assert readiness.level == pytest.approx(0.05 / (2 * 2))


@pytest.mark.parametrize("say", ["UNKNOWN", "CRASH"])
def test_a_run_with_no_answer_has_no_consistency_and_never_passes(desk, say):
    readiness = desk.export(rows(50, say=say)).seed()
    assert (readiness.consistency, readiness.lower_bound, readiness.slices) == (None, None, ())
    gate = desk.run("gate")
    assert (gate.returncode, gate.stdout.split(":")[0]) == (3, "NO_GO")


def test_an_empty_project_has_no_rates_and_never_passes(desk):
    found = desk.project.readiness().to_dict()
    assert [found[rate] for rate in ("consistency", "lower_bound", "unknown_rate", "error_rate")] == [None] * 4
    assert desk.run("gate").returncode == 4
    assert "%" not in desk.run("readiness").stdout
