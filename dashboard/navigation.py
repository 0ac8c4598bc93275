"""What every page has around it: the navigation, the team, and who is looking."""

from collections.abc import Callable

import streamlit as st

from secondchair.config import Config
from secondchair.dashboard.components.layout import errors_shown, show
from secondchair.dashboard.pages.compare import compare_page
from secondchair.dashboard.pages.health import health_page
from secondchair.dashboard.pages.live_tickets import live_tickets_page
from secondchair.dashboard.pages.readiness import readiness_page
from secondchair.dashboard.pages.review import review_page
from secondchair.dashboard.pages.rollout import rollout_page
from secondchair.dashboard.pages.ticket import ticket_page
from secondchair.dashboard.pages.tickets import tickets_page
from secondchair.dashboard.pages.what_if import what_if_page
from secondchair.dashboard.session import session
from secondchair.dashboard.settings import present_settings
from secondchair.dashboard.sign_in import sign_in_page, visitor_of
from secondchair.dashboard.view import View
from secondchair.formatting import slug
from secondchair.project import Project
from secondchair.results.html.elements import STYLE, notice
from secondchair.results.html.markup import with_code

PAGES: dict[str, tuple[str | None, Callable[[View], None]]] = {
    "Readiness": ("fact_check", readiness_page),
    "Review": ("rate_review", review_page),
    "Tickets": ("search", tickets_page),
    "What if": ("tune", what_if_page),
    "Compare": ("compare_arrows", compare_page),
    "Team health": ("monitor_heart", health_page),
    "Rollout": ("rocket_launch", rollout_page),
    "Ticket": (None, ticket_page),
    "Live tickets": (None, live_tickets_page),
}
"""Those with no icon are reached only by links."""
PAGE_STYLE = """
    .stMainBlockContainer { padding-top: 4.5rem; max-width: 1500px; }
    @media (max-width: 640px) { .stMainBlockContainer h1 { font-size: 1.5rem; } }
"""


def show_page(config_path: str, address: str) -> None:
    config, problem = present_settings(config_path)
    visitor = visitor_of(config.dashboard, address)
    pages = [
        st.Page(
            lambda: None,
            title=title,
            icon=icon and f":material/{icon}:",
            url_path=slug(title),
            default=draw is readiness_page,
            visibility="visible" if icon else "hidden",
        )
        for title, (icon, draw) in PAGES.items()
    ]
    page = st.navigation(pages, position="top" if visitor else "hidden")
    page.run()
    st.html(f"<style>{PAGE_STYLE}{STYLE}</style>")
    if visitor is None:
        sign_in_page(config.dashboard)
        return
    session().turn_to(page.title)
    view = View(Project(config), _choose_team(config), visitor, session(), problem)
    warning = st.empty()
    with errors_shown():
        if (draw := PAGES[page.title][1]) is not rollout_page:  # which can revoke whatever else is wrong
            view.require_config()
        draw(view)
        if stale := view.stale:
            with warning:
                show(notice(with_code(stale), "open"))


def _choose_team(config: Config) -> str:
    teams = list(config.teams)
    usual = config.default_team or next(iter(teams), "")
    if len(teams) < 2:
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
