import psutil
import pytest
from playwright.sync_api import expect

from support.browsing import dashboard, settled, visit
from support.desk import rows
from support.rollout import seed_probe
from support.routing import queue, routing_desk

AWKWARD = "Paid $40, refund $25 ![x](http://127.0.0.1:9/x) <b>now</b>"
PAGES = [
    "",
    "?table=Segments",
    "review",
    "review?part=Patterns",
    "tickets",
    "what-if",
    "compare",
    "team-health",
    "rollout",
]


def test_users_text_is_shown_literally_on_every_page_and_nothing_is_fetched(desk, browser):
    queue = "![q](http://127.0.0.1:9/q)"
    missed = rows(1, "deny", start=900)[0] | {"Id": "![i](http://127.0.0.1:9/i)", "Text": f"{AWKWARD} say:approve"}
    table = [row | {"Queue": queue} for row in [*rows(400), *rows(40, "deny", start=500), missed]]
    readiness = desk.configure('segment = "Queue"').export(table).seed()
    seed_probe(desk).approve(by="![n](http://127.0.0.1:9/n)")
    with dashboard(desk, browser) as page:
        expect(page.get_by_role("heading", name=readiness.headline)).to_be_visible()
        expect(page.get_by_test_id("stMetricValue")).to_have_text(["99.8%", "0.0%", "0.0%", "441", "909", "2.3"])
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
        page.get_by_role("combobox").click()
        page.get_by_role("option", name=f"{queue} / approve").click()
        expect(page.get_by_text("Held back on 40 of the 41 tickets")).to_be_visible()
        settled(page)
        page.get_by_text("Team: approve").click()
        expect(page.get_by_text(f"I read: {AWKWARD}")).to_be_visible()
        for path in PAGES[1:]:
            visit(page, path)
        sockets = psutil.Process(page.server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.slow
def test_every_page_holds_up_when_empty_with_one_undated_ticket_or_with_46_chinese_decisions(desk, browser):
    def tour(paths=PAGES):
        for path in paths:
            visit(page, path)
            expect(page.get_by_text("The project cannot be shown")).to_have_count(0)

    names = [f"决定{i}" for i in range(46)]
    desk.edit('decided_at = "Solved"', "").edit(
        "[models", "[decisions]\n" + "".join(f'"{n}" = {{}}\n' for n in names) + "[models"
    )
    with dashboard(desk, browser) as page:
        expect(page.get_by_role("heading", name="No verdict yet")).to_be_visible()
        tour()
        visit(page, "tickets")
        expect(page.get_by_text("Nothing has been replayed for this version yet.")).to_be_visible()
        desk.export(rows(1, names[0], "UNKNOWN")).seed()
        visit(page, "")
        expect(page.get_by_role("heading", name="No slice is ready")).to_be_visible()  # not what it remembered
        tour()
        many = [row for i, name in enumerate(names) for row in rows(3, name, names[i - i % 2], start=10 * i)]
        desk.edit("the policy", "商品在运输途中损坏").export(
            [row | {"Text": "无理由退货 " + row["Text"]} for row in many]
        ).seed()
        tour([*PAGES, "?table=Baselines", "?table=Fresh+tickets"])
        desk.edit("decision =", "decison =")
        visit(page, "")
        expect(page.get_by_text('Did you mean "decision"?')).to_be_visible()


def test_a_scoped_verdict_leads_with_its_share_and_links_to_each_side(desk, browser, prefect):
    found = routing_desk(desk, queue(3000)).project.backtest()
    with dashboard(desk, browser) as page:
        expect(page.get_by_role("heading", name=found.headline)).to_be_visible()
        expect(page.get_by_text("The embedded baseline alone would take about")).to_be_visible()
        visit(page, "tickets?scope=in")
        expect(page.get_by_text(f"{sum(part.answered for part in found.ready):,} tickets, largest")).to_be_visible()
