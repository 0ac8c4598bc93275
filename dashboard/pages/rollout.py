"""The permit: what is live, how its audit stands, and the controls to approve, raise and revoke."""

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.layout import table
from secondchair.dashboard.view import View
from secondchair.errors import SecondchairError
from secondchair.formatting import count, percent
from secondchair.gate.claims import Claim
from secondchair.gate.permit import FIRST_SHARE, MAX_SHARE, Permit, now
from secondchair.markdown import Markdown, literal, markdown, with_code
from secondchair.names import slice_name
from secondchair.project import Project
from secondchair.rollout.approval import ApprovalKeywords
from secondchair.rollout.audit import cusum_of
from secondchair.rollout.descriptions import actions_named, daily_named, describe

LAPSED = Markdown(":red[:material/timer_off: Lapsed] ")
OPTIONAL = "Carried out whenever the team calls them. Any other unusual action sends the ticket to a person."
LOG_ROWS = 15
REFRESH_SECONDS = 3


def rollout_page(view: View) -> None:
    permit = view.project.permit()
    grants = permit.slices if permit else ()
    live = [grant for grant in grants if grant.expires_at > now()]
    st.title(
        f"{count(len(live), 'slice is', 'slices are')} live."
        if live
        else "Nothing is live. People decide every ticket.",
        anchor=False,
    )
    if message := st.session_state.pop("rollout message", None):
        st.info(literal(message))
    name = view.visitor.name()
    if claims := view.project.unfinished():
        _unfinished(view, claims, name)
    if permit and grants:
        _permit(view, permit, name)
    with st.card("Approve, or raise the share", caption="A permit lapses after 7 days unless an audit renews it."):
        _approve(view, name)
    with st.card("Runs"):
        _runs(view.project)
    _log(view.project)


def _unfinished(view: View, claims: list[Claim], name: str) -> None:
    about = "A person must check what was done. One that changed in the last minutes may only be under way."
    with st.card(f"Actions that did not finish: {count(len(claims), 'ticket')}", caption=about):
        shown = claims[:LOG_ROWS]
        table(
            ["Ticket", "When (UTC)", "What is known"], ((c.ticket_id, f"{c.at:%d %b %H:%M}", c.summary) for c in shown)
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox("Checked", [claim.ticket_id for claim in shown], None, placeholder="Pick a ticket")
            if st.button("Settle", disabled=not (name and chosen and view.visitor.may_approve)) and chosen:
                view.project.settle(chosen, by=name)
                _done(f"Settled {chosen}.")


def _permit(view: View, permit: Permit, name: str) -> None:
    about = markdown(t"Team {permit.team}, version {permit.version}.")
    with st.card("The permit", caption=about):
        if permit.team == view.team and permit.version != view.results.version:
            st.warning("The team has changed since. The permit covers only the version that was approved.")
        rows = (
            (
                grant.name,
                percent(grant.share, 0 if grant.share >= FIRST_SHARE else 1),
                "none" if grant.max_amount is None else f"{grant.max_amount:,.2f}",
                daily_named(grant),
                actions_named(grant) or "none",
                f"{percent(grant.evidence.lower_bound)} (UNKNOWN {percent(grant.evidence.unknown_rate)})",
                markdown(t"{grant.approved_by}, {grant.approved_at:%d %b}"),
                markdown(t"{LAPSED if grant.expires_at <= now() else ''}{grant.expires_at:%d %b %H:%M} UTC"),
            )
            for grant in permit.slices
        )
        table(
            ["Slice", "Share", "Amount cap", "Daily limit", "Actions", "Agrees at least", "Approved by", "Lapses"], rows
        )
        with st.expander("What each signer saw"):
            for grant in permit.slices:
                st.markdown(markdown(t":material/check: {describe(grant)}"))
        # Grants have limits of their own, so each line is drawn as a share of its limit.
        paths = {
            grant.name: [value / cusum_of(permit, grant).limit for value in path]
            for grant, path in view.project.overview.audit_paths(permit)
            if len(path) > 1
        }
        if paths:
            st.caption("The audit: each disagreement pushes a slice's line up. At the dashed line it is revoked.")
            st.altair_chart(charts.audit(paths))
        else:
            st.caption("No ticket has been audited since the approval.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.selectbox(
                "Revoke", permit.grants, None, lambda key: permit.grants[key].name, placeholder="Every slice"
            )
            reason = st.text_input("Why (for the log)", max_chars=500)
            if st.button("Revoke now", icon=":material/stop_circle:", disabled=not name):
                slices = [chosen] if chosen else []
                gone = view.project.revoke(by=name, reason=reason, slices=slices)
                _done(f"Revoked {', '.join(grant.name for grant in gone) or 'nothing'}.")


def _approve(view: View, name: str) -> None:
    ready = {part.key: part for part in view.readiness.ready}
    if not ready:
        st.caption(markdown(t"No slice of {view.team} is ready, so there is nothing to approve. Readiness says why."))
        return
    if not view.visitor.may_approve:
        st.caption("You are not on the list of approvers.")
        return
    chosen = st.multiselect("Slices", ready, list(ready), lambda key: ready[key].name)
    with st.container(horizontal=True):
        share = st.number_input("Share of their tickets, in %", 1, round(MAX_SHARE * 100), round(FIRST_SHARE * 100), 5)
        cap = (
            st.number_input("Largest amount", 0.0, value=None, placeholder="As before, or none")
            if view.project.config.tickets.amount
            else None
        )
        tools = view.project.overview.actions(view.team)
        optional = st.multiselect("Optional actions", tools, placeholder="None", help=OPTIONAL) if tools else []
    if not chosen:
        return
    terms = ApprovalKeywords(
        by=name or "-", share=share / 100, max_amount=cap, optional_actions=optional, slices=chosen
    )
    # The version on screen when the button was drawn, which need not be the present one when it is pressed.
    seen, st.session_state["seen"] = st.session_state.get("seen"), view.readiness.version
    try:
        for grant in view.project.draft_permit(view.team, readiness=view.readiness, **terms).slices:
            st.markdown(markdown(t":material/check: {describe(grant)}"))
        for note in view.project.overview.action_notes(view.team):
            st.caption(literal(note))
        if st.button("Approve", type="primary", icon=":material/signature:", disabled=not name):
            terms["version"] = seen
            view.project.approve(view.team, **terms)
            _done(f"Approved {', '.join(ready[key].name for key in chosen)} at {share}%.")
    except SecondchairError as refusal:
        reason, _, lines = str(refusal).partition("\n\n")
        st.warning(with_code(reason), icon=":material/block:")
        if lines:
            st.code(lines, language=None, wrap_lines=True)
    if not name:
        st.caption("Enter your name above to sign.")


def _done(message: str) -> None:
    st.session_state["rollout message"] = message
    st.rerun()


@st.fragment(run_every=REFRESH_SECONDS)
def _runs(project: Project) -> None:
    if not (runs := project.overview.runs()):
        st.caption("No backtest has run yet.")
        return
    if runs[0].running:
        st.progress(runs[0].done / max(runs[0].planned, 1), f"Running: {runs[0].done:,} of {runs[0].planned:,} tickets")
    rows = (
        (
            f"{run.started_at:%d %b %H:%M} UTC",
            markdown(t"{run.team} ({run.version[:8]})"),
            f"{run.done:,} of {run.planned:,}",
            "Running" if run.running else "Finished" if run.finished_at else "Stopped early",
            Markdown(f"[Open in Prefect](<{run.url}>)" if run.url else ":gray[Temporary server]"),
        )
        for run in runs
    )
    table(["Started", "Team", "Tickets", "State", "Prefect"], rows)


def _log(project: Project) -> None:
    if entries := project.permit_log()[::-1]:
        with st.card(
            "The permit's log", caption=f"The latest {min(len(entries), LOG_ROWS)} of {len(entries):,} entries."
        ):
            rows = (
                (
                    entry["at"][:16].replace("T", " "),
                    markdown(t"{entry['event'].title()} by {entry['by']}"),
                    slice_name(entry["segment"], entry["decision"]),
                    percent(entry["share"], 0),
                    entry["reason"],
                )
                for entry in entries[:LOG_ROWS]
            )
            table(["When (UTC)", "What", "Slice", "Share", "Why"], rows)
