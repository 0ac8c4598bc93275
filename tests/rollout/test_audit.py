"""The audit's rules, on generated traffic that is routed by the Gate alone, with no route log."""

import random
from datetime import timedelta

import pytest
import time_machine

from secondchair import Gate, SecondchairError
from secondchair.gate.permit import lot, now
from secondchair.warehouse import notices
from support.desk import rows
from support.rollout import audited, ready


def live_day(desk, day, tickets, agreement, unknown=0.0):
    """As in a real export, a ticket that the team decided looks like any other."""
    rng, permit = random.Random(day), desk.project.permit()
    gate, table = Gate(desk.folder / ".secondchair/permit.json"), []
    for i in range(tickets):
        said = "UNKNOWN" if rng.random() < unknown else rng.choice(("approve", "deny"))
        human = rng.choice(("approve", "deny"))
        if said != "UNKNOWN":
            executed = gate.route(ticket_id=f"T-{day * 10_000 + i}", decision=said, version=permit.version).execute
            human = said if executed or rng.random() < agreement else {"approve": "deny", "deny": "approve"}[said]
        table += rows(1, human, said, start=day * 10_000 + i, day=90 + day + i / tickets)
    desk.export(table).seed()
    return audited(desk)


@pytest.mark.slow
def test_a_healthy_team_live_at_95_percent_for_90_days_is_renewed_and_never_revoked(desk):
    ready(desk).approve(by="Ops lead", share=0.95)
    with time_machine.travel(now()) as clock:
        for day in range(1, 91):
            clock.shift(timedelta(days=1))
            found = live_day(desk, day, 1000, 0.98, unknown=0.1)
            assert (len(found.renewed), found.revoked) == (2, []), day
    readiness = desk.project.readiness()
    in_audit = sum(lot(f"T-{day * 10_000 + i}") >= 0.95 for day in range(1, 91) for i in range(1000))
    assert (readiness.verdict, readiness.tickets) == ("GO", 800 + in_audit)
    assert readiness.unknown_rate < 0.1


def test_a_revoked_slice_stays_out_until_tickets_from_after_the_alarm_prove_it(desk):
    project = ready(desk, rows(4000) + rows(4000, "deny", start=5000))
    project.approve(by="Ops lead")
    assert [why[:11] for _, why in live_day(desk, 1, 200, 0.8).revoked] == ["Drift alarm"] * 2
    live_day(desk, 2, 100, 1)
    (held,) = project.readiness().part("approve", "all")
    assert held.reasons[-1].startswith("The audit revoked it. Since then: Agrees with people on 100.0%")
    with pytest.raises(SecondchairError, match="Only a GO slice"):
        project.approve(by="Ops lead", decisions=["approve"])
    live_day(desk, 3, 600, 1)
    assert len(project.approve(by="Ops lead").slices) == 2


def test_a_stale_export_renews_nothing_warns_once_and_lets_the_permit_lapse(desk):
    first = ready(desk).approve(by="Ops lead", decisions=["approve"])
    with time_machine.travel(now() + timedelta(days=6)) as clock:
        assert ["No new human decision" in audited(desk).left[0][1] for _ in range(2)] == [True, True]
        with desk.project.warehouse.transaction() as db:
            assert ["lapses" in text for _, text in notices.waiting(db)] == [True]
        clock.shift(timedelta(days=2))
        assert "It has lapsed" in live_day(desk, 1, 50, 1).left[0][1]
    assert desk.project.permit() == first


def test_overturns_revoke_by_the_policy_that_was_signed(desk):
    desk.configure(rest='[policy]\nmax_overturns = 0\ncritical = [{ team = "approve", person = "deny" }]')
    ready(desk).approve(by="Ops lead")
    desk.configure().export(rows(2, "deny", "approve", start=5000, day=91)).seed()
    assert [(g.decision, why) for g, why in audited(desk).revoked] == [("approve", "It is now NO_GO on: overturns.")]


def test_another_model_behind_the_same_name_revokes(desk):
    ready(desk).approve(by="Ops lead")
    desk.sql("UPDATE replays SET model = 'new-snapshot' WHERE ticket_id = 'T-1'")
    assert ["another model: new-snapshot" in why for _, why in audited(desk).revoked] == [True] * 2
