"""Rulings and second decisions in Chromium."""

from playwright.sync_api import expect

from secondchair.warehouse.reviews import ReviewSelection
from support.browsing import button, dashboard, figure, follow, named, pick, sees, visit
from support.desk import rows
from support.processes import until
from support.rollout import GOOD


def with_misses(desk):
    """The larger of the two is recent, and the other old."""
    recent, old = (rows(1, "deny", "approve", start=start, day=day) for start, day in ((2000, 85), (2001, 2)))
    table = [row | {"Sum": "1"} for row in GOOD] + [recent[0] | {"Sum": "900"}, old[0] | {"Sum": "800"}]
    desk.configure('amount = "Sum"').export(table).seed()
    return desk.project


def rulings(project):
    found = project.results().reviewing.rulings(ReviewSelection()).rows
    return {(one.ticket_id, one.by): (one.ruling, one.severe, one.note) for one in found}


def test_a_ruling_survives_a_reload_says_whether_it_counts_and_can_be_changed(desk, browser):
    project = with_misses(desk)
    with dashboard(desk, browser, "review") as page:
        sees(named(page, "Ops lead"), "Ticket 2000 say:approve")
        expect(page.get_by_text("I read:")).to_have_count(0)
        button(page, "deny").dblclick()
        sees(page, "I read: Ticket 2000")
        assert desk.sql("SELECT count() FROM reviews") == [(1,)]
        page.keyboard.press("s")
        sees(page, "It counts against approve: 1 severe disagreement")
        page.get_by_label("Note").press_sequentially("Plainly fraud")
        until(lambda: rulings(project)["T-2000", "Ops lead"] == ("person_right", True, "Plainly fraud"))
        page.reload()
        sees(page, "You marked it as severe.")
        expect(page.get_by_label("Note")).to_have_value("Plainly fraud")
        page.keyboard.press("n")
        page.keyboard.press("n")
        sees(page, "Which decision is right?", "Ticket 2001")

        button(page, "deny").click()
        button(page, "Mark as severe").click()
        sees(page, "It does not count: the ticket is older than its slice's latest 30 days.")

        visit(page, "review?part=Rulings&severe=true&search=fraud")
        sees(page, "1 ruling,")
        follow(page, page.get_by_role("link", name="Change"))
        button(page, "Take back severe").click()
        sees(page, "Mark as severe")
        pick(page, "Your ruling", "Both are fine")
        until(lambda: rulings(project)["T-2000", "Ops lead"] == ("both_fine", False, "Plainly fraud"))
    assert "0 severe" in next(c.detail for c in project.readiness().slices[0].criteria if c.name == "Overturns")


def test_two_reviewers_get_different_tickets_both_rulings_stand_and_an_empty_queue_says_why(desk, browser):
    project = with_misses(desk.export(GOOD))
    with dashboard(desk, browser, "review") as page:
        sees(named(page, "Ops lead"), "Ticket 2000")
        other = page.another("review", "Deputy")
        expect(other.get_by_text("Ticket 2000")).to_have_count(0)
        for left in ("2 tickets left", "1 ticket left"):
            sees(other, left)
            button(other, "Skip").click()
        sees(other, "you skipped 2, and other reviewers have 1 open")

        visit(other, "review?ticket=T-2000")
        button(other, "deny").click()
        sees(other, "Your ruling")
        button(page, "approve").click()
        sees(page, "Deputy", "the person was right")
        visit(page, "ticket?id=T-2000")
        sees(page, "the person was right", "the team was right")
        assert (readiness := project.readiness()).adjudicated == readiness.consistency

        desk.edit("the policy", "a new policy")
        visit(page, "review")
        sees(page, "Nothing has been replayed for this version yet.")


def test_second_decisions_are_blind_and_each_is_taken_once(desk, browser):
    desk.export(GOOD).seed()
    with dashboard(desk, browser, "review?part=Second+decisions") as page:
        named(page, "Ops lead").get_by_role("spinbutton", name="Tickets to draw").fill("3")
        button(page, "Draw a sample").dblclick()
        sees(page, "0 answered, 3 waiting.")
        other = page.another("review?part=Second+decisions", "Deputy")
        texts = [each.locator(".verbatim").inner_text() for each in (page, other)]
        assert texts[0] != texts[1] and "T-" not in page.get_by_role("tabpanel").inner_text()
        pick(page, "Your decision", texts[0].split(":")[1])
        button(page, "Save, and next").dblclick()
        sees(page, "1 answered, 2 waiting.")
        pick(other, "Your decision", "deny" if "approve" in texts[1] else "approve")
        button(other, "Save, and next").click()
        sees(other, "2 answered, 1 waiting.", "a colleague has them open")
        visit(page, "")
        expect(figure(page, "People agree with each other")).to_have_text("66.7%")
    assert desk.sql("SELECT list_sort(list(decided_by)) FROM second_sample") == [(["Deputy", "Ops lead", None],)]
