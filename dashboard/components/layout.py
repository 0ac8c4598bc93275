"""The small pieces that pages are made of."""

from collections.abc import Iterable, Sequence

import streamlit as st

from secondchair.markdown import literal


def figures(cards: Sequence[tuple[str, str, str]]) -> None:
    """A row of labelled numbers, each with a line under it."""
    for column, (label, value, about) in zip(st.columns(len(cards), border=True), cards, strict=True):
        with column.container(gap=None):
            st.metric(label, value)
            st.caption(literal(about))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A cell is shown as it is, unless it is Markdown."""
    columns = [list(map(literal, column)) for column in zip(*rows, strict=True)]
    st.table(dict(zip(headings, columns, strict=False)), border="horizontal", hide_index=True)


def number(value: float | None, shape: str = ",.1f") -> str:
    return "n/a" if value is None else format(value, shape)
