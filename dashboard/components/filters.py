"""Controls whose value is in the URL, so that every view can be shared.

Streamlit's own binding would put labels there, and would show everything for a value that it does not know.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from secondchair.errors import ConfigError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

ROWS = 15


def from_url[T: DataclassInstance](kind: type[T]) -> T:
    given: dict[str, object] = {f.name: st.query_params[f.name] for f in fields(kind) if f.name in st.query_params}
    try:
        return TypeAdapter(kind).validate_python(given | {"page": page_number()})
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise ConfigError(
            f'The "{name}" in this page\'s address cannot be read. Remove it, or open the link again.'
        ) from None


def choose[T: str](
    label: str, name: str, options: Mapping[T, str] | list[str], default: str | None = None
) -> str | None:
    """`options` may give each value a label."""
    labels: dict[str, str] = dict(options.items() if isinstance(options, Mapping) else ((one, one) for one in options))
    if (value := st.query_params.get(name, default)) is not None:
        labels.setdefault(value, value)
    st.session_state[key := _key(name)] = value
    index = 0 if default else None  # with none, it can be cleared
    st.selectbox(label, labels, index, labels.__getitem__, key, on_change=_store, args=(name, key), placeholder="Any")
    return value


def search(placeholder: str) -> None:
    value, key = st.query_params.get("search", ""), _key("search")
    st.text_input("Search", value, 200, key, on_change=_store, args=("search", key), placeholder=placeholder)


def tick(label: str, name: str) -> bool:
    return st.checkbox(label, name in st.query_params, key := _key(name), on_change=_store, args=(name, key))


def tabs[T](name: str, draws: Mapping[str, Callable[[T], None]], view: T) -> None:
    """Only the open one is drawn."""
    drawn = st.tabs(list(draws), key=name, on_change=_leave_tab, bind="query-params")
    for tab, draw in zip(drawn, draws.values(), strict=True):
        if tab.open:
            with tab:
                draw(view)


def _leave_tab() -> None:
    for name in ("search", "page", "ticket"):
        st.query_params.pop(name, None)


def page_number(name: str = "page") -> int:
    given = st.query_params.get(name, "")
    return max(1, int(given)) if given.isdecimal() and len(given) < 9 else 1


def pagination(total: int, size: int, name: str = "page") -> None:
    if (pages := math.ceil(total / size)) > 1 or page_number(name) > 1:
        present, key = page_number(name), _key(name)
        st.pagination(max(pages, present), default=present, key=key, on_change=_store, args=(name, key))


def one_page[T](items: Sequence[T], name: str) -> Sequence[T]:
    """Follow its table with `pagination(len(items), ROWS, name)`."""
    start = (page_number(name) - 1) * ROWS
    return items[start : start + ROWS]


def _key(name: str) -> str:
    """Another value in the URL, as after the browser's Back, makes it another widget."""
    return f"{name}={st.query_params.get(name)}"


def _store(name: str, key: str) -> None:
    value = st.session_state[key]
    for outdated in {"page", "ticket", name} - ({name} if value else set()):  # each change is a step of Back
        st.query_params.pop(outdated, None)
    if value:
        st.query_params[name] = "true" if value is True else str(value)
