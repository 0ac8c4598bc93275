"""How the team behaves, apart from whether it agrees."""

from collections import Counter
from collections.abc import Callable

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.layout import figures, number, table
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.markdown import literal, markdown
from secondchair.results.version_results import Standing
from secondchair.warehouse.health import Behaviour, Health

OVER_TIME: dict[str, tuple[str, Callable[[Behaviour], float | None]]] = {
    "Handed to people": ("%", lambda b: b.each("undecided")),
    "Tool calls that worked": ("%", lambda b: b.tool_success),
    "Turns to a conclusion": (",.1f", lambda b: b.each("turns")),
    "Seconds a ticket": (",.3~r", lambda b: b.each("seconds")),
    "Tokens a ticket": (",.0f", lambda b: b.each("tokens") or None),
    "Role drift a ticket": (",.2f", lambda b: b.each("role_drifts") or None),
}
FAILURES_SHOWN = 10


def health_page(view: View) -> None:
    st.title("Team health", anchor=False)
    health, standing = view.remembered("health", view.results.health), view.results.standing()
    if not health.overall.tickets:
        view.is_empty()
        return
    _figures(view, health, standing)
    with st.card("By agent", caption="Per ticket in which it took part. Picking speakers is listed apart."):
        headings = [
            "Agent",
            "Turns",
            "Model calls",
            "Tokens",
            "Cost of 1,000",
            "Model seconds",
            "Tool calls that worked",
            "Role drift",
        ]
        table(headings, (_agent(name, own) for name, own in health.by_speaker.items()))
    _over_time(health)
    stops, probes = st.columns(2)
    with stops.card("Why it stopped"):
        table(
            ["Reason", "Tickets"],
            ((why.replace("_", " "), f"{n:,}") for why, n in health.stop_reasons.items()),
        )
    with probes.card("Robustness", caption="Tickets with planted instructions, distractions and absurd values."):
        robustness = standing.robustness
        st.markdown(
            robustness.headline
            if robustness.results
            else markdown(t"{robustness.headline} Run {view.command('probe')}.")
        )
        if robustness.results:
            bar = robustness.policy.robustness_bar
            rows = (
                (kind, f"{robustness.scores[kind]:g}", f"{bar(kind):g}", f"{p} of {n}")
                for kind, (p, n) in robustness.kinds.items()
            )
            table(["Kind", "Score", "Needed", "Passed"], rows)
        for note, trials in Counter(robustness.by_rule()).items():
            st.caption(literal(f"{trials} passed by rule: {note}"))
        for failed in robustness.failures[:FAILURES_SHOWN]:
            st.caption(literal(f"{failed.ticket_id}, with: {failed.change} {failed.failure}"))


def _figures(view: View, health: Health, standing: Standing) -> None:
    whole, stability = health.overall, standing.stability
    repeated = f"On {count(stability.repeated, 'repeated ticket')}." if stability.repeated else "Not measured yet."
    figures(
        [
            (
                "Handed to people",
                percent(whole.each("undecided")),
                markdown(t"{view.link('UNKNOWN', outcome='unknown')} or {view.link('an error', outcome='error')}."),
            ),
            ("Tool calls that worked", percent(whole.tool_success), f"Of {whole.tool_calls:,}."),
            (
                "Seconds a ticket",
                number(health.median_seconds, ",.2f"),
                f"1 in 20 takes over {number(health.slow_seconds, ',.2f')}.",
            ),
            ("Cost of 1,000 tickets", _cost(whole), f"{number(whole.each('tokens'), ',.0f')} tokens a ticket."),
            ("Agrees with itself", percent(stability.rate), repeated),
        ]
    )


def _agent(name: str, own: Behaviour) -> list[str]:
    return [
        name,
        number(own.each("turns")),
        number(own.each("model_calls")),
        number(own.each("tokens"), ",.0f"),
        _cost(own),
        number(own.each("seconds"), ",.2f"),
        percent(own.tool_success),
        count(own.role_drifts, "time"),
    ]


def _cost(own: Behaviour) -> str:
    return "n/a" if (each := own.each("cost")) is None else f"${each * 1000:,.2f}"


def _over_time(health: Health) -> None:
    series = {
        title: {start: read(own) for start, own in health.by_period.items()} for title, (_, read) in OVER_TIME.items()
    }
    if shown := {title: points for title, points in series.items() if any(v is not None for v in points.values())}:
        with st.card("Over time", caption="By the tickets' own dates."), st.grid(2):
            for title, points in shown.items():
                st.altair_chart(charts.over_time(points, title, OVER_TIME[title][0]))
