"""What every page has around it: the navigation, the team, and who is looking."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from secondchair.dashboard.pages.compare import compare_page
from secondchair.dashboard.pages.health import health_page
from secondchair.dashboard.pages.readiness import readiness_page
from secondchair.dashboard.pages.review import review_page
from secondchair.dashboard.pages.rollout import rollout_page
from secondchair.dashboard.pages.tickets import tickets_page
from secondchair.dashboard.pages.what_if import what_if_page
from secondchair.dashboard.sign_in import admit
from secondchair.dashboard.view import View
from secondchair.markdown import with_code
from secondchair.project import Project

PAGES: dict[str, tuple[str, Callable[[View], None]]] = {
    "Readiness": ("fact_check", readiness_page),
    "Review": ("rate_review", review_page),
    "Tickets": ("search", tickets_page),
    "What if": ("tune", what_if_page),
    "Compare": ("compare_arrows", compare_page),
    "Team health": ("monitor_heart", health_page),
    "Rollout": ("rocket_launch", rollout_page),
}


def show(project: Project, address: str) -> None:
    views: list[View] = []
    pages = [
        st.Page(
            partial(lambda draw: draw(views[0]), draw),
            title=title,
            icon=f":material/{icon}:",
            url_path=title.lower().replace(" ", "-"),
            default=draw is readiness_page,
        )
        for title, (icon, draw) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.html("<style>.stMainBlockContainer { padding-top: 4.5rem; max-width: 1500px; }</style>")
    if visitor := admit(project.config.dashboard, address):
        views.append(View(project, _choose_team(project), visitor))
        if stale := views[0].remembered("stale", partial(project.staleness, views[0].team)):
            st.warning(with_code(stale), icon=":material/history:")
        page.run()


def _choose_team(project: Project) -> str:
    teams = list(project.config.teams)
    usual = project.config.team_name(project.config.default_team or next(iter(teams), None))
    if len(teams) == 1:
        return usual
    return st.selectbox(
        "Team",
        teams,
        teams.index(usual),
        key="team",
        bind="query-params",
        icon=":material/groups:",
        label_visibility="collapsed",
        width=220,
    )
