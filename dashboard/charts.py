"""The charts. Users' text appears only as data, which Vega draws literally."""

from collections import Counter
from collections.abc import Sequence

import altair as alt
import pandas as pd

from secondchair.dashboard.looks import BLUE, LOOKS, STAYS, look_of
from secondchair.readiness.evidence import Tally
from secondchair.readiness.result import Slice
from secondchair.records import UNKNOWN, Outcome
from secondchair.warehouse.browsing import Trend

ROW = 30
LABEL = 230
MATRIX_DECISIONS = 14
SMALL_MATRIX = 4
OTHERS = "(all others)"


def intervals(slices: Sequence[Slice], bar: float) -> alt.LayerChart:
    """Each slice's consistency, and the range that its true rate lies in, against the bar."""
    rows = pd.DataFrame([{**s.to_dict(), "slice": s.name, "status": look_of(s).word} for s in slices])
    floor = max(min(rows["lower_bound"].min(), bar - 0.02), min(rows["consistency"].min(), bar) - 0.15, 0)
    scale = alt.Scale(domain=[floor, 1], clamp=True, nice=False)
    looks = [look for look in (*LOOKS.values(), STAYS) if look.word in set(rows["status"])]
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
    x = alt.X("lower_bound:Q", scale=scale, title="Agreement with people", axis=alt.Axis(format=".0%", tickCount=6))
    ranges = base.mark_rule(strokeWidth=3).encode(
        x=x, x2="upper_bound:Q", color=alt.Color("status:N", scale=colours, legend=legend)
    )
    points = base.mark_point(filled=True, size=110, opacity=1).encode(
        x="consistency:Q",
        color=alt.Color("status:N", scale=colours, legend=legend),
        shape=alt.Shape("status:N", scale=alt.Scale(domain=words, range=[k.shape for k in looks]), legend=legend),
    )
    line = alt.Chart(pd.DataFrame({"bar": [bar]})).mark_rule(strokeDash=[5, 4], color=STAYS.hex).encode(x="bar:Q")
    return alt.LayerChart(layer=[points, ranges, line], height=ROW * len(rows) + 120)


def over_time(trend: Trend, rate: str, title: str, bar: float) -> alt.LayerChart:
    rows = pd.DataFrame(
        {"start": start, "rate": getattr(counts, rate), "tickets": counts.tickets}
        for start, counts in trend.counts.items()
    )
    dates = "%d %b" if trend.period in ("day", "week") else "%b %Y"
    line = (
        alt.Chart(rows)
        .mark_line(point=alt.OverlayMarkDef(color=BLUE), color=BLUE)
        .encode(
            x=alt.X("start:T", title=None, scale=alt.Scale(type="utc"), axis=alt.Axis(format=dates, tickCount=6)),
            y=alt.Y("rate:Q", title=title, scale=alt.Scale(zero=rate != "consistency"), axis=alt.Axis(format="%")),
            tooltip=[
                alt.Tooltip("utcyearmonthdate(start):T", title=f"{trend.period.title()} of"),
                alt.Tooltip("rate:Q", title=title, format=".1%"),
                alt.Tooltip("tickets:Q", title="Tickets", format=","),
            ],
        )
    )
    limit = alt.Chart(pd.DataFrame({"rate": [bar]})).mark_rule(strokeDash=[5, 4], color=STAYS.hex).encode(y="rate:Q")
    return alt.LayerChart(layer=[line, limit], height=180)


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
    base = alt.Chart(cells).encode(
        x=alt.X(
            "team:N",
            sort=order,
            title="The team proposed",
            axis=alt.Axis(orient="top", labelAngle=0 if few else -40, labelLimit=140, labelOverlap=False),
        ),
        y=alt.Y("person:N", sort=order, title="People decided", axis=alt.Axis(labelLimit=LABEL, labelOverlap=False)),
        tooltip=["person:N", "team:N", alt.Tooltip("tickets:Q", format=",")],
    )
    kinds = alt.Scale(domain=["agree", "disagree", "unknown", "error"], range=[BLUE, "#D64545", STAYS.hex, STAYS.hex])
    tiles = base.mark_rect().encode(
        color=alt.Color("kind:N", scale=kinds, legend=None),
        opacity=alt.Opacity("tickets:Q", scale=alt.Scale(type="sqrt", range=[0.12, 0.6]), legend=None),
    )
    numbers = base.mark_text(color="currentColor").encode(text=alt.Text("tickets:Q", format=","))
    return alt.LayerChart(layer=[tiles, numbers], height=380 if few else 170 + 26 * len(order))
