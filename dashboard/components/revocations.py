"""The stop button, and what became of the slices that were stopped."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from secondchair.dashboard.components.grants import audited_misses
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.errors import SecondchairError
from secondchair.formatting import count
from secondchair.gate.permit import Permit
from secondchair.names import SliceKey
from secondchair.readiness.criteria import Check, Verdict
from secondchair.results.html.elements import bullets, notice, quiet
from secondchair.results.html.markup import html
from secondchair.rollout.grant_changes import LoggedChange
from secondchair.warehouse.connection import naive
from secondchair.warehouse.traffic import RouteSelection

PLACE = "revoke"
NAMELESS = "someone at the dashboard"
REVOCATIONS_SHOWN = 3


def revoke_form(view: View, permit: Permit | None) -> None:
    """Its buttons act in callbacks, which run before anything on the page can fail or wait."""
    session = view.session
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view.visitor.ask_name("ignore")  # a rerun for the name would cancel the tap that leaves its field
        if permit and permit.slices:
            session.revocable |= {grant.key: grant.name for grant in permit.slices}
            offered, number = dict(session.revocable), session.revocations
            with (
                st.form(f"revoke {number}", enter_to_submit=False, border=False),
                st.container(horizontal=True, vertical_alignment="bottom"),
            ):
                st.multiselect(
                    "Slices to revoke", offered, None, offered.__getitem__, f"revoke slices {number}", select_all=False
                )
                st.text_input("Why (for the log)", max_chars=500, key=f"revoke reason {number}")
                st.form_submit_button("Revoke these", on_click=_on_revoke, args=(view, number, offered))
                st.form_submit_button(
                    "Revoke everything", on_click=_on_revoke, args=(view, number, None), icon=":material/stop_circle:"
                )
    view.show_notice(PLACE)


def _on_revoke(view: View, number: int, offered: dict[SliceKey, str] | None) -> None:
    chosen = offered and {key: offered[key] for key in st.session_state.get(f"revoke slices {number}", ())}
    by, reason = view.visitor.name or NAMELESS, st.session_state.get(f"revoke reason {number}", "")
    view.session.act(PLACE, partial(_revoke, view, number, chosen, by, reason))


def _revoke(view: View, number: int, chosen: dict[SliceKey, str] | None, by: str, reason: str) -> str | None:
    """With no choice at all, every slice."""
    if number != view.session.revocations:  # a second click
        return None
    if chosen == {}:
        raise SecondchairError("Nothing was revoked. Choose the slices first.")
    gone = {grant.key: grant.name for grant in view.project.revoke(by=by, reason=reason, slices=list(chosen or ()))}
    view.session.revocations, view.session.revocable = number + 1, {}
    earlier = [name for key, name in (chosen or {}).items() if key not in gone]
    said = [f"Revoked {', '.join(gone.values())}."] * bool(gone)
    said += [f"{', '.join(earlier)} {'was' if len(earlier) == 1 else 'were'} already revoked."] * bool(earlier)
    return " ".join(said) or "Every slice was already revoked."


def revocation_notices(revocations: Sequence[LoggedChange]) -> list[tuple[DeltaGenerator, LoggedChange]]:
    """Each has a place, in which `revocation_figures` can say more."""
    places = []
    with st.container(gap="xsmall"):
        for revocation in revocations[:REVOCATIONS_SHOWN]:
            with (place := st.empty()):
                _show(revocation, ())
            places.append((place, revocation))
        if rest := revocations[REVOCATIONS_SHOWN:]:
            show(quiet(f"{count(len(rest), 'more slice is', 'more slices are')} revoked. The log below has each."))
    return places


def revocation_figures(view: View, revocation: LoggedChange) -> None:
    own = revocation.change.subject
    grant = own.grant
    selection = RouteSelection(
        since=naive(grant.approved_at), until=naive(revocation.at), segment=grant.segment, decision=grant.decision
    )
    executed = view.project.traffic.routes(selection).executed
    of_slice = {"segment": grant.segment, "decision": grant.decision}
    done = view.link_to(
        "live-tickets",
        count(executed.tickets, "ticket"),
        result=executed.result,
        since=selection.since,
        until=selection.until,
        **of_slice,
    )
    paid = f", and paid {executed.paid:,.2f}" if executed.paid else ""
    differed = view.link("where people differed", **audited_misses(own.version, grant))
    _show(
        revocation,
        [
            html(t"Since its approval it executed {done}{paid}. See {differed}."),
            html(t"<b>The way back.</b> {_way_back(view, revocation)}"),
        ],
    )


def _way_back(view: View, revocation: LoggedChange) -> str:
    own = revocation.change.subject
    if own.version != view.results.version:
        return "This page's team is another version, which needs a backtest and an approval of its own."
    if not (parts := view.readiness.part(own.grant.decision, own.grant.segment)):
        return "It has no tickets now. Have a backtest run."
    if parts[0].verdict is Verdict.GO:
        return "It is ready, so it can be approved again below."
    if any(blocker.check is Check.SINCE_ROLLBACK for blocker in parts[0].blockers):
        return "Have the team put right, or let newer tickets prove it again. Then backtest, and approve it below."
    return f"It must be ready again first. {parts[0].reasons[0]}"


def _show(revocation: LoggedChange, more: Sequence[str]) -> None:
    name, when = revocation.change.subject.grant.name, f"{revocation.at:%-d %b %H:%M} UTC"
    said = html(t"<b>{name} was revoked</b> by {revocation.by} on {when}. {revocation.reason}")
    show(notice(html(t"{said}{bullets(more) if more else ''}"), "bad"))
