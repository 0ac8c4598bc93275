"""What a page is given."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import cast
from urllib.parse import quote, urlencode

import streamlit as st
from markupsafe import Markup

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.session import Session
from secondchair.dashboard.sign_in import Visitor
from secondchair.errors import SecondchairError
from secondchair.project import Project
from secondchair.readiness.result import Readiness
from secondchair.results.html.elements import no_link, notice
from secondchair.results.html.markup import html, with_code
from secondchair.results.summary import next_step
from secondchair.results.version_results import VersionResults


@st.cache_resource(max_entries=128, show_spinner=False)
def _remember(key: tuple[str, ...], _work_out: Callable[[], object]) -> object:
    return _work_out()


@dataclass(frozen=True)
class View:
    project: Project
    team: str
    visitor: Visitor
    session: Session
    problem: SecondchairError | None
    """What is wrong with the config. `project` is then as it last loaded."""

    def require_config(self) -> None:
        if self.problem:
            raise self.problem

    @cached_property
    def readiness(self) -> Readiness:
        return self.remembered("readiness", partial(self.project.overview.readiness, self.team))

    @property
    def at_each_bar(self) -> dict[float, Readiness]:
        return self.remembered("bars", partial(self.project.overview.at_each_bar, self.team))

    @cached_property
    def results(self) -> VersionResults:
        return self.project.results(team=self.team)

    @property
    def stale(self) -> str | None:
        return self.remembered("stale", partial(self.project.staleness, self.team))

    def results_in_url(self) -> VersionResults:
        """Of the version that the URL names, or else of the present one."""
        return self.project.results(version) if (version := st.query_params.get("version")) else self.results

    def remembered[T](self, name: str, work_out: Callable[[], T]) -> T:
        """Every click runs its page again. A figure is worked out anew only if something behind it has changed."""
        return cast(T, _remember((name, self.team, self.results.version, self.project.overview.stamp()), work_out))

    def url(self, page: str, /, **parameters: object) -> str:
        named = {"team": self.team if len(self.project.config.teams) > 1 else None} | parameters
        given = {name: _spelt(value) for name, value in named.items() if value is not None and value is not False}
        return f"./{page}?{urlencode(given, quote_via=quote)}".removesuffix("?")

    def link_to(self, page: str, label: str | int, /, **parameters: object) -> Markup:
        return html(t'<a href="{self.url(page, **parameters)}">{no_link(label)}</a>')

    def link(self, label: str | int, /, **filters: object) -> Markup:
        return self.link_to("tickets", label, **filters)

    def show_notice(self, place: str) -> None:
        """It takes a place even if there is none, so that what follows keeps its own."""
        with st.empty():
            if (said := self.session.notice) and said.place == place:
                message, _, lines = said.text.partition("\n\n")
                show(notice(html(t"{with_code(message)}{html(t'<pre>{lines}</pre>') if lines else ''}"), said.tone))

    def has_never_run(self) -> bool:
        """Like `is_empty`, without the cost of a verdict where there are outcomes."""
        known = self.remembered("versions", self.project.overview.versions)
        return all(entry.version != self.results.version for entry in known) and self.is_empty()

    def is_empty(self) -> bool:
        """Says what to do, if nothing has been replayed."""
        if not self.readiness.tickets:
            step = next_step(self.readiness, None, self.project.config).text
            show(notice(with_code(f"Nothing has been replayed for this version yet. {step}")))
        return not self.readiness.tickets


def _spelt(value: object) -> str:
    return "true" if value is True else value.isoformat() if isinstance(value, datetime) else str(value)
