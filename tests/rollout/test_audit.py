"""The audit's rules, on generated traffic that is routed by the Gate alone."""

import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import time_machine

from secondchair import Gate, SecondchairError
from secondchair.gate.permit import lot, now
from secondchair.warehouse import notices
from support.desk import rows
from support.rollout import GOOD, audited, ready


def live_day(desk, day, tickets, agreement, unknown=0.0, exported=lambda row: row, codes=None):
    """As in a real export, a ticket that the team decided looks like any other."""
    rng, permit = random.Random(day), desk.project.permit()
    gate, table = Gate(desk.folder / ".secondchair/permit.json"), []
    for i in range(tickets):
        said = "UNKNOWN" if rng.random() < unknown else rng.choice(("approve", "deny"))
        human, amount = rng.choice(("approve", "deny")), round(rng.lognormvariate(3, 1), 2)
        if said != "UNKNOWN":
            executed = gate.route(
                ticket_id=f"T-{day * 10_000 + i}", decision=said, version=permit.version, amount=amount
            )
            (Counter() if codes is None else codes)[executed.code] += 1
            human = said if executed or rng.random() < agreement else {"approve": "deny", "deny": "approve"}[said]
        table += rows(1, human, said, start=day * 10_000 + i, day=90 + day + i / tickets)
    desk.export([row | {"Sum": "20"} for row in filter(None, map(exported, table))]).seed()
    return audited(desk)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.05, 0.95])
def test_a_year_of_healthy_traffic_is_neither_revoked_nor_held_up(desk, share):
    """A 98% team, on about 150 tickets a weekday with skewed amounts. The audit runs every fifth day."""
    rng, codes, other = random.Random(13), Counter(), {"approve": "deny", "deny": "approve"}

    def day_of(day, route=lambda **request: False):
        for i in range(round(rng.gauss(150, 12) * (1 if day % 7 < 5 else 0.3))):
            said, name, amount = (
                rng.choice([*other] * 4 + ["UNKNOWN"]),
                day * 1000 + i,
                round(rng.lognormvariate(3, 1), 2),
            )
            executed = route(ticket_id=f"T-{name}", decision=said, amount=amount)
            agrees = executed or rng.random() < 0.98
            human = rng.choice(list(other)) if said == "UNKNOWN" else said if agrees else other[said]
            yield from rows(1, human, said, start=name, day=day + i / 1000, Sum=amount)

    def route(**request):
        codes[(found := gate.route(version=permit.version, **request)).code] += 1
        return found

    with time_machine.travel(datetime(2026, 3, 2, 12, tzinfo=UTC)) as clock:
        ready(desk.configure('amount = "Sum"'), [row for day in range(60) for row in day_of(day)])
        permit, table = desk.project.approve(by="Ops lead", share=share), []
        for day in range(60, 60 + 365):
            clock.shift(timedelta(days=1))
            gate = Gate(desk.project.config.paths.permit)
            table += day_of(day, route)
            if day % 5 == 4:
                desk.export(table).seed()
                found, table = audited(desk), []
                assert (len(found.renewed), found.revoked, found.left) == (2, [], []), day
    assert codes.keys() == {"execute", "audit", "unknown"}
    assert desk.project.readiness().unknown_rate == pytest.approx(1 / 9, abs=0.02)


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


def test_the_default_daily_limits_stop_a_runaway_through_the_gate(desk):
    desk.configure('amount = "Sum"')
    table = [row | {"Sum": "20"} for row in rows(2700) + rows(2700, "deny", start=5000)]
    permit = ready(desk, table).approve(by="Ops lead", share=0.95)
    assert (permit.slices[0].daily.executions, permit.slices[0].daily.amount) == (57, 57 * 20 + 20)
    route = partial(Gate(desk.project.config.paths.permit).route, version=permit.version)
    assert sum(route(ticket_id=i, decision="approve", amount=20).execute for i in range(500)) == 57
    assert sum(route(ticket_id=i, decision="deny", amount=100).execute for i in range(500)) == 11


def test_a_ticket_that_people_moved_counts_in_the_slice_where_it_was_routed(desk):
    desk.configure('segment = "Queue"')
    table = [row | {"Queue": "billing"} for row in GOOD] + rows(5, start=9000, Queue="fraud")
    permit = ready(desk, table).approve(by="Ops lead", decisions=["approve"], segments=["billing"])
    week = rows(120, start=20000, day=91, days=7, Queue="billing") + rows(
        80, "deny", "approve", start=30000, day=91, days=7, Queue="fraud"
    )
    for row in week:
        Gate(desk.project.config.paths.permit).route(
            ticket_id=row["Id"], segment="Billing", decision="approve", version=permit.version
        )
    desk.export(week, "exports/week.csv").seed()
    assert "Drift alarm" in audited(desk).revoked[0][1]


@pytest.mark.parametrize("spelt", ["{:08d}", "ZD-{}"])
def test_ids_that_are_not_the_exports_renew_nothing_and_the_teams_own_decisions_do_not_count(desk, spelt):
    permit = ready(desk).approve(by="Ops lead", share=0.95, daily_executions=999)
    route = partial(Gate(desk.project.config.paths.permit).route, decision="approve", version=permit.version)
    left_to_people = sum(not route(ticket_id=number) for number in range(1000, 1400))
    week = [row | {"Id": spelt.format(1000 + i)} for i, row in enumerate(rows(400, start=20000, day=91, days=7))]
    assert desk.export(week, "exports/week.csv").seed().tickets <= 800 + left_to_people
    found = audited(desk)
    assert not found.renewed and "No id in the route log is in the export" in found.left[0][1]


def test_it_does_not_renew_without_a_route_log(desk):
    ready(desk).approve(by="Ops lead")
    desk.export(rows(100, start=20000, day=91, days=7), "exports/week.csv").seed()
    assert "The route log has nothing new" in audited(desk).left[0][1]


def test_it_does_not_renew_while_audit_tickets_stay_open_but_does_not_wait_for_excluded_ones(desk):
    ready(desk.configure('exclude = { Outcome = "Spam" }')).approve(by="Ops lead")
    held = []
    with time_machine.travel(now()) as clock:
        assert live_day(
            desk, 1, 200, 1, exported=lambda row: held.append(row) if row["Id"][-1] in "12" else row
        ).renewed
        clock.shift(timedelta(days=4))
        assert live_day(desk, 2, 50, 1).renewed
        clock.shift(timedelta(days=4))
        assert ["over a week ago" in why for _, why in live_day(desk, 3, 50, 1).left] == [True, True]
        desk.export([row | {"Outcome": "Spam"} for row in held], "exports/late.csv").seed()
        assert len(audited(desk).renewed) == 2


def test_signing_one_grant_never_changes_another(desk):
    strict = '[policy]\nmax_overturns = 0\nmin_confidence = 0.8\ncritical = [{ team = "approve", person = "deny" }]'
    ready(desk.configure(rest=strict))
    desk.sql("UPDATE replays SET model = 'old'")
    (first,) = desk.project.approve(by="Ops lead", decisions=["approve"]).slices
    desk.sql("UPDATE replays SET model = 'new' WHERE ticket_id = 'T-1000'")
    permit = desk.configure().project.approve(by="Another lead", decisions=["deny"])
    assert permit.slices[0] == first
    route = partial(Gate(desk.project.config.paths.permit).route, ticket_id="L-1", version=permit.version)
    for given, code in (({"model": "new", "confidence": 0.9}, "other_model"), ({"confidence": 0.5}, "low_confidence")):
        assert route(decision="approve", **given).code == code and route(decision="deny", **given).code in (
            "execute",
            "audit",
        )
    desk.sql("UPDATE replays SET model = 'old'")
    desk.export(rows(2, "deny", "approve", start=5000, day=91) + rows(2, "approve", "deny", start=6000, day=91)).seed()
    assert [(grant.decision, why) for grant, why in audited(desk).revoked] == [
        ("approve", "It is now NO_GO on: overturns.")
    ]


def test_a_grant_near_the_bar_has_the_wider_drift_limit(desk):
    table = rows(6000) + rows(180, "deny", "approve", start=20000) + rows(6000, "deny", start=10000)
    limits = {grant.decision: grant.drift_limit for grant in ready(desk, table).approve(by="Ops lead").slices}
    assert limits == {"approve": 7, "deny": 4}


@pytest.mark.parametrize("moment", ["before", "after"])
def test_an_audit_that_is_killed_as_it_replaces_the_permit_loses_neither_alarm_nor_notice(desk, moment):
    ready(desk, rows(4000) + rows(4000, "deny", start=5000)).approve(by="Ops lead", decisions=["approve"])
    desk.export(
        rows(12, "deny", "approve", start=20000, day=91, days=12) + rows(150, start=30000, day=104, days=5),
        "exports/week.csv",
    ).seed()
    program = f"""
import os
from secondchair import Project
from secondchair.gate.file_store import FileStore
from secondchair.rollout.audit import audit
write = FileStore._write_permit
FileStore._write_permit = lambda *given: ({moment == "after"} and write(*given), os.kill(os.getpid(), 9))
audit(Project.load().config, Project.load().warehouse)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=desk.folder).returncode == -9
    with pytest.raises(SecondchairError, match="Only a GO slice"):
        desk.project.approve(by="Ops lead", decisions=["approve"])
    assert any("The audit revoked it" in why for why in desk.project.readiness().part("approve", None)[0].reasons)
    audited(desk)
    assert not desk.project.permit().slices
    assert "approve of panel was revoked by the audit" in desk.sql("SELECT text FROM notices")[0][0]


def test_what_was_live_is_rebuilt_from_the_permits_log_when_the_warehouse_is_deleted(desk):
    with time_machine.travel(now() - timedelta(hours=1)):
        ready(desk).approve(by="Ops lead", share=0.95)
    week = rows(400, start=20000, day=91, days=7)
    (desk.folder / ".secondchair/warehouse.duckdb").unlink()
    assert "Run a backtest" in audited(desk).left[0][1]
    readiness = desk.export(week, "exports/week.csv").seed()
    assert readiness.tickets == 800 + sum(lot(row["Id"]) >= 0.95 for row in week)
    assert not audited(desk).renewed and "made anew" in audited(desk).left[0][1]
