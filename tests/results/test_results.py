import json

from secondchair.readiness.impact import impact
from secondchair.records import Outcome
from secondchair.warehouse.selection import Selection
from support.desk import rows
from support.rollout import GOOD


def worded(table, words):
    return [row | {"Text": f"{words} {row['Text']}"} for row in table]


def test_money_at_risk_is_per_thousand_tickets_by_direction_and_only_in_ready_slices(desk):
    table = [row | {"Sum": "1"} for row in GOOD + rows(196, say="UNKNOWN", start=2000)]
    table += rows(3, "deny", "approve", start=3000, Sum="100") + rows(1, "approve", "deny", start=4000, Sum="-40")
    found = impact(desk.configure('amount = "Sum"').export(table).seed())
    assert (found.automated, found.wrong, found.money) == (804, 4, 340)
    assert [(m.proposed, m.tickets, m.money) for m in found.mistakes] == [("approve", 3, 300), ("deny", 1, 40)]


def test_the_queue_starts_with_the_largest_amounts_mixes_in_agreements_and_reviews_alter_nothing(desk):
    missed = [
        row | {"Sum": str(100 + i)} for i, row in enumerate(rows(8, "deny", "approve", start=2000, day=80, days=5))
    ]
    before = desk.configure('amount = "Sum"').export([row | {"Sum": "1"} for row in GOOD] + missed).seed()
    results, seen = desk.project.results(), []
    while waiting := results.reviewing.queue(Selection()).next:
        seen.append(results.ticket(waiting[0]))
        results.reviewing.rule(
            waiting[0], by="Ops lead", ruling="team_right" if len(seen) % 2 else "person_right", severe=True
        )
    assert [row.amount for row in seen if row.run.outcome == "disagree"] == list(range(107, 99, -1))
    assert [row.run.outcome for row in seen].count("agree") == 2 and "agree" in [row.run.outcome for row in seen[:6]]
    after = desk.project.readiness()
    assert after.counts == before.counts and after.adjudicated > after.consistency
    assert "8 severe disagreements" in " ".join(after.part("approve", "all")[0].reasons)


def test_a_two_percent_pocket_of_errors_stands_out_by_its_words(desk):
    pocket = worded(rows(20, "deny", "approve", start=5000), "my gift")
    readiness = desk.export(worded(rows(980), "my parcel") + pocket).seed()
    (pattern,) = desk.project.results().patterns(readiness)
    assert pattern.share_of_slice == 0.02 and "gift" in pattern.terms[0].text
    assert all(term.text != "my" for term in pattern.terms)


def test_compare_pairs_tickets_even_across_different_fields(desk):
    doubtful = worded(rows(30, start=2000), "unsure")
    old = desk.export(GOOD + doubtful).seed().version
    desk.sql("UPDATE replays SET agent_decision = NULL, reason = 'abstained' WHERE confidence < 0.8")
    desk.configure('fields = ["Id"]').seed()
    found = json.loads(desk.run("compare", old[:6], "panel", "--json").stdout)
    assert [found[key] for key in ("verdict", "tickets", "fixed", "broken", "changes")] == [
        "BETTER",
        830,
        30,
        0,
        ["tickets.fields"],
    ]
    assert "less often" in desk.run("compare", "panel", old).stdout
    assert desk.project.overview.compare(old, "panel", fixed=True)[1].total == 30


def test_the_report_is_self_contained_and_quotes_tickets_only_when_asked(desk):
    project = desk.export(GOOD + worded(rows(1, "deny", "approve", start=2000), "<script>PRIVATE</script>")).project
    readiness, plain, full = desk.seed(), project.report(), project.report(with_tickets=True)
    assert readiness.headline in plain and readiness.version in plain and "PRIVATE" not in plain
    assert "&lt;script&gt;PRIVATE" in full and not any(
        outside in full for outside in ("<script", "src=", "href=", "url(")
    )


def test_the_report_has_the_pages_words_for_a_decision_that_stays_with_people(desk):
    desk.configure(rest="[decisions]\napprove = {}\ndeny = { automate = false }").export(GOOD).seed()
    row = next(row for row in desk.project.report().split("<tr>") if ">deny<" in row)
    assert "Stays with people" in row and "Not ready" not in row


def test_lists_are_paged_and_a_huge_transcript_loads_only_on_demand(desk):
    desk.export(rows(100_000, "deny", "approve")).seed()
    desk.sql("""
        UPDATE replays SET transcript = to_json([{'speaker': 'judge', 'kind': 'message', 'text': repeat('x', 1000000)}])
        WHERE ticket_id LIKE 'T-9999_'
    """)
    results = desk.project.results()
    first, second = (results.tickets(Selection(outcome=Outcome.DISAGREE, page=page)) for page in (1, 2))
    assert (first.total, len(first.rows), second.rows[0].ticket_id) == (100_000, 20, "T-99979")
    assert len(repr(first)) < 10_000 < len(results.ticket(first.rows[0].ticket_id).run.transcript[0].text)
