"""Approving in Chromium."""

import json
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from secondchair.formatting import percent
from support.browsing import button, dashboard, draft, named, pick, sees, sign, visit
from support.desk import COMMAND, rows
from support.processes import running, until
from support.rollout import APPROVALS, DENIALS, GOOD, acting, calling, ready, seed_probe
from support.standin import as_marked

SECOND_TEAM = '[teams.slow]\nkind = "round_robin"\nagents = [{ name = "judge", instructions = "Take your time." }]\n'
PRICED = [row | {"Sum": "10"} for row in GOOD]


def two_teams(desk, more=""):
    return desk.configure('amount = "Sum"', SECOND_TEAM + more).edit("[tickets]", 'default_team = "panel"\n[tickets]')


def terms(project):
    return [(grant.decision, grant.share, grant.max_amount) for grant in project.permit().slices]


def test_a_draft_is_signed_once_and_only_while_its_evidence_and_the_permit_stand(desk, browser):
    project = ready(desk)
    with dashboard(desk, browser, "rollout") as page:
        draft(named(page, "Ops lead"))
        sees(page, "Agrees on at least")
        desk.export([row | {"Outcome": "deny"} for row in APPROVALS[:40]] + APPROVALS[40:] + DENIALS)
        project.import_tickets()
        button(page, "Sign as shown").click()
        sees(page, "Nothing was signed", "approve is no longer ready")
        button(page, "Review the changes").click()  # with that slice still chosen
        sees(page, "Only a GO slice can be approved.")
        assert project.permit() is None

        visit(page, "rollout")
        draft(page, share=10)
        other = page.another("rollout", "Deputy")
        button(other, "Review the changes").dblclick()
        sees(other, "Not live")
        assert project.permit() is None
        button(other, "Sign as shown").dblclick()
        sees(other, "Signed by Deputy: deny.", "1 slice is live.")
        button(page, "Sign as shown").click()
        sees(page, "deny was approved by Deputy.", "1 slice is live.")
    assert [(entry["by"], entry["share"]) for entry in project.permit_log()] == [("Deputy", 0.05)]


def test_every_change_is_shown_as_before_and_after_and_an_invalid_form_signs_nothing(desk, browser):
    project = ready(two_teams(desk), PRICED)
    project.approve(by="Ops lead", share=0.5, max_amount=200, decisions=["approve"])
    desk.seed(team="slow")
    seed_probe(desk, team="slow")
    with dashboard(desk, browser, "rollout") as page:
        sign(named(page, "Ops lead"))
        assert terms(project) == [("approve", 0.5, 200)]

        draft(page, share=100)
        sees(page, "The share must be above 0 and at most")
        expect(page.get_by_role("button", name="Sign as shown")).to_have_count(0)
        draft(page, share=20, cap=150)
        sees(page, "Share: 50%", "Share: 20%", "Amount cap: 200.00", "Amount cap: 150.00")
        expect(page.get_by_role("spinbutton", name="Share of their tickets")).to_have_value("20")
        button(page, "Cancel").click()
        draft(page)  # with what was typed before
        button(page, "Sign as shown").click()
        sees(page, "Share: 20% (was 50%) · Amount cap: 150.00 (was 200.00)")

        visit(page, "rollout?team=slow")
        page.get_by_role("button", name="Remove approve").click()
        draft(page)
        sees(page, "approve of panel is revoked, since a permit is for one version")
        button(page, "Cancel").click()
        expect(page.get_by_role("button", name="Sign as shown")).to_have_count(0)
    assert terms(project) == [("approve", 0.2, 150)]


@pytest.mark.slow
def test_the_signer_settles_an_action_that_the_team_calls_only_sometimes(desk, browser):
    project = ready(acting(desk, pay=""), calling("pay", 0.6, APPROVALS) + DENIALS)
    with dashboard(desk, browser, "rollout") as page:
        draft(named(page, "Ops lead"))
        sees(page, "calls pay on 60% of tickets")
        pick(page, "Optional actions", "pay")
        sign(page)
    assert [grant.optional_actions for grant in project.permit().slices] == [("pay",), ()]


@pytest.mark.slow
def test_review_approve_and_revoke_while_a_backtest_writes(desk, model, browser, prefect):
    missed = [row | {"Sum": "900"} for row in rows(2, "deny", "approve", start=2000, day=85, days=1)]
    project, hurry = ready(two_teams(desk, "[replay]\nconcurrency = 1"), PRICED + missed), threading.Event()
    model.script = lambda request: (hurry.wait(0.3) and None) or as_marked(request)
    with (
        running([*COMMAND, "backtest", "--team", "slow"], cwd=desk.folder, stdout=subprocess.DEVNULL) as backtest,
        dashboard(desk, browser, "review") as page,
    ):
        until(lambda: project.overview.runs()[0].running and project.overview.runs()[0].done)
        button(named(page, "Ops lead"), "deny").click()
        sees(page, "The team chose approve and the person deny.")
        page.get_by_role("link", name="Rollout").click()
        sees(page, "Running:", "Open in Prefect")
        draft(page)
        found = json.loads(desk.run("readiness", "--json").stdout)["slices"][0]
        sees(page, "1 of 2 disagreements reviewed", f"at least {percent(found['lower_bound'])} of")
        button(page, "Sign as shown").click()
        sees(page, "2 slices are live.")
        assert project.permit().slices[0].evidence.lower_bound == found["lower_bound"]
        assert percent(found["lower_bound"]) in project.report()
        button(page, "Revoke everything").click()
        sees(page, "Nothing is live.")
        hurry.set()
        assert backtest.wait() == 0
    assert {entry["by"] for entry in project.permit_log()} == {"Ops lead"} and project.readiness("slow").tickets == 802
