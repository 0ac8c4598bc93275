"""Who is looking. On loopback anyone at the machine may sign with a name; elsewhere they must sign in."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote

import streamlit as st

from secondchair.config.dashboard import DashboardSettings
from secondchair.config.models import is_loopback
from secondchair.dashboard.components.layout import show
from secondchair.results.html.elements import quiet

NAME_COOKIE, LONGEST_NAME = "secondchair_name", 200
NO_EMAIL = "You are signed in, but your provider sent no e-mail address. Ask whoever set this up to add that claim."
UNVERIFIED = "You are signed in, but your provider has not verified your e-mail address."


@dataclass(frozen=True)
class Visitor:
    user: str | None
    """None where there is no sign-in."""
    may_approve: bool

    @property
    def name(self) -> str:
        """As it stands at this moment, so that a callback can read it too."""
        return self.user or str(st.session_state.get("name", "")).strip()

    def ask_name(self, on_change: Literal["rerun", "ignore"] = "rerun") -> str:
        """Draws the name that they will act under. The browser keeps a typed one until it is closed."""
        if self.user:
            show(quiet(f"Signed in as {self.user}"), width="content")
            return self.user
        kept = unquote(st.context.cookies.get(NAME_COOKIE, ""))[:LONGEST_NAME]
        with st.container(width=220, gap=None):
            st.text_input("Your name", kept, LONGEST_NAME, "name", on_change=on_change, persist_state="session")
            cookie = f"{NAME_COOKIE}={quote(self.name, safe='')}; SameSite=Strict; path=/"
            st.html(f'<span></span><script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
        return self.name


def visitor_of(settings: DashboardSettings, address: str) -> Visitor | None:
    """None for someone who may see nothing. The config may have changed since the start."""
    if is_loopback(address) and not settings.has_sign_in and not settings.hosts:
        return Visitor(None, may_approve=True)
    user = _signed_in(settings)
    return Visitor(user, settings.may_approve(user)) if user and settings.may_view(user) else None


def sign_in_page(settings: DashboardSettings) -> None:
    st.title("Sign in to Secondchair", anchor=False)
    is_logged_in = settings.login and bool(st.user.get("is_logged_in"))
    if user := _signed_in(settings):
        show(f"{user} is not listed as a viewer or an approver. Ask whoever set this up.")
    elif is_logged_in:
        show(UNVERIFIED if st.user.get("email") else NO_EMAIL)
    elif not settings.login:
        show("Open this page through your company's sign-in address.")
    if settings.login:
        st.button(
            "Sign out" if is_logged_in else "Sign in", on_click=st.logout if is_logged_in else st.login, type="primary"
        )


def _signed_in(settings: DashboardSettings) -> str | None:
    if settings.user_header:
        names = st.context.headers.get_all(settings.user_header)
        from_proxy = settings.trusts(st.context.ip_address or "127.0.0.1")  # Streamlit gives None for loopback
        return names[0].strip() or None if from_proxy and len(names) == 1 else None
    if settings.login and st.user.get("is_logged_in") and st.user.get("email_verified") not in (False, "false"):
        return str(st.user.get("email") or "") or None
    return None
