"""What a page is given, and the small pieces that pages are made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar, cast
from urllib.parse import quote, urlencode

import streamlit as st

from secondchair.dashboard.identity import Visitor
from secondchair.project import Project
from secondchair.readiness.result import Readiness, Slice
from secondchair.stages.insight import Insight
from secondchair.text import count

T = TypeVar("T")


@st.cache_resource(max_entries=32, show_spinner=False)
def _remember(key: tuple[str, ...], _work_out: Callable[[], object]) -> object:
    return _work_out()


@dataclass(frozen=True)
class View:
    project: Project
    team: str
    visitor: Visitor

    @cached_property
    def readiness(self) -> Readiness:
        return self.remembered("readiness", partial(self.project.readiness, self.team))

    @cached_property
    def insight(self) -> Insight:
        return self.project.insight(team=self.team)

    def remembered(self, name: str, work_out: Callable[[], T]) -> T:
        """Every click runs its page again. A figure is worked out anew only if something behind it has changed."""
        return cast(T, _remember((name, self.team, self.insight.version, self.project.overview.stamp()), work_out))

    def link(self, label: object, **filters: str | None) -> str:
        """Markdown that opens the tickets behind a number. `label` must already be safe."""
        query = {"team": self.team} | {name: value for name, value in filters.items() if value}
        return f"[{f'{label:,}' if isinstance(label, int) else label}](tickets?{urlencode(query, quote_via=quote)})"

    def is_empty(self) -> bool:
        """Says what to do, if nothing has been replayed."""
        if not self.readiness.tickets:
            waiting = f"{count(self.readiness.pending, 'ticket')} waiting. " if self.readiness.pending else ""
            st.info(
                f"Nothing has been replayed for this version yet. {waiting}Have someone run `secondchair backtest`."
            )
        return not self.readiness.tickets

    def pick_slice(self, placeholder: str) -> Slice | None:
        by_name = {part.name: part for part in self.readiness.slices}
        options = {"index": None, "placeholder": placeholder, "label_visibility": "collapsed"}
        return by_name.get(st.selectbox("Slice", by_name, key="slice", bind="query-params", **options) or "")  # type: ignore[call-overload]


def figures(cards: Sequence[tuple[str, str, str]]) -> None:
    """A row of labelled numbers, each with a line of Markdown under it."""
    for column, (label, value, about) in zip(st.columns(len(cards), border=True), cards, strict=True):
        with column.container(gap=None):
            st.metric(label, value)
            st.caption(about)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Of Markdown cells, in which users' text must be `literal`."""
    columns = list(zip(*rows, strict=True))
    st.table(dict(zip(headings, columns, strict=False)), border="horizontal", hide_index=True)


def number(value: float | None, shape: str = ",.1f") -> str:
    return "n/a" if value is None else format(value, shape)
