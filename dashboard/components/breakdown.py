"""The readiness page's tables: by slice, by segment, against baselines, and on fresh tickets."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from secondchair.dashboard.components.layout import table
from secondchair.dashboard.components.styles import REASONS, style_of
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.markdown import joined, markdown
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Judgement, Segment, Slice

ROWS = 12


def breakdown(view: View) -> None:
    names = ["Slices", "Segments", "Baselines", "Fresh tickets"]
    with st.container(border=True):
        slices, segments, baselines, fresh = st.tabs(names, key="table", on_change="rerun", bind="query-params")
        for tab, draw in ((slices, _slices), (segments, _segments), (baselines, _baselines), (fresh, _fresh)):
            if tab.open:
                with tab:
                    draw(view)


def _slices(view: View, judged: Judgement | None = None, fresh: str | None = None) -> None:
    has_second = view.readiness.second_person is not None

    def row(part: Slice) -> Sequence[str]:
        link = partial(view.link, segment=part.segment, decision=part.decision, fresh=fresh)
        in_scope = "in" if part.scope.rung and part.verdict is Verdict.GO and not fresh else None
        of_all = f" of {part.scope.proposed:,}" if part.scope.rung else ""
        return (
            part.name,
            style_of(part).badge,
            markdown(t"{link(part.answered, scope=in_scope)}{of_all}"),
            link(part.counts.disagree, outcome="disagree", scope=in_scope),
            markdown(t"{percent(part.consistency)}&nbsp;(at&nbsp;least&nbsp;{percent(part.lower_bound)})"),
            *[percent(part.second_person.agreement if part.second_person else None)] * has_second,
            percent(part.unknown_rate),
            "" if part.verdict is Verdict.GO else part.reasons[0],
        )

    headings = [
        "Slice",
        "Verdict",
        "Answered",
        "Differ",
        "Agrees",
        *["Second person"] * has_second,
        "UNKNOWN",
        "What stands in the way",
    ]
    _paged(headings, (judged or view.readiness).slices, row, f"slices {fresh}")


def _segments(view: View) -> None:
    def row(segment: Segment) -> Sequence[str]:
        link, reasons = partial(view.link, segment=segment.name), segment.unknown_rates.items()
        return (
            segment.name,
            link(segment.counts.tickets),
            percent(segment.counts.consistency),
            link(percent(segment.counts.unknown_rate), outcome="unknown"),
            joined(", ", (link(f"{REASONS[reason]} {percent(share)}", reason=reason) for reason, share in reasons)),
            link(percent(segment.counts.error_rate), outcome="error"),
            percent(segment.coverage, 0),
        )

    headings = ["Segment", "Tickets", "Agrees", "UNKNOWN", "Why UNKNOWN", "Errors", "Could be automated"]
    _paged(headings, view.readiness.segments, row, "segments")


def _baselines(view: View) -> None:
    rows: list[tuple[str, ...]] = []
    for readiness in (view.readiness, *view.project.overview.baselines(view.team)):
        rates = (readiness.consistency, readiness.unknown_rate, readiness.coverage)
        rows.append((readiness.team if rows else markdown(t"**{readiness.team}**"), *map(percent, rates)))
    if commonest := view.readiness.commonest:
        rows.append((markdown(t"Always answering {commonest[0]}"), percent(commonest[1]), percent(0), "n/a"))
    if second := view.readiness.second_person:
        rows.append((f"A second person, on {count(second.tickets, 'ticket')}", percent(second.agreement), "n/a", "n/a"))
    table(["Who decides", "Agrees", "UNKNOWN", "Could be automated"], rows)
    st.caption(
        "A team is worth its cost only if it beats these. A precedent team is listed once it has been backtested."
    )


def _fresh(view: View) -> None:
    fresh = view.readiness.fresh
    if fresh is None:
        st.caption("This is the project's first attempt, so the team has not been tuned against any result here.")
        return
    st.caption("Tickets that came in after this attempt began. Nobody could have tuned it to them.")
    if fresh.tickets:
        st.markdown(markdown(t"**{fresh.headline}** {view.link(count(fresh.tickets, 'ticket'), fresh='true')}."))
        _slices(view, fresh, "true")
    else:
        st.write("There are none yet. Until they are ready by themselves, a permit stays at 5%.")


def _paged[T](headings: list[str], items: Sequence[T], row: Callable[[T], Sequence[str]], key: str) -> None:
    place = st.container()
    page = st.pagination(math.ceil(len(items) / ROWS), key=f"page of {key}") if len(items) > ROWS else 1
    with place:
        if items:
            table(headings, map(row, items[(page - 1) * ROWS : page * ROWS]))
