"""What is live and what it has done, with the controls to stop it and to approve more."""

import streamlit as st

from secondchair.dashboard.components.approval_form import approval_form
from secondchair.dashboard.components.grants import audit_chart, grant_table
from secondchair.dashboard.components.live_traffic import live_traffic
from secondchair.dashboard.components.permit_log import permit_log
from secondchair.dashboard.components.revocations import revocation_figures, revocation_notices, revoke_form
from secondchair.dashboard.components.runs import runs
from secondchair.dashboard.components.unfinished import unfinished
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.rollout.grant_changes import logged_changes, recent_revocations


def rollout_page(view: View) -> None:
    """All that needs only the permit's store is drawn first, since the warehouse may be busy or the config wrong."""
    draft = view.session.draft  # before the permit, so that a page without it shows what it signed
    permit = view.project.permit()
    live = [grant for grant in (permit.slices if permit else ()) if not grant.has_lapsed]
    st.title(
        f"{count(len(live), 'slice is', 'slices are')} live."
        if live
        else "Nothing is live. People decide every ticket.",
        anchor=False,
    )
    revoke_form(view, permit)
    history = list(logged_changes(view.project.permit_log()))
    revocations = recent_revocations(history)
    notices = revocation_notices(revocations)
    traffic, claims, grants, approval, backtests, log = (st.container() for _ in range(6))
    with claims:
        unfinished(view)
    with grants:
        card = grant_table(view, permit) if permit and permit.slices else None
    with log:
        permit_log(history)

    with traffic:
        view.require_config()
        live_traffic(view, has_permit=bool(history))
    for place, revocation in notices:
        with place:
            revocation_figures(view, revocation)
    if permit and card:
        with card:
            audit_chart(view, permit)
    with approval.card(
        "Approve, or change the terms", caption="A permit lapses after 7 days unless an audit renews it."
    ):
        approval_form(view, permit, draft)
    with backtests.card("Runs"):
        runs(view.project)
