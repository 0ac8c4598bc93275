"""Who is looking. On loopback anyone at the machine may sign with a name; elsewhere they must sign in."""

from dataclasses import dataclass

import streamlit as st

from secondchair.config.dashboard import DashboardSettings
from secondchair.config.models import is_loopback
from secondchair.markdown import markdown


@dataclass(frozen=True)
class Visitor:
    user: str | None
    """None where there is no sign-in."""
    may_approve: bool

    def name(self) -> str:
        """Draws the name that they will act under, asking for it if it is not known."""
        if self.user:
            st.caption(markdown(t"Signed in as {self.user}"))
            return self.user
        return st.text_input("Your name", key="name", persist_state="session", max_chars=200, width=260).strip()


def admit(settings: DashboardSettings, address: str) -> Visitor | None:
    """None, once it has said why, for someone who may see nothing. The config may have changed since the start."""
    user = _signed_in(settings)
    local = is_loopback(address) and not settings.has_sign_in and not settings.hosts
    st.session_state["admitted"] = admitted = local or (user is not None and settings.may_view(user))
    if admitted:
        return Visitor(user, local or settings.may_approve(user or ""))
    st.title("Sign in to Secondchair", anchor=False)
    if user:
        st.write(markdown(t"{user} is not listed as a viewer or an approver. Ask whoever set this up."))
    if settings.login:
        st.button("Sign out" if user else "Sign in", on_click=st.logout if user else st.login, type="primary")
    elif not user:
        st.write("Open this page through your company's sign-in address.")
    return None


def _signed_in(settings: DashboardSettings) -> str | None:
    if settings.user_header:
        names = st.context.headers.get_all(settings.user_header)
        from_proxy = settings.trusts(st.context.ip_address or "127.0.0.1")  # Streamlit gives None for loopback
        return names[0].strip() or None if from_proxy and len(names) == 1 else None
    if settings.login and st.user.get("is_logged_in") and st.user.get("email_verified") is not False:
        return str(st.user.get("email") or "") or None
    return None
