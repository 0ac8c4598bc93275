"""The slices of the permit: their terms, how much of today's limits they have used, and how their audit stands."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.filters import ROWS, one_page, pagination
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.gate.permit import Grant, Permit
from secondchair.results.html.elements import Row, badge, disclosure, notice, number, quiet, table
from secondchair.results.html.markup import html
from secondchair.rollout.descriptions import describe
from secondchair.warehouse.connection import today
from secondchair.warehouse.traffic import EXECUTED

CHARTED = 6


def grant_table(view: View, permit: Permit) -> DeltaGenerator:
    """Returns its card."""
    with (card := st.card("The permit")):
        headings = ["Slice", "Share", "Amount cap", "Tickets today", "Money today", "Lapses (UTC)", "Approved by"]
        show(
            quiet(f"Team {permit.team}, version {permit.version}. Open a signer's name for all that they saw."),
            table(headings, (_row(view, grant) for grant in one_page(permit.slices, "grants_page"))),
        )
        pagination(len(permit.slices), ROWS, "grants_page")
    return card


def _row(view: View, grant: Grant) -> Row:
    used, daily = view.project.traffic.used_today(grant), grant.daily
    of_slice = {"segment": grant.segment, "decision": grant.decision}
    tickets = view.link_to("live-tickets", used.executions, since=today(), result=EXECUTED, **of_slice)
    lapses = f"{grant.expires_at:%-d %b %H:%M}"
    cells = [
        grant.name,
        f"{grant.share * 100:g}%",
        "none" if grant.max_amount is None else number(grant.max_amount, ",.2f"),
        html(t"{tickets} of {daily.executions:,}") if daily else "no limit",
        f"{used.amount:,.2f} of {daily.amount:,.2f}" if daily and daily.amount is not None else "no limit",
        badge(f"Lapsed {lapses}", "bad") if grant.has_lapsed else lapses,
        disclosure(f"{grant.approved_by}, {grant.approved_at:%-d %b}"),
    ]
    return Row(cells, describe(grant))


def audit_chart(view: View, permit: Permit) -> None:
    if permit.team == view.team and permit.version != view.results.version:
        show(notice("The team has changed since. The permit covers only the version that was approved.", "open"))
    audited = view.remembered(f"audit {permit.text()}", partial(view.project.overview.audit_paths, permit))
    if not (paths := [(grant, path) for grant, path in audited if len(path) > 1]):
        show(quiet("No ticket has been audited since the approval."))
        return
    nearest = sorted(paths, key=lambda line: -line[1][-1])[:CHARTED]
    some = f" These are the {CHARTED} that are nearest to it." * (len(paths) > CHARTED)
    show(quiet(f"The audit: each disagreement pushes a slice's line up. At the dashed line it is revoked.{some}"))
    charts.audit(
        {(g.name, view.url("tickets", **audited_misses(permit.version, g))): path.tolist() for g, path in nearest}
    )


def audited_misses(version: str, grant: Grant) -> dict[str, object]:
    """The filters for the tickets on which people have differed since its approval."""
    of_slice = {"segment": grant.segment, "decision": grant.decision, "score": grant.scope and grant.scope.cutoff}
    return {"version": version, "outcome": "disagree", "after_import": grant.approved_import, **of_slice}
