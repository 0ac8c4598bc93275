"""The readiness page's tables: by slice, by segment, against baselines, and on fresh tickets."""

import math
from collections.abc import Sequence

import streamlit as st

from secondchair.dashboard.looks import REASONS, look_of
from secondchair.dashboard.view import View, table
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Judgement
from secondchair.text import count, literal, percent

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
    rows = [
        (
            literal(part.name),
            look_of(part).badge,
            view.link(part.answered, segment=part.segment, decision=part.decision, fresh=fresh),
            view.link(
                part.counts.disagree, segment=part.segment, decision=part.decision, outcome="disagree", fresh=fresh
            ),
            f"{percent(part.consistency)}&nbsp;(at&nbsp;least&nbsp;{percent(part.lower_bound)})",
            percent(part.unknown_rate),
            "" if part.verdict is Verdict.GO else literal(part.reasons[0]),
        )
        for part in (judged or view.readiness).slices
    ]
    _paged(
        ["Slice", "Verdict", "Answered", "Differ", "Agrees", "UNKNOWN", "What stands in the way"],
        rows,
        f"slices {fresh}",
    )


def _segments(view: View) -> None:
    rows = [
        (
            literal(segment.name),
            view.link(segment.counts.tickets, segment=segment.name),
            percent(segment.counts.consistency),
            view.link(percent(segment.counts.unknown_rate), segment=segment.name, outcome="unknown"),
            ", ".join(
                view.link(f"{REASONS[reason]} {percent(share)}", segment=segment.name, reason=reason)
                for reason, share in segment.unknown_rates.items()
            ),
            view.link(percent(segment.counts.error_rate), segment=segment.name, outcome="error"),
            percent(segment.coverage, 0),
        )
        for segment in view.readiness.segments
    ]
    _paged(["Segment", "Tickets", "Agrees", "UNKNOWN", "Why UNKNOWN", "Errors", "Could be automated"], rows, "segments")


def _baselines(view: View) -> None:
    rows: list[tuple[str, ...]] = []
    for readiness in (view.readiness, *view.project.overview.baselines(view.team)):
        rates = (readiness.consistency, readiness.unknown_rate, readiness.coverage)
        rows.append((literal(readiness.team) if rows else f"**{literal(readiness.team)}**", *map(percent, rates)))
    if commonest := view.readiness.commonest:
        rows.append((f"Always answering {literal(commonest[0])}", percent(commonest[1]), percent(0), "n/a"))
    table(["Who decides", "Agrees", "UNKNOWN", "Could be automated"], rows)
    st.caption(
        "A team is worth its cost only if it beats these. A precedent team is listed once it has been backtested."
    )


def _fresh(view: View) -> None:
    fresh = view.readiness.fresh
    if fresh is None:
        st.caption("This is the project's first attempt, so the team has not been tuned against any result here.")
        return
    st.caption("Tickets that came in after this version first ran. Nobody could have tuned it to them.")
    if fresh.tickets:
        st.markdown(f"**{fresh.headline}** {view.link(count(fresh.tickets, 'ticket'), fresh='true')}.")
        _slices(view, fresh, "true")
    else:
        st.write("There are none yet. Until they are ready by themselves, a permit stays at 5%.")


def _paged(headings: list[str], rows: Sequence[Sequence[str]], key: str) -> None:
    place = st.container()
    page = st.pagination(math.ceil(len(rows) / ROWS), key=f"page of {key}") if len(rows) > ROWS else 1
    with place:
        if rows:
            table(headings, rows[(page - 1) * ROWS : page * ROWS])
