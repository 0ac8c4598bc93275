"""Watching live traffic, and stopping it, in Chromium."""

import duckdb
import pytest
from filelock import FileLock
from playwright.sync_api import expect

from secondchair import Live
from secondchair.gate.permits import Permits
from secondchair.gate.stores import store_of
from support.browsing import button, dashboard, figure, follow, named, pick, sees, visit
from support.desk import rows
from support.processes import until
from support.rollout import audited, ready
from support.shop import history, open_shop, ticket


def live_slices(project):
    return [grant.decision for grant in project.permit().slices]


def test_revoking_a_slice_that_someone_else_has_revoked_touches_no_other(desk, browser):
    (project := ready(desk)).approve(by="Ops lead")
    with dashboard(desk, browser, "rollout") as page:
        button(page, "Revoke these").click()
        sees(page, "Choose the slices first.")
        other = page.another("rollout", "Deputy")
        for each in (page, other):
            pick(each, "Slices to revoke", "deny")
        other.get_by_label("Why (for the log)").fill("Too strict")
        button(other, "Revoke these").dblclick()
        sees(other, "Revoked deny.", "1 slice is live.", "deny was revoked by Deputy", "approved again below")
        expect(other.get_by_label("Why (for the log)")).to_have_value("")
        pick(page, "Period", "Today")
        sees(page, "1 slice is live.")  # the page is drawn again, and the choice is still made
        button(page, "Revoke these").click()
        sees(page, "deny was already revoked.")
    assert live_slices(project) == ["approve"]
    assert [(e["by"], e["reason"]) for e in project.permit_log() if e["event"] == "revoked"] == [
        ("Deputy", "Too strict")
    ]


def test_the_stop_button_works_with_the_warehouse_held_or_the_config_broken(desk, browser):
    project = ready(desk)
    warehouse, config = project.config.paths.warehouse, desk.config.read_text()

    def stop():
        page.goto(f"{page.home}/rollout")
        button(named(page, "Ops lead"), "Revoke everything").click()
        expect(page.get_by_role("heading", name="Nothing is live.")).to_be_visible()
        assert live_slices(project) == [] and project.permit_log()[-1]["by"] == "Ops lead"

    with dashboard(desk, browser) as page:
        for hold in (lambda: duckdb.connect(warehouse), lambda: FileLock(warehouse.with_suffix(".lock"))):
            project.approve(by="Ops lead")
            with hold():
                stop()
            sees(page, "approved again below")
        for typo in (config.replace("decision =", "decison ="), config.replace('"Outcome"', '"Outcome')):
            desk.config.write_text(config)
            project.approve(by="Ops lead")
            desk.config.write_text(typo)
            stop()
            sees(page, "This cannot be shown.")


@pytest.mark.slow
def test_the_page_leads_with_what_was_executed_and_then_with_the_audits_revocation(desk, browser):
    shop = open_shop(desk, daily_executions=50)
    paid, failing = [ticket(amount=20), ticket(amount=35.5)], ticket({"note": "fail"})
    with Live.load(shop.config) as live:
        for row in (*paid, failing, ticket({"amount": 30})):
            live.decide(row)
    with dashboard(shop, browser, "rollout") as page:
        for label, value in {"Executed": "2", "Paid": "55.50", "Handed to people": "1", "Did not finish": "1"}.items():
            expect(figure(page, label)).to_have_text(value)
        sees(page, "A value unlike the evidence", "3 of 50", "The action refund failed.")

        other = page.another("rollout", "Deputy")
        for each in (named(page, "Ops lead"), other):
            pick(each, "Checked", failing["Id"])
            sees(each, "Settle")
        for each in (page, other):
            button(each, "Settle").dblclick()
            sees(each, f"{failing['Id']} is settled.")
        assert "Ops lead" in store_of(shop.project.config.paths).find(failing["Id"]).detail

        refused = [row | {"Outcome": "deny", "Paid": ""} for row in history(400, start=20_000, day=95, days=5)[:400]]
        shop.export(refused, "exports/later.csv").seed()
        assert [grant.decision for grant, _ in audited(shop).revoked] == ["approve"]
        visit(page, "rollout")
        sees(page, "approve was revoked by the audit", "and paid 55.50", "The way back. Have the team put right")
        follow(page, page.get_by_role("link", name="where people differed"))
        sees(page, "Team: approve, person: deny")
        visit(page, "rollout")
        follow(page, page.get_by_role("link", name="2 tickets"))
        follow(page, page.get_by_role("link", name=paid[1]["Id"], exact=True))
        sees(page, '"amount": 35.5')


@pytest.mark.slow
def test_the_log_keeps_each_change_in_sight_under_piles_of_renewals(desk, browser):
    project = ready(desk.configure('amount = "Sum"'), rows(400, Sum="10") + rows(400, "deny", start=1000, Sum="10"))
    for cap in (200, 100):
        permit = project.approve(by="Ops lead", max_amount=cap)
    for _ in range(20):
        Permits(store_of(project.config.paths)).renew(permit, permit.slices)
    with dashboard(desk, browser, "rollout") as page:
        sees(page, "Amount cap: 100.00 (was 200.00)", f"panel ({permit.version[:8]})")
        page.get_by_text("Show the 40 renewals too").click()
        sees(page, "44 entries")
        button(page, "Page 3").click()
        until(lambda: page.get_by_text("Approved by Ops lead").count() == 4 or page.wait_for_timeout(50))
