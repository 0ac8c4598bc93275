"""Puts HTML on a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from secondchair.errors import SecondchairError
from secondchair.results.html.elements import notice, verbatim
from secondchair.results.html.markup import html, joined


def show(*parts: str, width: Literal["stretch", "content"] = "stretch") -> None:
    """A part is shown as it is, unless it is Markup."""
    st.html(html(t'<div class="sc">{joined(parts)}</div>'), width=width)


@contextmanager
def errors_shown() -> Iterator[None]:
    """What was drawn before an error stays."""
    try:
        yield
    except SecondchairError as error:
        advice = html(t'Pass this on to whoever set it up. You can still <a href="./rollout">revoke</a>.')
        show(notice(html(t"<b>This cannot be shown.</b> {advice}{verbatim(str(error))}"), "bad"))
