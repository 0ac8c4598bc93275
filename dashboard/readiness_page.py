"""The readiness page: the answer first, then what it rests on."""

from collections.abc import Sequence

import streamlit as st

from secondchair.dashboard import charts
from secondchair.dashboard.looks import LOOKS, look_of
from secondchair.dashboard.tickets import disagreements
from secondchair.project import Project
from secondchair.readiness.criteria import Criterion
from secondchair.readiness.result import Readiness, Slice
from secondchair.text import count, literal, percent

CHARTED_SLICES = 15


def readiness_page(project: Project) -> None:
    readiness = project.readiness(_choose_team(project))
    st.markdown(f"{LOOKS[readiness.verdict].badge} :gray[Team {literal(readiness.team)} · version {readiness.version}]")
    st.title(readiness.headline, anchor=False)
    if readiness.tickets:
        _figures(readiness)
        part = _slices(readiness)
        _history(project, readiness)
        disagreements(project, readiness, part)
    else:
        st.info(f"{count(readiness.pending, 'ticket')} waiting. Run `secondchair backtest`, then reload this page.")
    for remark in readiness.remarks:
        st.caption(literal(remark))


def _choose_team(project: Project) -> str | None:
    teams = list(project.config.teams)
    if len(teams) < 2:
        return None
    start = teams.index(project.config.team_name(project.config.default_team or teams[0]))
    return st.selectbox("Team", teams, start, key="team", bind="query-params", width=260)


def _figures(readiness: Readiness) -> None:
    policy = readiness.policy
    figures = [
        (
            "Agrees with people",
            percent(readiness.consistency),
            f"At least {percent(readiness.lower_bound)}, allowing for chance",
        ),
        (
            "Left to people (UNKNOWN)",
            percent(readiness.unknown_rate),
            f"Whole-queue limit: {percent(policy.max_unknown, 0)}",
        ),
        ("Errors", percent(readiness.error_rate), f"Limit: {percent(policy.max_errors)}"),
        ("Tickets replayed", f"{readiness.tickets:,}", f"{readiness.pending:,} still to replay"),
    ]
    for column, (label, value, about) in zip(st.columns(len(figures), border=True), figures, strict=True):
        with column.container(gap=None):
            st.metric(label, value)
            st.caption(about)


def _slices(readiness: Readiness) -> Slice | None:
    """Returns the slice that the reader has picked."""
    chart, checks = st.columns([6, 5])
    about = "A slice is a segment and the team's decision. To be ready, its whole line must clear the dashed bar."
    with chart.card("Slices against the bar", caption=about):
        if shown := readiness.slices[:CHARTED_SLICES]:
            st.altair_chart(charts.intervals(shown, readiness.policy.min_consistency))
        else:
            st.caption("The team has answered no ticket, so there is no slice yet.")
        if rest := readiness.slices[CHARTED_SLICES:]:
            with st.expander(f"{count(len(rest), 'more slice')}"):
                st.altair_chart(charts.intervals(rest, readiness.policy.min_consistency))
    with checks.card("Checklist"):
        by_name = {s.name: s for s in readiness.slices}
        name = st.selectbox(
            "Checklist for",
            by_name,
            index=None,
            placeholder="The whole queue (pick a slice to see its own)",
            key="slice",
            bind="query-params",
            label_visibility="collapsed",
        )
        part = by_name.get(name or "")
        st.markdown(look_of(part).badge if part else LOOKS[readiness.verdict].badge)
        _checklist((part or readiness).criteria)
    return part


def _checklist(criteria: Sequence[Criterion]) -> None:
    for criterion in criteria:
        st.markdown(f"{LOOKS[criterion.verdict].mark} **{criterion.name}.** {literal(criterion.detail)}")


def _history(project: Project, readiness: Readiness) -> None:
    trend, policy = project.trend(readiness.version), readiness.policy
    times, matrix = st.columns([6, 5]) if charts.is_small(readiness.tallies) else (st.container(), st.container())
    with times.card(
        "Over time",
        caption=f"By {trend.period}. The dashed lines are the policy's limits." if trend.counts else None,
    ):
        if trend.counts:
            st.altair_chart(charts.over_time(trend, "consistency", "Agrees with people", policy.min_consistency))
            st.altair_chart(charts.over_time(trend, "unknown_rate", "UNKNOWN", policy.max_unknown))
        else:
            st.caption("These tickets have no dates.")
    with matrix.card("Who decided what", caption="Tickets, by people's decision and the team's."):
        st.altair_chart(charts.confusion(readiness.tallies))
