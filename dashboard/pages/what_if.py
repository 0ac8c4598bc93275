"""The trade-off between the bar and coverage. No model is called, and no verdict changes."""

from functools import partial

import streamlit as st

from secondchair.dashboard.components import charts, filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.gate.permit import FIRST_SHARE
from secondchair.readiness.impact import impact
from secondchair.readiness.result import Readiness
from secondchair.results.html import outcomes
from secondchair.results.html.elements import notice, number, quiet, table
from secondchair.results.html.markup import html, with_code
from secondchair.results.html.verdicts import Verdicts
from secondchair.results.summary import lead
from secondchair.results.what_if import setting_for

ABOUT = (
    "The bar is how often the team must be proved to agree with people. A lower one lets it take more of the queue, "
    "and make more mistakes. Each row is what Readiness would show at that bar."
)


def what_if_page(view: View) -> None:
    st.title("What if the bar were different?", anchor=False)
    show(quiet(ABOUT))
    if view.stale or view.has_never_run():
        return
    verdicts = view.at_each_bar
    present, labels = view.project.config.policy.fixed_bar, {str(bar): f"{bar * 100:g}%" for bar in verdicts}
    asked = st.query_params.get("bar", str(present))
    chosen = float(asked) if asked in labels else min(verdicts)
    chart, rows = st.columns([2, 3], gap="medium", vertical_alignment="center")
    with chart:
        charts.trade_off({bar: (r.coverage or 0, view.url("what-if", bar=bar)) for bar, r in verdicts.items()}, chosen)
    with rows:
        headings = ["Bar", "Proved safe", "Ready slices", "Mistakes in 1,000", "Money at risk in 1,000"]
        shown = headings if view.project.config.tickets.amount else headings[:-1]
        show(table(shown, (_row(view, bar, r, bar == present)[: len(shown)] for bar, r in verdicts.items()), "pairs"))
    with st.container(border=True):
        with st.container(width=160):
            filters.choose("Try a bar", "bar", labels, str(chosen))
        _at_bar(view, chosen, verdicts[chosen])


def _row(view: View, bar: float, found: Readiness, is_present: bool) -> list[str]:
    stakes = impact(found)
    return [
        view.link_to("what-if", f"{bar * 100:g}%{' (now)' * is_present}", bar=bar),
        view.link(percent(found.coverage, 0), scope="in", bar=bar),
        f"{len(found.ready):,}",
        view.link(number(stakes.wrong), scope="in", outcome="disagree", bar=bar) if stakes else "",
        number(stakes.money or 0, ",.0f") if stakes else "",
    ]


def _at_bar(view: View, bar: float, found: Readiness) -> None:
    st.subheader(lead(found), anchor=False)
    link = partial(view.link, bar=bar)
    if stakes := impact(found):
        show(outcomes.stakes(stakes, link))
    if bar == view.project.config.policy.fixed_bar:
        show(quiet("This is the bar now."))
    elif found.ready:
        _how_to_adopt(view, bar, found)
    if found.slices:
        show(Verdicts(found, link).slices(filters.one_page(found.slices, "page")))
        filters.pagination(len(found.slices), filters.ROWS)


def _how_to_adopt(view: View, bar: float, found: Readiness) -> None:
    config = view.project.config
    setting = setting_for(config, bar)
    then = f"Then run {config.command('readiness', team=view.team)}. No ticket is replayed."
    if found.attempt > view.readiness.attempt:
        then += (
            f" That starts attempt {found.attempt}, so shares stay at {FIRST_SHARE:.0%} until fresh tickets are ready."
        )
    steps = html(t"{setting.instruction}<pre>{setting.lines}</pre>{with_code(then)}")
    show(notice(html(t"<b>To adopt it.</b> {steps}")))
