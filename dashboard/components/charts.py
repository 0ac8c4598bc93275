"""The charts. Users' text appears only as data, which Vega draws literally. A mark's `url` leads to its tickets."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

import streamlit as st

BLUE, GREY = "#3B7DC4", "#8592A0"
FEWEST, OF_THE_MEDIAN = 20, 0.2
"""A period with fewer tickets than either is drawn hollow, and the line passes it by."""
AUDIT_POINTS = 400
LINKED = {"href": {"field": "url"}}
type Spec = dict[str, Any]


class Point(NamedTuple):
    start: datetime
    value: float
    tickets: int
    url: str
    low: float | None = None
    high: float | None = None


def over_time(periods: Sequence[Point], title: str, shape: str, limit: float | None = None) -> None:
    fewest = max(FEWEST, OF_THE_MEDIAN * median(p.tickets for p in periods))
    solid = [p for p in periods if p.tickets >= fewest] or periods
    ends = [end for p in solid for end in (p.value, p.low, p.high, limit) if end is not None]
    floor = min(ends) if shape == "%" and min(ends) > 0.5 else 0
    scale = {"domain": [min(floor, 0.99), max(ends) or 1], "clamp": True, "nice": True}
    dates = "%d %b" if (periods[-1].start - periods[0].start).days <= 400 else "%b %Y"
    encoding: Spec = {
        "x": {"field": "start", "type": "temporal", "title": None, "scale": {"type": "utc", "padding": 10}}
        | {"axis": {"format": dates, "tickCount": 5}},
        "y": _quantity("value", title, shape) | {"scale": scale},
        "tooltip": [
            {"field": "start", "timeUnit": "utcyearmonthdate", "title": "From"},
            {"field": "value", "title": title, "format": ".1%" if shape == "%" else shape},
            {"field": "tickets", "title": "Tickets", "format": ","},
        ],
    }
    is_solid = f"datum.tickets >= {fewest}"
    fill = {"condition": {"test": is_solid, "value": BLUE}, "value": "transparent"}
    layers: list[Spec] = [
        {
            "mark": {"type": "rule", "color": BLUE, "opacity": 0.35},
            "encoding": encoding | {"y": encoding["y"] | {"field": "low"}, "y2": {"field": "high"}},
            "transform": [{"filter": "isValid(datum.low)"}],
        },
        {"mark": {"type": "line", "color": BLUE}, "encoding": encoding, "transform": [{"filter": is_solid}]},
        {
            "mark": {"type": "point", "stroke": BLUE, "size": 55, "opacity": 1},
            "encoding": encoding | LINKED | {"fill": fill},
        },
    ]
    rows = [p._asdict() | {"start": f"{p.start.isoformat()}Z"} for p in periods]
    _draw(rows, [*layers, *_limit(limit)], 200, f"{title}, over time")


def trade_off(coverage: Mapping[float, tuple[float, str]], chosen: float) -> None:
    """Each bar's coverage, and the URL that chooses it."""
    rows = [
        {"bar": f"{bar * 100:g}%", "share": share, "url": url, "chosen": bar == chosen}
        for bar, (share, url) in coverage.items()
    ]
    encoding = LINKED | {
        "x": {"field": "bar", "type": "ordinal", "sort": None, "title": "The bar", "axis": {"labelAngle": 0}},
        "y": _quantity("share", "Of the queue proved safe", "%") | {"scale": {"domain": [0, 1]}},
    }
    opacity = {"condition": {"test": "datum.chosen", "value": 1}, "value": 0.4}
    layers = [{"mark": {"type": "bar", "color": BLUE}, "encoding": encoding | {"opacity": opacity}}]
    _draw(rows, layers, 280, "The share of the queue that is proved safe at each bar")


def audit(paths: Mapping[tuple[str, str], Sequence[float]]) -> None:
    """By each slice's name and URL. Long paths are thinned to each stretch's peak, so that no near-alarm is lost."""
    rows = [
        {"slice": name, "url": url, "tickets": at, "drift": max(path[at : at + step])}
        for (name, url), path in paths.items()
        for step in [1 + len(path) // AUDIT_POINTS]
        for at in range(0, len(path), step)
    ]
    by_slice = {"field": "slice", "legend": {"title": None, "orient": "top", "columns": 1, "labelLimit": 240}}
    encoding = LINKED | {
        "x": _quantity("tickets", "Tickets audited since approval", ",d"),
        "y": _quantity("drift", "Of its drift limit", "%"),
        "color": by_slice,
        "strokeDash": by_slice,
        "tooltip": {"field": "slice"},
    }
    _draw(rows, [{"mark": "line", "encoding": encoding}, *_limit(1)], 250 + 18 * len(paths), "Each slice's drift")


def _quantity(field: str, title: str, shape: str) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, "axis": {"format": shape, "tickCount": 4}}


def _limit(value: float | None) -> list[Spec]:
    mark = {"type": "rule", "strokeDash": [5, 4], "color": GREY, "strokeWidth": 1.5}
    return [] if value is None else [{"mark": mark, "data": {"values": [{}]}, "encoding": {"y": {"datum": value}}}]


def _draw(rows: Sequence[Mapping[str, object]], layers: Sequence[Spec], height: int, description: str) -> None:
    st.vega_lite_chart(
        {"layer": [{"data": {"values": rows}} | layer for layer in layers]}, height=height, alt=description
    )
