"""The permit's whole history, with what each entry changed."""

from collections.abc import Sequence

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.formatting import count
from secondchair.gate.permits import PermitEvent
from secondchair.results.html.elements import quiet, table
from secondchair.results.html.markup import html, joined
from secondchair.rollout.grant_changes import LoggedChange


def permit_log(history: Sequence[LoggedChange]) -> None:
    if not history:
        return
    with st.card("The permit's log"):
        renewals = sum(logged.event is PermitEvent.RENEWED for logged in history)
        with_renewals = renewals and filters.tick(f"Show the {count(renewals, 'renewal')} too", "renewals")
        listed = [logged for logged in reversed(history) if with_renewals or logged.event is not PermitEvent.RENEWED]
        rows = map(_row, filters.one_page(listed, "log_page"))
        show(
            quiet(f"{count(len(listed), 'entry', 'entries')}, newest first."),
            table(["What", "Slice", "Team", "Terms or reason"], rows),
        )
        filters.pagination(len(listed), filters.ROWS, "log_page")


def _row(logged: LoggedChange) -> list[str]:
    change, own = logged.change, logged.change.subject
    terms = (str(term) for term in change.changed if term.name != "Team")
    return [
        html(t"{logged.event.title()} by {logged.by}<small>{logged.at:%-d %b %Y %H:%M} UTC</small>"),
        own.grant.name,
        own.terms["Team"],
        (joined(terms, " · ") or "No change") if change.after else logged.reason,
    ]
