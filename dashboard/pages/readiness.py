"""The readiness page: the answer first, then what it would save and risk, then what it rests on."""

from dataclasses import replace

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.breakdown import breakdown
from secondchair.dashboard.components.layout import figures, number, table
from secondchair.dashboard.components.scope import scope
from secondchair.dashboard.components.styles import VERDICT_STYLES, style_of
from secondchair.dashboard.components.ticket_list import direction, listing
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent, slug
from secondchair.markdown import joined, literal, markdown
from secondchair.readiness.impact import impact
from secondchair.readiness.result import Readiness, Slice
from secondchair.records import Outcome
from secondchair.warehouse.listings import Selection

CHARTED_SLICES = 12
NAMED_SLICES = 8
MISTAKES_SHOWN = 4


def readiness_page(view: View) -> None:
    readiness = view.readiness
    st.title(readiness.headline, anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_summary(view), width="stretch")
        st.download_button(
            "Sign-off report",
            lambda: view.project.report(view.team),
            f"readiness-{slug(view.team)}.html",
            "text/html",
            icon=":material/download:",
            on_click="ignore",
        )
    if not view.is_empty():
        _figures(view)
        for finding in readiness.findings:
            st.markdown(markdown(t":material/info: {finding}"))
        _impact(view)
        scope(view)
        part = _slices(view)
        breakdown(view)
        _history(view)
        st.subheader(
            markdown(t"Where the team and people differ{markdown(t' in {part.name}') if part else ''}"), anchor=False
        )
        differ = Selection(outcome=Outcome.DISAGREE, slices=((part.segment, part.decision),) if part else None)
        listing(view, view.results, lambda page: view.results.tickets(replace(differ, page=page)), str(differ))
    for note in filter(None, (*readiness.notes, readiness.commonest_error)):
        st.caption(literal(note))
    st.caption(markdown(t"Team {readiness.team}, version {readiness.version}, attempt {readiness.attempt}."))


def _summary(view: View) -> str:
    ready = view.readiness.ready
    names = [markdown(t":green-badge[:material/check_circle: {part.name}]") for part in ready[:NAMED_SLICES]]
    more = f" and {len(ready) - NAMED_SLICES} more" if len(ready) > NAMED_SLICES else ""
    return (
        markdown(t"Can be automated: {joined(' ', names)}{more}")
        if ready
        else VERDICT_STYLES[view.readiness.verdict].badge
    )


def _figures(view: View) -> None:
    r, link = view.readiness, view.link
    figures(
        [
            (
                "Agrees, in scope or not" if r.has_scope else "Agrees with people",
                percent(r.consistency),
                markdown(t"At least {percent(r.lower_bound)}. {link(r.disagree, outcome='disagree')} differ."),
            ),
            (
                "Not decided (UNKNOWN)" if r.has_scope else "Left to people (UNKNOWN)",
                percent(r.unknown_rate),
                markdown(
                    t"{link(count(r.unknown, 'ticket'), outcome='unknown')}. Limit {percent(r.policy.max_unknown, 0)}."
                ),
            ),
            (
                "Errors",
                percent(r.error_rate),
                markdown(t"{link(count(r.error, 'ticket'), outcome='error')}. Limit {percent(r.policy.max_errors)}."),
            ),
            ("Tickets replayed", f"{r.tickets:,}", markdown(t"{link('See them')}. {r.pending:,} still to replay.")),
        ]
    )


def _impact(view: View) -> None:
    if (found := impact(view.readiness)) is None:
        return
    with st.card(
        "If the ready slices were automated", caption="Of every 1,000 tickets. Wrong means unlike the person."
    ):
        sums, directions = st.columns([6, 5], gap="medium", vertical_alignment="center")
        with sums.container(horizontal=True):
            st.metric("Decided by the team", number(found.automated, ",.0f"))
            st.metric(
                "Wrong decisions", number(found.wrong), help=f"At most {found.wrong_at_most:.1f}, allowing for chance."
            )
            if found.money is not None:
                st.metric("Money at risk", number(found.money, ",.0f"), help="The amounts in the wrong decisions.")
        with directions:
            if not found.mistakes:
                st.caption(
                    f"It has made no mistake in them yet. Allowing for chance: at most {found.wrong_at_most:.1f}."
                )
                return
            rows = (
                (
                    view.link(
                        direction(m.proposed, m.human),
                        outcome="disagree",
                        scope="in",
                        decision=m.proposed,
                        human=m.human,
                    ),
                    number(m.tickets),
                    number(m.money, ",.0f"),
                )
                for m in found.mistakes[:MISTAKES_SHOWN]
            )
            table(["The team chose", "Tickets", "Money"][: 2 if found.money is None else 3], rows)


def _slices(view: View) -> Slice | None:
    """Returns the slice that the reader has picked."""
    readiness, (chart, checks) = view.readiness, st.columns([6, 5])
    about = "A slice is a segment and the team's decision. To be ready, its whole line must clear the dashed bar."
    if any(part.scope.pool > 1 for part in readiness.slices):
        about = (
            "These decisions are proved together, so each line is the whole pool's. The mark is the slice's own rate."
        )
    if readiness.policy.fixed_bar is None:
        about = "A slice is a segment and the team's decision. The checklist compares it with a second person."
    with chart.card("Slices against the bar", caption=about):
        if shown := readiness.slices[:CHARTED_SLICES]:
            st.altair_chart(charts.intervals(shown, _bar(readiness)))
        else:
            st.caption("The team has answered no ticket, so there is no slice yet.")
        if rest := len(readiness.slices[CHARTED_SLICES:]):
            st.caption(f"{count(rest, 'more slice')} in the table below.")
    with checks.card("Checklist"):
        part = view.pick_slice("The whole queue (pick a slice to see its own)")
        st.markdown(style_of(part).badge if part else VERDICT_STYLES[readiness.verdict].badge)
        for criterion in (part or readiness).criteria:
            st.markdown(markdown(t"{VERDICT_STYLES[criterion.verdict].mark} **{criterion.name}.** {criterion.detail}"))
        for disclosure in part.disclosures if part else ():
            st.markdown(markdown(t":material/info: {disclosure}"))
    return part


def _bar(readiness: Readiness) -> float | None:
    return readiness.policy.fixed_bar or (readiness.second_person.agreement if readiness.second_person else None)


def _history(view: View) -> None:
    readiness, trend = view.readiness, view.remembered("trend", view.results.trend)
    times, matrix = st.columns([6, 5]) if charts.is_small(readiness.tallies) else (st.container(), st.container())
    about = f"By {trend.period}. The dashed lines are the policy's limits." if trend.counts else None
    with times.card("Over time", caption=about):
        if not trend.counts:
            st.caption("These tickets have no dates.")
        rates = {"consistency": ("Agrees with people", _bar(readiness))}
        rates["unknown_rate"] = ("UNKNOWN", readiness.policy.max_unknown)
        for rate, (title, limit) in rates.items() if trend.counts else ():
            points = {start: getattr(counts, rate) for start, counts in trend.counts.items()}
            st.altair_chart(charts.over_time(points, title, "%", limit))
    with matrix.card("Who decided what", caption="Tickets, by people's decision and the team's."):
        st.altair_chart(charts.confusion(readiness.tallies))
