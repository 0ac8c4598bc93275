"""An operations lead's whole visit, in Chromium."""

import json
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from secondchair import Live
from secondchair.formatting import percent
from support.browsing import dashboard, settled, visit
from support.desk import COMMAND, rows
from support.openid import Provider
from support.processes import free_port, running, until
from support.rollout import APPROVALS, DENIALS, GOOD, acting, calling, ready
from support.shop import open_shop, ticket
from support.standin import as_marked

SLOW = '[teams.slow]\nkind = "round_robin"\nagents = [{ name = "judge", instructions = "Take your time." }]\n'
PROXY = '[dashboard]\nuser_header = "X-User"\napprovers = ["lead@example.com"]\nviewers = ["*@example.com"]\n'


def overturns(project):
    (part,) = project.readiness().part("approve", "all")
    return next(criterion.detail for criterion in part.criteria if criterion.name == "Overturns")


@pytest.mark.slow
def test_open_drill_review_compare_approve_and_revoke_while_a_backtest_writes(desk, model, browser, prefect):
    missed = [
        row | {"Sum": str(900 - i)} for i, row in enumerate(rows(2, "deny", "approve", start=2000, day=85, days=1))
    ]
    desk.configure('amount = "Sum"', SLOW + "[replay]\nconcurrency = 1").edit(
        "[tickets]", 'default_team = "panel"\n[tickets]'
    )
    project = ready(desk, [row | {"Sum": "10"} for row in GOOD] + missed)
    hurry = threading.Event()
    model.script = lambda request: (hurry.wait(0.3) and None) or as_marked(request)
    command = [*COMMAND, "backtest", "--team", "slow"]
    with running(command, cwd=desk.folder, stdout=subprocess.DEVNULL) as backtest, dashboard(desk, browser) as page:
        until(lambda: project.overview.runs()[0].running and project.overview.runs()[0].done)
        with page.expect_popup() as opened:
            page.get_by_role("link", name="402", exact=True).click()
        expect(opened.value.get_by_text("402 tickets, largest amounts first")).to_be_visible()

        page.get_by_role("link", name="Review").click()
        page.get_by_label("Your name").fill("Ops lead")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Both are fine")).to_be_enabled()
        expect(page.get_by_text("Ticket 2000 say:approve")).to_be_visible()
        expect(page.get_by_text("I read:")).to_have_count(0)
        page.get_by_role("button", name="deny").click()
        expect(page.get_by_text("You judged that the person was right")).to_be_visible()
        expect(page.get_by_text("I read: Ticket 2000")).to_be_visible()
        settled(page)
        page.keyboard.press("s")
        until(lambda: "1 severe disagreement" in overturns(project))

        page.get_by_role("link", name="Compare").click()
        expect(page.get_by_role("heading", name="Neither is proved better")).to_be_visible()

        page.get_by_role("link", name="Rollout").click()
        expect(page.get_by_text("1 of 2 disagreements reviewed")).to_be_visible()
        expect(page.get_by_text("Running:")).to_be_visible()
        expect(page.get_by_role("link", name="Open in Prefect")).to_have_count(1)
        page.get_by_test_id("stBaseButton-primary").click()
        expect(page.get_by_role("heading", name="2 slices are live.")).to_be_visible()

        found = json.loads(desk.run("readiness", "--json").stdout)["slices"][0]
        assert project.permit().slices[0].evidence.lower_bound == found["lower_bound"]
        desk.run("report", "-o", "report.html")
        assert percent(found["lower_bound"]) in (desk.folder / "report.html").read_text("utf-8")
        expect(page.get_by_text(f"{percent(found['lower_bound'])} (UNKNOWN")).to_be_visible()

        page.get_by_role("button", name="Revoke now").click()
        expect(page.get_by_role("heading", name="Nothing is live.")).to_be_visible()
        hurry.set()
        assert backtest.wait() == 0
    assert {entry["by"] for entry in project.permit_log()} == {"Ops lead"} and project.readiness("slow").tickets == 802


@pytest.mark.slow
def test_the_signer_settles_an_action_that_the_team_calls_only_sometimes(desk, browser):
    project = ready(acting(desk, pay=""), calling("pay", 0.6, APPROVALS) + DENIALS)
    with dashboard(desk, browser) as page:
        visit(page, "rollout")
        page.get_by_label("Your name").fill("Ops lead")
        page.keyboard.press("Enter")
        expect(page.get_by_text("calls pay on 60% of tickets")).to_be_visible()
        page.get_by_role("combobox", name="Optional actions").click()
        page.get_by_role("option", name="pay").click()
        page.keyboard.press("Escape")
        expect(page.get_by_text("Carries out pay (if called).")).to_be_visible()
        page.get_by_test_id("stBaseButton-primary").click()
        expect(page.get_by_role("heading", name="2 slices are live.")).to_be_visible()
    assert [grant.optional_actions for grant in project.permit().slices] == [("pay",), ()]


@pytest.mark.parametrize(
    ("arguments", "settings"), [(["--address", "0.0.0.0"], ""), ([], '[dashboard]\nhosts = ["a.example"]')]
)
def test_beyond_loopback_it_refuses_to_start_without_sign_in(desk, arguments, settings):
    done = desk.configure(rest=settings).run("dashboard", *arguments, timeout=60)
    assert done.returncode == 2 and "approvers" in done.stderr


@pytest.mark.slow
def test_the_proxys_identity_decides_who_sees_and_who_signs(desk, browser):
    project = ready(desk.configure(rest=PROXY))

    def as_user(name):
        page.set_extra_http_headers({"X-User": name} if name else {})
        visit(page, "rollout")

    with dashboard(desk, browser) as page:
        for outsider in (None, "someone@elsewhere.example"):
            as_user(outsider)
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        as_user("clerk@example.com")
        expect(page.get_by_text("You are not on the list of approvers.")).to_be_visible()
        as_user("lead@example.com")
        page.get_by_test_id("stBaseButton-primary").click()
        expect(page.get_by_role("heading", name="2 slices are live.")).to_be_visible()
        for change in ('proxies = ["127.0.0.9"]\nuser_header = "X-User"', "login = true"):
            desk.configure(rest=PROXY.replace('user_header = "X-User"', change))
            as_user("lead@example.com")
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert {grant.approved_by for grant in project.permit().slices} == {"lead@example.com"}


AUTH = """
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "only-for-this-test-only-for-this-test"
client_id = "secondchair"
client_secret = "any"
server_metadata_url = "{provider}/.well-known/openid-configuration"
"""


@pytest.mark.slow
def test_an_address_that_the_openid_provider_has_verified_may_sign(desk, browser):
    project, port = ready(desk.configure(rest=PROXY.replace('user_header = "X-User"', "login = true"))), free_port()
    with Provider() as provider:
        (desk.folder / ".streamlit").mkdir()
        (desk.folder / ".streamlit/secrets.toml").write_text(AUTH.format(port=port, provider=provider.url))
        with dashboard(desk, browser, port, [provider.url]) as page:
            for verified in (False, True):  # after the first, the button is there again
                provider.claims = {"email": "lead@example.com", "email_verified": verified}
                with page.expect_event("load"):
                    page.get_by_role("button", name="Sign in").click()
                visit(page, "rollout")
            page.get_by_test_id("stBaseButton-primary").click()
            expect(page.get_by_role("heading", name="2 slices are live.")).to_be_visible()
    assert {grant.approved_by for grant in project.permit().slices} == {"lead@example.com"}


def test_a_route_that_did_not_finish_is_listed_and_settled_on_the_rollout_page(desk, browser):
    shop, row = open_shop(desk), ticket({"note": "fail"})
    with Live.load(shop.config) as live:
        live.decide(row)
    with dashboard(shop, browser) as page:
        visit(page, "rollout")
        expect(page.get_by_text("The action refund failed.")).to_be_visible()
        page.get_by_label("Your name").fill("Ops lead")
        page.get_by_label("Your name").press("Enter")
        page.get_by_role("combobox", name="Checked").click()
        page.get_by_role("option", name=row["Id"]).click()
        page.get_by_role("button", name="Settle").click()
        expect(page.get_by_text(f"Settled {row['Id']}.")).to_be_visible()
    assert shop.project.unfinished() == []
