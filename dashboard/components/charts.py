"""The charts. Users' text appears only as data, which Vega draws literally."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import cast

import altair as alt
import pandas as pd

from secondchair.dashboard.components.styles import BLUE, STAYS, VERDICT_STYLES, style_of
from secondchair.readiness.cutoffs import Cutoff
from secondchair.readiness.evidence import Tally
from secondchair.readiness.result import Slice
from secondchair.records import UNKNOWN, Outcome

ROW = 30
LABEL = 230
MATRIX_DECISIONS = 14
SMALL_MATRIX = 4
LEVEL_LABEL = 10
"""Longer column names would run into each other, and are slanted."""
OTHERS = "(all others)"


def intervals(slices: Sequence[Slice], bar: float | None) -> alt.LayerChart:
    """Each slice's consistency, and the range that its true rate lies in, against the bar."""
    rows = pd.DataFrame([{**s.to_dict(), "slice": s.name, "status": style_of(s).word} for s in slices])
    floor = max(min(rows["lower_bound"].min(), (bar or 1) - 0.02), min(rows["consistency"].min(), bar or 1) - 0.15, 0)
    scale = alt.Scale(domain=[floor, 1], clamp=True, nice=False)
    looks = [look for look in (*VERDICT_STYLES.values(), STAYS) if look in map(style_of, slices)]
    words, legend = [look.word for look in looks], alt.Legend(title=None, orient="top", columns=4)
    base = alt.Chart(rows.drop(columns="reasons")).encode(
        y=alt.Y("slice:N", sort=None, title=None, axis=alt.Axis(labelLimit=LABEL, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("slice:N", title="Slice"),
            alt.Tooltip("answered:Q", title="Answered", format=","),
            alt.Tooltip("consistency:Q", title="Consistency", format=".1%"),
            alt.Tooltip("lower_bound:Q", title="At least", format=".1%"),
            alt.Tooltip("unknown_rate:Q", title="UNKNOWN in its segment", format=".1%"),
        ],
    )
    colours = alt.Scale(domain=words, range=[look.hex for look in looks])
    ranges = base.mark_rule(strokeWidth=3).encode(
        x="lower_bound:Q", x2="upper_bound:Q", color=alt.Color("status:N", scale=colours, legend=legend)
    )
    points = base.mark_point(filled=True, size=110, opacity=1).encode(
        x=alt.X("consistency:Q", scale=scale, title="Agreement with people", axis=alt.Axis(format="%", tickCount=6)),
        color=alt.Color("status:N", scale=colours, legend=legend),
        shape=alt.Shape("status:N", scale=alt.Scale(domain=words, range=[k.shape for k in looks]), legend=legend),
    )
    return alt.LayerChart(layer=[points, ranges, *([_limit(x=bar)] if bar else [])], height=ROW * len(rows) + 120)


def over_time(
    points: Mapping[datetime, float | None], title: str, shape: str, limit: float | None = None
) -> alt.LayerChart:
    rows = pd.DataFrame({"start": list(points), "value": pd.Series(list(points.values()), dtype=float)})
    dates = "%d %b" if (max(points) - min(points)).days <= 400 else "%b %Y"
    from_zero = shape != "%" or not 0.5 < rows["value"].min() < rows["value"].max()
    line = (
        alt.Chart(rows)
        .mark_line(point=alt.OverlayMarkDef(color=BLUE), color=BLUE)
        .encode(
            x=alt.X("start:T", title=None, scale=alt.Scale(type="utc"), axis=alt.Axis(format=dates, tickCount=6)),
            y=alt.Y("value:Q", title=title, scale=alt.Scale(zero=from_zero), axis=alt.Axis(format=shape)),
            tooltip=[
                alt.Tooltip("utcyearmonthdate(start):T", title="From"),
                alt.Tooltip("value:Q", title=title, format=".1%" if shape == "%" else shape),
            ],
        )
    )
    return alt.LayerChart(layer=[line] if limit is None else [line, _limit(y=limit)], height=180)


def cutoffs(points: Sequence[Cutoff], tried: Cutoff, bar: float) -> alt.LayerChart:
    """Cut-offs that keep the same tickets share a point, under the lowest of them."""
    distinct = {point.answered: point for point in reversed(points) if point.answered}
    rows = pd.DataFrame([asdict(point) | {"tried": point.answered == tried.answered} for point in distinct.values()])
    floor = max(min(rows["lower_bound"].min(), bar - 0.01), min(rows["consistency"].min(), bar) - 0.1)
    base = alt.Chart(rows).encode(
        x=alt.X("coverage:Q", title="Tickets it would decide", axis=alt.Axis(format="%"), scale=alt.Scale(zero=True)),
        y=alt.Y(
            "consistency:Q",
            title="Agrees with people",
            axis=alt.Axis(format="%"),
            scale=alt.Scale(domain=[floor, 1], clamp=True),
        ),
    )
    layers = [
        base.mark_line(color=BLUE, opacity=0.4),
        base.mark_rule(color=BLUE).encode(y2="lower_bound:Q"),
        base.mark_point(color=BLUE, filled=True, opacity=1).encode(
            size=alt.condition("datum.tried", alt.value(260), alt.value(60))
        ),
        base.mark_text(color="currentColor", dx=-9, dy=12, align="right").encode(text="value:N"),
    ]
    return alt.LayerChart(layer=[*layers, _limit(y=bar)], height=380)


def audit(paths: Mapping[str, Sequence[float]]) -> alt.LayerChart:
    """Long paths are thinned to each stretch's peak, so that no near-alarm is lost."""
    frames = []
    for name, path in paths.items():
        step = 1 + len(path) // 400
        peaks = pd.Series(path).groupby(lambda i, step=step: i // step * step).max()
        frames.append(pd.DataFrame({"slice": name, "tickets": peaks.index, "drift": peaks.to_numpy()}))
    legend = alt.Legend(title=None, orient="top", labelLimit=LABEL)
    lines = (
        alt.Chart(pd.concat(frames))
        .mark_line()
        .encode(
            x=alt.X("tickets:Q", title="Tickets audited since approval", axis=alt.Axis(tickCount=8, grid=False)),
            y=alt.Y("drift:Q", title="Of its drift limit", axis=alt.Axis(format="%")),
            color=alt.Color("slice:N", legend=legend),
            strokeDash=alt.StrokeDash("slice:N", legend=legend),
        )
    )
    return alt.LayerChart(layer=[lines, _limit(y=1)], height=260)


def _limit(**place: float) -> alt.Chart:
    ((axis, value),) = place.items()
    rule = alt.Chart(pd.DataFrame({"limit": [value]})).mark_rule(strokeDash=[5, 4], color=STAYS.hex, strokeWidth=1.5)
    return cast(alt.Chart, rule.encode(x="limit:Q") if axis == "x" else rule.encode(y="limit:Q"))


def is_small(tallies: Sequence[Tally]) -> bool:
    """Whether the matrix fits in half of the page."""
    return len({tally.human for tally in tallies}) <= SMALL_MATRIX


def confusion(tallies: Sequence[Tally]) -> alt.LayerChart:
    """People's decisions against the team's. Beyond the commonest few, decisions share a row and a column."""
    counted = [tally for tally in tallies if tally.outcome is not Outcome.PENDING]
    sizes: Counter[str] = Counter()
    for tally in counted:
        sizes.update(dict.fromkeys(filter(None, (tally.human, tally.proposed)), tally.tickets))
    shown = [name for name, _ in sizes.most_common(MATRIX_DECISIONS)]
    undecided = {Outcome.UNKNOWN: UNKNOWN, Outcome.ERROR: "(error)"}
    cells = pd.DataFrame(
        {
            "person": tally.human if tally.human in shown else OTHERS,
            "team": undecided.get(tally.outcome) or (tally.proposed if tally.proposed in shown else OTHERS),
            tally.outcome.value: tally.tickets,
            "tickets": tally.tickets,
        }
        for tally in counted
    )
    cells = cells.groupby(["person", "team"], as_index=False).sum()
    cells["kind"] = cells.drop(columns=["person", "team", "tickets"]).idxmax(axis="columns")
    cells.loc[(cells["person"] == OTHERS) & (cells["team"] == OTHERS), "kind"] = "unknown"  # it holds both kinds
    order, few = [*shown, OTHERS, *undecided.values()], is_small(tallies)
    level = few and max(map(len, shown)) <= LEVEL_LABEL
    base = alt.Chart(cells).encode(
        x=alt.X(
            "team:N",
            sort=order,
            title="The team proposed",
            axis=alt.Axis(orient="top", labelAngle=0 if level else -40, labelLimit=140, labelOverlap=False),
        ),
        y=alt.Y(
            "person:N",
            sort=order,
            title="People decided",
            axis=alt.Axis(maxExtent=LABEL + 20, labelLimit=LABEL, labelOverlap=False),
        ),
        tooltip=["person:N", "team:N", alt.Tooltip("tickets:Q", format=",")],
    )
    kinds = alt.Scale(domain=["agree", "disagree", "unknown", "error"], range=[BLUE, "#D64545", STAYS.hex, STAYS.hex])
    tiles = base.mark_rect().encode(
        color=alt.Color("kind:N", scale=kinds, legend=None),
        opacity=alt.Opacity("tickets:Q", scale=alt.Scale(type="sqrt", range=[0.12, 0.6]), legend=None),
    )
    numbers = base.mark_text(color="currentColor").encode(text=alt.Text("tickets:Q", format=","))
    return alt.LayerChart(layer=[tiles, numbers], height=380 if few else 170 + 26 * len(order))
