import re
import signal
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from secondchair.formatting import percent
from support.browsing import button, dashboard, figure, follow, named, pick, sees, visit
from support.desk import COMMAND, rows
from support.processes import running
from support.rollout import GOOD, seed_probe
from support.routing import queue, routing_desk

AWKWARD = "Paid $40, refund $25 ![x](http://127.0.0.1:9/x) <b>now</b> -> me@example.com :smile:"
PAGES = [
    "",
    "?table=Segments",
    "?table=Baselines",
    "?table=Fresh+tickets",
    "review",
    "review?part=Rulings",
    "review?part=Second+decisions",
    "review?part=Patterns",
    "tickets",
    "what-if",
    "compare",
    "team-health",
    "rollout",
    "live-tickets",
]
OUTSIDE_LINKS = ".stMain a:not([href^='./'])"


def listed(page):
    total = re.compile(r"([\d,]+) tickets?, largest")
    expect(main := page.locator(".stMain")).to_contain_text(total, use_inner_text=True)
    return int(total.search(main.inner_text())[1].replace(",", ""))


def test_users_text_is_shown_literally_and_whole_on_every_page_and_nothing_is_fetched(desk, browser):
    odd = {"Queue": "![q](http://127.0.0.1:9/q)"}
    text, decision = f"{AWKWARD} {'word ' * 10_000}The end. say:approve", "see www.example.com -> a@example.com"
    missed = rows(1, decision, start=900)[0] | {"Id": "![i](http://127.0.0.1:9/i)&a=#", "Text": text}
    desk.configure('segment = "Queue"').export(
        [row | odd for row in [*rows(400), *rows(40, "deny", start=500), missed]]
    ).seed()
    seed_probe(desk).approve(by="![n](http://127.0.0.1:9/n)")
    with dashboard(desk, browser, "tickets?outcome=disagree") as page:
        sees(page, AWKWARD)
        follow(page, page.locator(".tickets > a"))
        assert (
            page.another(page.url.removeprefix(f"{page.home}/"))
            .locator(".verbatim")
            .first.inner_text()
            .startswith(text)
        )
        visit(page, "review")
        labels = named(page, "<i>Lead</i>").get_by_role("button").all_inner_texts()
        assert any(decision in label.replace("\u2060", "") for label in labels)
        for path in PAGES:
            visit(page, path)
            assert not page.locator(OUTSIDE_LINKS).count(), path
        sockets = psutil.Process(page.server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_it_leads_with_the_safe_share_and_each_cell_and_mark_leads_to_its_tickets(desk, browser):
    thin = rows(3, "deny", "UNKNOWN", start=3000, day=-40, days=1)
    desk.export(GOOD + rows(197, say="UNKNOWN", start=2000) + thin).seed()
    with dashboard(desk, browser) as page:
        sees(page, "80% of the queue is proved safe to automate.", "Next step. Have an engineer run")
        expect(figure(page, "Decided by the team")).to_have_text("800")
        expect(page.get_by_text("Held back on").first).to_be_hidden()
        page.get_by_text("Every check is met").first.click()
        sees(page, "Held back on")
        follow(page, page.locator(".matrix").get_by_role("link", name="197"))
        assert listed(page) == 197
        pick(page, "Outcome", "Agrees")
        sees(page, "400 tickets, largest")
        assert "outcome=agree" in page.url
        page.go_back()
        sees(page, "197 tickets, largest")

        visit(page, "")
        chart = page.get_by_test_id("stVegaLiteChart").last
        expect(hollow := chart.locator(".mark-symbol path[fill='transparent']")).to_have_count(1)
        line = chart.locator(".mark-line path").bounding_box()
        assert line["x"] > hollow.bounding_box()["x"] + 40
        follow(page, hollow)
        sees(page, "3 tickets, largest", "Only tickets from 17 Nov 2025")


def test_a_search_finds_words_in_any_order_part_of_an_id_and_a_precedent_but_not_a_fields_name(desk, browser):
    table = rows(100, Customer="C-1")
    table[99] |= {"Id": "ZD-48213", "Text": "My kettle broke. I want a refund. say:approve"}
    table[0] |= {"Id": "OLD-1"}
    desk.configure('fields = ["Customer"]', team='[teams.baseline]\nkind = "precedent"\n').export(table).seed()
    with dashboard(desk, browser, "tickets") as page:
        for words, expected in {
            "refund kettle": "1 ticket, largest",
            "customer": "There is no such ticket.",
            "4821": "ZD-48213",
            "OLD-1": "Set aside for the team to learn from",
        }.items():
            page.get_by_label("Search").fill(words)
            page.keyboard.press("Enter")
            sees(page, expected)


def test_the_downloaded_report_has_the_pages_words_and_fits_a_sheet_of_paper(desk, browser, tmp_path):
    desk.configure(rest="[decisions]\napprove = {}\ndeny = { automate = false }").export(GOOD).seed()
    with dashboard(desk, browser) as page:
        expect(page.locator('[data-label="Verdict"]')).to_have_text(verdicts := ["✓ Ready", "– Stays with people"])
        with page.expect_download() as download:
            button(page, "Sign-off report").click()
        download.value.save_as(tmp_path / "report.html")
    with browser.new_page(viewport={"width": 688, "height": 1000}) as paper:  # A4 within its margins
        paper.emulate_media(media="print")
        paper.set_content((tmp_path / "report.html").read_text("utf-8"))
        assert paper.locator('[data-label="Verdict"]').all_inner_texts() == verdicts
        assert paper.evaluate("document.documentElement.scrollWidth") <= 688


def test_what_if_promises_what_readiness_then_shows(desk, browser):
    table = GOOD + rows(24, "deny", "approve", start=2000)
    desk.configure(rest="[policy]\nmin_days = 20\n").export(table).seed()
    with dashboard(desk, browser, "what-if") as page:
        sees(page, "49% of the queue is proved safe", "This is the bar now.")
        pick(page, "Try a bar", "80%")
        sees(page, "add this line just below [policy]")
        promised = page.locator("h3").inner_text()
        desk.edit("[policy]\n", f"[policy]\n{page.locator('pre').inner_text()}\n")
        visit(page, "")
        assert page.locator("h1").inner_text() == promised == "100% of the queue is proved safe to automate."


def test_undated_tickets_show_the_lasting_blocker_first_and_those_set_aside_are_counted(desk, browser):
    desk.configure(team='[teams.baseline]\nkind = "precedent"\n').edit('decided_at = "Solved"', "")
    desk.export(rows(20) + rows(10, "deny", start=100)).seed()
    with dashboard(desk, browser) as page:
        expect(page.locator('[data-label="Why"]').first).to_have_text("No dates")
        sees(page, "Next step. Take this to an engineer. In approve: Its tickets have no dates")
        follow(page, page.get_by_role("row", name="to learn from").get_by_role("link"))
        assert listed(page) == 15


@pytest.mark.slow
def test_every_page_holds_up_when_empty_with_one_undated_ticket_or_with_46_chinese_decisions(desk, browser):
    def tour():
        for path in PAGES:
            visit(page, path)
            expect(page.get_by_text("This cannot be shown")).to_have_count(0)
            too_wide = "[...document.querySelectorAll('.stMain, .table')].some(e => e.scrollWidth > e.clientWidth + 1)"
            assert not page.evaluate(too_wide), path

    names = [f"决定{i}" for i in range(46)]
    desk.edit('decided_at = "Solved"', "").edit(
        "[models", "[decisions]\n" + "".join(f'"{n}" = {{}}\n' for n in names) + "[models"
    )
    with dashboard(desk, browser) as page:
        page.set_viewport_size({"width": 390, "height": 2600})
        sees(page, "No verdict yet")
        tour()
        desk.export(rows(1, names[0], "UNKNOWN")).seed()
        visit(page, "")
        sees(page, "No part of the queue is proved safe")  # not what it remembered
        tour()
        many = [row for i, name in enumerate(names) for row in rows(3, name, names[i - i % 2], start=10 * i)]
        desk.edit("the policy", "商品在运输途中损坏").export(
            [row | {"Text": "无理由退货 " + row["Text"]} for row in many]
        ).seed()
        tour()
        visit(page, "tickets?since=soon")
        sees(page, 'The "since" in this page\'s address cannot be read.')
        desk.edit("decision =", "decison =")
        visit(page, "")
        sees(page, 'Did you mean "decision"?')


def test_a_scoped_verdict_leads_with_its_share_and_links_to_each_side(desk, browser, prefect):
    found = routing_desk(desk, queue(3000)).project.backtest()
    with dashboard(desk, browser) as page:
        expect(page.get_by_role("heading", name=found.headline)).to_be_visible()
        follow(page, page.locator('[data-label="Answered"] > a').first)
        assert listed(page) == found.slices[0].answered < found.slices[0].scope.proposed
        visit(page, "what-if")
        expect(cells := page.locator('[data-label="Proved safe"]')).to_have_count(5)
        shares = cells.all_inner_texts()
        assert [shares[1], *shares[3:]] == [percent(share, 0) for share in found.estimates.at_bars.values()]
        visit(page, "?table=Baselines")
        sees(page, "The embedded baseline alone (an estimate)")
        visit(page, "")
        follow(page, page.get_by_role("link", name="see all").first)
        assert listed(page) == sum(part.answered for part in found.ready)
        button(page, "Page 2").click()
        page.wait_for_url("**/*page=2*")


def test_it_stops_on_sigterm_after_its_output_has_been_closed(desk):
    with running([*COMMAND, "dashboard"], cwd=desk.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        assert b"The dashboard is at" in server.stdout.readline()
        server.stdout.close()
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) in (0, -signal.SIGTERM)
