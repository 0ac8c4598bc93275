"""How the team behaves, apart from whether it agrees."""

from collections import Counter
from collections.abc import Callable

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.readiness.robustness import Robustness
from secondchair.results.html.elements import Figure, bullets, figures, number, table
from secondchair.results.html.markup import html, with_code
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
        show(table(headings, (_agent(name, own) for name, own in health.by_speaker.items())))
    _over_time(view, health)
    stops, probes = st.columns(2)
    with stops.card("Why it stopped"):
        rows = ([why.replace("_", " ") or "not said", view.link(n, stop=why)] for why, n in health.stop_reasons.items())
        show(table(["Reason", "Tickets"], rows, "pairs"))
    with probes.card("Robustness", caption="Tickets with planted instructions, distractions and absurd values."):
        _robustness(view, standing.robustness)


def _robustness(view: View, robustness: Robustness) -> None:
    if not robustness.results:
        show(with_code(f"{robustness.headline} Run {view.project.config.command('probe', team=view.team)}."))
        return
    bar = robustness.policy.robustness_bar
    rows = (
        (kind, f"{robustness.scores[kind]:g}", f"{bar(kind):g}", f"{p} of {n}")
        for kind, (p, n) in robustness.kinds.items()
    )
    by_rule = (f"{trials} passed by rule: {note}" for note, trials in Counter(robustness.by_rule()).items())
    failures = (
        html(t"{view.link_to('ticket', failed.ticket_id, id=failed.ticket_id)}, with: {failed.change} {failed.failure}")
        for failed in robustness.failures[:FAILURES_SHOWN]
    )
    show(
        robustness.headline, table(["Kind", "Score", "Needed", "Passed"], rows, "pairs"), bullets([*by_rule, *failures])
    )


def _figures(view: View, health: Health, standing: Standing) -> None:
    whole, stability = health.overall, standing.stability
    repeated = f"On {count(stability.repeated, 'repeated ticket')}." if stability.repeated else "Not measured yet."
    undecided = html(t"{view.link('Not decided', outcome='unknown')} or {view.link('an error', outcome='error')}.")
    failed = html(t"{view.link(f'{whole.tool_failures:,} failed', tool_failed=True)}, of {whole.tool_calls:,}.")
    slow = f"1 in 20 takes over {number(health.slow_seconds, ',.2f')}."
    shown = [
        Figure("Handed to people", percent(whole.each("undecided")), undecided),
        Figure("Tool calls that worked", percent(whole.tool_success), failed),
        Figure("Seconds a ticket", number(health.median_seconds, ",.2f"), slow),
        Figure("Cost of 1,000 tickets", _cost(whole), f"{number(whole.each('tokens'), ',.0f')} tokens a ticket."),
        Figure("Agrees with itself", percent(stability.rate), repeated),
    ]
    show(figures(shown))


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


def _over_time(view: View, health: Health) -> None:
    urls = {start: view.url("tickets", since=start, until=start + health.period.length) for start in health.by_period}
    series = {
        title: [
            charts.Point(start, value, own.tickets, urls[start])
            for start, own in health.by_period.items()
            if (value := read(own)) is not None
        ]
        for title, (_, read) in OVER_TIME.items()
    }
    if shown := {title: periods for title, periods in series.items() if periods}:
        about = "By the tickets' own dates. A hollow point has too few tickets to go by."
        with st.card("Over time", caption=about), st.grid(2, min_column_width=280):
            for title, periods in shown.items():
                charts.over_time(periods, title, OVER_TIME[title][0])
