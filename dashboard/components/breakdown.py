"""The readiness page's tables: by slice, by segment, against baselines, and on fresh tickets."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from secondchair.dashboard.components.filters import ROWS, one_page, pagination, tabs
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.readiness.result import Segment, Slice
from secondchair.results.html.elements import Link, quiet, table
from secondchair.results.html.markup import html, joined
from secondchair.results.html.verdicts import Verdicts
from secondchair.results.labels import REASONS

ABOUT_SLICES = (
    "A slice is a segment and the team's decision. To be ready, its whole line must clear the dashed bar. "
    "Open the last column for every check."
)


def breakdown(view: View) -> None:
    draws = {"Slices": _all_slices, "Segments": _segments, "Baselines": _baselines, "Fresh tickets": _fresh}
    with st.container(border=True):
        tabs("table", draws, view)


def _all_slices(view: View) -> None:
    if view.readiness.slices:
        show(quiet(ABOUT_SLICES))
        _slices(view, view.readiness.slices, view.link, "slices_page")
    else:
        show(quiet("The team has answered no ticket, so there is no slice yet."))


def _slices(view: View, slices: Sequence[Slice], link: Link, page: str) -> None:
    show(Verdicts(view.readiness, link).slices(one_page(slices, page)))
    pagination(len(slices), ROWS, page)


def _segments(view: View) -> None:
    def row(segment: Segment) -> Sequence[str]:
        link, reasons = partial(view.link, segment=segment.name), segment.unknown_rates.items()
        return (
            segment.name,
            link(percent(segment.coverage, 0), scope="in"),
            link(segment.counts.tickets),
            link(percent(segment.counts.consistency), outcome="agree"),
            link(percent(segment.counts.unknown_rate), outcome="unknown"),
            joined((link(f"{REASONS[reason]} {percent(share)}", reason=reason) for reason, share in reasons), ", "),
            link(percent(segment.counts.error_rate), outcome="error"),
        )

    headings = ["Segment", "Proved safe", "Tickets", "Agrees", "Not decided", "Why not", "Errors"]
    segments = view.readiness.segments
    show(table(headings, map(row, one_page(segments, "segments_page"))))
    pagination(len(segments), ROWS, "segments_page")


def _baselines(view: View) -> None:
    teams = (view.readiness, *view.remembered("baselines", partial(view.project.overview.baselines, view.team)))
    rows = [
        [view.link_to("", r.team, team=r.team), *map(percent, (r.consistency, r.unknown_rate, r.coverage))]
        for r in teams
    ]
    alone = view.remembered("baseline", partial(view.project.overview.baseline_coverage, view.readiness))
    if alone is not None:
        rows.append(["The embedded baseline alone (an estimate)", "n/a", "n/a", percent(alone)])
    if commonest := view.readiness.commonest:
        rows.append(
            [
                f"Always answering {commonest[0]}",
                view.link(percent(commonest[1]), human=commonest[0]),
                percent(0),
                "n/a",
            ]
        )
    if second := view.readiness.second_person:
        rows.append([f"A second person, on {count(second.tickets, 'ticket')}", percent(second.agreement), "n/a", "n/a"])
    show(
        quiet(
            "A team is worth its cost only if it beats these. A precedent team is listed once it has been backtested."
        ),
        table(["Who decides", "Agrees", "Not decided", "Proved safe"], rows),
    )


def _fresh(view: View) -> None:
    if (fresh := view.readiness.fresh) is None:
        show(quiet("This is the project's first attempt, so the team has not been tuned against any result here."))
        return
    show(quiet("Tickets that came in after this attempt began. Nobody could have tuned it to them."))
    if fresh.tickets:
        show(html(t"<b>{fresh.headline}</b> {view.link(count(fresh.tickets, 'ticket'), fresh=True)}."))
        _slices(view, fresh.slices, partial(view.link, fresh=True), "fresh_page")
    else:
        show("There are none yet. Until they are ready by themselves, a permit stays at 5%.")
