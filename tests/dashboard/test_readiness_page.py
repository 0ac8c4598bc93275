import psutil
from playwright.sync_api import expect

from support.browsing import dashboard, settled
from support.desk import rows

AWKWARD = "Paid $40, refund $25 ![x](http://127.0.0.1:9/x) <b>now</b>"


def test_the_page_gives_the_answer_and_opens_to_a_transcript_shown_literally(desk, browser):
    queue = "![q](http://127.0.0.1:9/q)"
    missed = rows(1, "deny", start=900)[0] | {"Text": f"{AWKWARD} say:approve"}
    table = [row | {"Queue": queue} for row in [*rows(400), *rows(40, "deny", start=500), missed]]
    readiness = desk.configure('segment = "Queue"').export(table).seed()
    with dashboard(desk, browser) as page:
        expect(page.get_by_role("heading", name=readiness.headline)).to_be_visible()
        expect(page.get_by_test_id("stMetricValue")).to_have_text(["99.8%", "0.0%", "0.0%", "441"])
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
        page.get_by_role("combobox").click()
        page.get_by_role("option", name=f"{queue} / approve").click()
        expect(page.get_by_text("Held back on 40 of the 41 tickets")).to_be_visible()
        settled(page)
        page.get_by_text("Team: approve").click()
        expect(page.get_by_text(f"I read: {AWKWARD}")).to_be_visible()
        sockets = psutil.Process(page.server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_the_page_holds_up_when_empty_unanswered_undated_or_misconfigured(desk, browser):
    with dashboard(desk.edit('decided_at = "Solved"', ""), browser) as page:
        expect(page.get_by_role("heading", name="No verdict yet")).to_be_visible()
        desk.export(rows(1, "同意", "UNKNOWN")).seed()
        page.reload()
        expect(page.get_by_text("These tickets have no dates.")).to_be_visible()
        expect(page.get_by_test_id("stMetricValue").first).to_have_text("n/a")
        settled(page)
        desk.edit("decision =", "decison =")
        page.reload()
        expect(page.get_by_text('Did you mean "decision"?')).to_be_visible()
        desk.edit("decison =", "decision =")
        page.reload()
