"""What a page is given, and the small pieces that pages are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast
from urllib.parse import quote, urlencode

import streamlit as st

from secondchair.dashboard.sign_in import Visitor
from secondchair.formatting import count
from secondchair.markdown import Markdown, markdown, with_code
from secondchair.project import Project
from secondchair.readiness.result import Readiness, Slice
from secondchair.results.version_results import VersionResults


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
        return self.remembered("readiness", partial(self.project.last_readiness, self.team))

    @cached_property
    def results(self) -> VersionResults:
        return self.project.results(team=self.team)

    def remembered[T](self, name: str, work_out: Callable[[], T]) -> T:
        """Every click runs its page again. A figure is worked out anew only if something behind it has changed."""
        return cast(T, _remember((name, self.team, self.results.version, self.project.overview.stamp()), work_out))

    def link(self, label: object, **filters: str | None) -> Markdown:
        """Opens the tickets behind a number."""
        query = {"team": self.team} | {name: value for name, value in filters.items() if value}
        target = Markdown(f"tickets?{urlencode(query, quote_via=quote)}")
        return markdown(t"[{f'{label:,}' if isinstance(label, int) else label}]({target})")

    def command(self, name: str) -> Markdown:
        """As code that can be pasted into a shell in any folder."""
        return with_code(self.project.config.command(name, team=self.team))

    def is_empty(self) -> bool:
        """Says what to do, if nothing has been replayed."""
        if not self.readiness.tickets:
            waiting = f"{count(self.readiness.pending, 'ticket')} waiting. " if self.readiness.pending else ""
            backtest = self.command("backtest")
            st.info(markdown(t"Nothing has been replayed for this version yet. {waiting}Have someone run {backtest}."))
        return not self.readiness.tickets

    def pick_slice(self, placeholder: str) -> Slice | None:
        slices = {part.key: part for part in self.readiness.slices}
        chosen = st.selectbox(
            "Slice",
            slices,
            index=None,
            format_func=lambda key: slices[key].name,
            key="slice",
            bind="query-params",
            placeholder=placeholder,
            label_visibility="collapsed",
        )
        return slices[chosen] if chosen else None
