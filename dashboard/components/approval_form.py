"""Signing: the terms, then a draft as before and after, then the confirmation of exactly that draft."""

from collections.abc import Iterable
from functools import partial

import streamlit as st
from markupsafe import Markup

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.errors import SecondchairError
from secondchair.gate.permit import FIRST_SHARE, Permit
from secondchair.names import SliceKey, slice_name
from secondchair.results.html.elements import Row, disclosure, notice, quiet, table
from secondchair.results.html.markup import html, joined
from secondchair.rollout.approval import ApprovalKeywords
from secondchair.rollout.descriptions import describe
from secondchair.rollout.grant_changes import GrantChange, TeamGrant
from secondchair.rollout.signing import Draft

PLACE = "approve"
TERMS_OF_A_NEW_GRANT = 3
OPTIONAL = "Carried out whenever the team calls them. Any other unusual action sends the ticket to a person."


def approval_form(view: View, permit: Permit | None, draft: Draft | None) -> None:
    """The draft comes below the form's button, so that a double click on that signs nothing."""
    if not view.visitor.may_approve:
        show(quiet("You are not on the list of approvers."))
        return
    with st.container():
        if not view.readiness.ready:
            show(quiet(f"No slice of {view.team} is ready, so there is nothing to approve. Readiness says why."))
        elif terms := _terms(view, permit, is_locked=draft is not None):
            view.session.act(PLACE, partial(_draft, view, terms))
            st.rerun()
    view.show_notice(PLACE)
    if draft:
        show(html(t"<p>{draft.heading}</p>"), _before_and_after(draft), *(notice(note, "open") for note in draft.notes))
        with st.container(horizontal=True):
            if st.button("Sign as shown", type="primary", icon=":material/signature:"):
                view.session.act(PLACE, partial(_sign, view, draft, view.visitor.name))
                st.rerun()
            st.button("Cancel", on_click=setattr, args=(view.session, "draft", None))


def _terms(view: View, permit: Permit | None, *, is_locked: bool) -> ApprovalKeywords | None:
    """None until the form is sent. Its fields have no bounds, since the browser would drop a number past one."""
    names = {part.key: part.name for part in view.readiness.ready}
    key = f"approve {view.readiness.version} {view.session.signings}"
    live = permit.grants if permit and permit.version == view.readiness.version else {}
    usual = [slice_ for slice_ in names if slice_ in live or not live]
    # One that has stopped being ready stays chosen, so that it is refused and not dropped.
    names |= {gone: slice_name(*gone) for gone in st.session_state.get(f"{key} slices", ()) if gone not in names}
    # Streamlit drops what was sent for a field that is then locked, unless the program has set it.
    kept = {name: value for name, value in st.session_state.items() if is_locked and str(name).startswith(f"{key} ")}
    st.session_state.update(kept)

    def number(label: str, placeholder: str, step: float) -> float | None:
        named = f"{key} {label}"
        return st.number_input(
            label, value=None, step=step, format="%.10g", key=named, placeholder=placeholder, disabled=is_locked
        )

    has_amounts = bool(view.project.config.tickets.amount)
    with st.form(key, border=False):
        chosen: list[SliceKey] = st.multiselect(
            "Slices", names, None if kept else usual, names.__getitem__, f"{key} slices", disabled=is_locked
        )
        with st.grid(4, min_column_width=150, vertical_alignment="bottom"):
            share = number("Share of their tickets, in %", f"As now, or {FIRST_SHARE * 100:g}", 5.0)
            cap = number("Largest amount", "As now, or none", 50.0) if has_amounts else None
            executions = number("Most tickets a day", "From its busiest day", 10.0)
            amount = number("Most money a day", "From its busiest day", 100.0) if has_amounts else None
        tools = view.project.overview.actions(view.team)
        allowed = [tool for tool in tools if any(tool in grant.optional_actions for grant in live.values())]
        offer = partial(st.multiselect, key=f"{key} actions", placeholder="None", help=OPTIONAL, disabled=is_locked)
        optional = offer("Optional actions", tools, None if kept else allowed) if tools else []
        if not st.form_submit_button("Review the changes", disabled=is_locked):
            return None
    return ApprovalKeywords(
        by=view.visitor.name,
        slices=chosen,
        share=None if share is None else share / 100,
        max_amount=cap,
        daily_executions=None if executions is None else int(executions),
        daily_amount=amount,
        optional_actions=optional,
    )


def _draft(view: View, terms: ApprovalKeywords) -> None:
    if not terms["slices"]:
        raise SecondchairError("Choose the slices to approve.")
    view.session.draft, view.session.notice = view.project.draft(view.team, rescore=False, **terms), None


def _sign(view: View, draft: Draft, name: str) -> str | None:
    if view.session.draft is not draft:  # a second click
        return None
    try:
        if name != draft.approval.by:
            raise SecondchairError(f"Nothing was signed: the draft was made in the name of {draft.approval.by}.")
        view.project.sign(draft)
        view.session.signings += 1
    finally:
        view.session.draft = None
    return f"Signed by {name}: {', '.join(grant.name for grant in draft.permit.slices)}."


def _before_and_after(draft: Draft) -> Markup:
    """A live slice shows only the terms that change. All that is granted is said below each."""

    def listed(terms: Iterable[str]) -> Markup:
        return joined(html(t"<div>{term}</div>") for term in terms)

    def row(change: GrantChange, after: TeamGrant) -> Row:
        terms = change.changed if change.before else change.terms[:TERMS_OF_A_NEW_GRANT]
        before = listed(f"{term.name}: {term.before}" for term in terms) if change.before else "Not live"
        now = listed(html(t"{term.name}: <b>{term.after}</b>") for term in terms) or "The same terms"
        return Row([disclosure(after.grant.name, is_open=True), before, now], quiet(describe(after.grant)))

    lost = (notice(change.summary, "bad") for change in draft.changes if not change.after)
    rows = (row(change, change.after) for change in draft.changes if change.after)
    return joined([*lost, table(["Slice", "Before", "After"], rows)])
