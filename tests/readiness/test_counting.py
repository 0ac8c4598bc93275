"""What may be counted, and what each new try costs."""

import pytest

from support.desk import rows

MIXED = rows(100) + rows(100, "deny", start=1000)


def test_outcomes_past_a_gap_stay_pending_until_it_is_filled(desk):
    readiness = desk.export(MIXED).seed(lambda planned: planned[:30] + planned[31:])
    assert (readiness.tickets, readiness.pending, len(desk.outcomes())) == (30, 170, 30)
    assert desk.seed().tickets == 200


def test_an_error_is_no_gap(desk):
    assert desk.export(MIXED + rows(5, say="CRASH", start=2000)).seed().pending == 0


def test_a_limit_samples_the_whole_file_not_its_top(desk):
    counts = {s.decision: s.answered for s in desk.export(MIXED).seed(lambda planned: planned[:60]).slices}
    assert min(counts["approve"], counts["deny"]) >= 20


def test_a_later_import_is_a_batch_of_its_own_and_breaks_no_prefix(desk):
    desk.export(MIXED).seed(lambda planned: planned[:50])
    desk.export(rows(40, start=3000), "exports/later.csv")
    assert desk.seed(lambda planned: []).tickets == 50
    assert desk.seed(lambda planned: planned[-40:]).tickets == 90


def test_a_corrected_decision_is_scored_again_with_no_replay_and_keeps_its_history(desk):
    desk.export(MIXED).seed()
    assert desk.export([MIXED[0] | {"Outcome": "deny"}, *MIXED[1:]]).project.import_tickets().updated == 1
    readiness = desk.project.readiness()
    assert (readiness.disagree, readiness.pending) == (1, 0)
    assert desk.sql("SELECT ticket_id, previous_decision, human_decision FROM corrections") == [
        ("T-0", "approve", "deny")
    ]


def test_changed_text_makes_only_that_ticket_pending(desk):
    desk.export(MIXED).seed()
    desk.export([MIXED[0] | {"Text": "Reworded say:deny"}, *MIXED[1:]]).project.import_tickets()
    assert (desk.project.readiness().tickets, desk.project.readiness().pending) == (199, 1)
    assert (desk.seed().tickets, desk.outcomes()["T-0"]["agent_decision"]) == (200, "deny")


def test_looking_again_is_free_but_each_new_version_is_held_to_a_stricter_level(desk):
    first = desk.export(MIXED).seed()
    assert desk.export(rows(5, start=3000), "exports/later.csv").seed().level == first.level
    second = desk.edit("Apply the policy.", "Apply the rules.").seed()
    assert (second.attempt, second.level) == (2, pytest.approx(first.level / 3))
    assert desk.edit("Apply the rules.", "Apply the policy.").project.readiness().attempt == 1


def test_a_confidence_cut_off_is_a_new_attempt_but_no_new_version(desk):
    doubtful = [row | {"Text": "unsure " + row["Text"]} for row in rows(20, "deny", "approve", start=2000)]
    before = desk.export(MIXED + doubtful).seed()
    after = desk.configure(rest="[policy]\nmin_confidence = 0.8").project.readiness()
    assert (after.version, after.attempt, after.disagree) == (before.version, 2, 0)
    assert after.unknown_reasons == {"low_confidence": 20}
    assert desk.outcomes()["T-2000"]["agent_decision"] is None


def test_more_slices_are_a_new_attempt_and_fewer_earn_nothing_back(desk):
    desk.configure('segment = "Queue"', "[decisions]\napprove = {}\ndeny = {}")
    first = desk.export([row | {"Queue": "a"} for row in MIXED]).seed()
    assert desk.edit("deny = {}", "deny = { automate = false }").project.readiness().level == first.level
    desk.edit("deny = { automate = false }", "deny = {}").export(rows(5, start=3000, Queue="b"), "exports/b.csv")
    assert desk.seed().level == pytest.approx(0.05 / (5 * 6))


def test_from_the_second_attempt_fresh_tickets_are_judged_apart(desk):
    assert desk.export(MIXED).seed().fresh is None
    assert desk.edit("Apply the policy.", "Patched.").seed().fresh.tickets == 0
    fresh = desk.export(rows(30, "deny", "approve", start=3000), "exports/later.csv").seed().fresh
    assert (fresh.tickets, fresh.consistency, fresh.verdict) == (30, 0, "NO_GO")


def test_new_ids_for_old_tickets_neither_double_them_nor_make_them_fresh(desk):
    desk.export(MIXED).seed()
    desk.edit("Apply the policy.", "Patched.").seed()
    readiness = desk.edit('id = "Id"', "").seed()
    assert (readiness.tickets, readiness.fresh.tickets) == (200, 0)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("Apply the policy.", "Apply the policy!", "the instructions of judge"),
        ('model = "stand-in"', 'model = "other"', "models.default.model"),
        ('text = ["Text"]', 'text = ["Text"]\nfields = ["Id"]', "tickets.fields"),
    ],
)
def test_a_change_to_the_team_is_a_new_version_and_the_message_names_it(desk, old, new, named):
    before = desk.export(MIXED).seed(lambda planned: planned[:40])
    after = desk.edit(old, new).project.readiness()
    assert (after.version != before.version, after.tickets, after.pending) == (True, 0, 200)
    assert f"last ran: {named}." in after.notes[0]
    assert desk.seed(lambda planned: planned[:10]).tickets == 10


def test_keys_concurrency_and_thresholds_are_no_part_of_the_version(desk):
    before = desk.export(MIXED).seed().version
    desk.configure(rest="[replay]\nconcurrency = 3\ntimeout_seconds = 9\n[policy]\nmin_consistency = 0.9")
    assert desk.edit('model = "stand-in"', 'model = "stand-in"\napi_key_env = "OTHER"').project.version() == before
