"""Lists tickets a page at a time, and shows one with its transcript."""

import math

import streamlit as st

from secondchair.project import Project
from secondchair.readiness.result import Readiness, Slice
from secondchair.records import Outcome
from secondchair.text import count, literal, shorten
from secondchair.warehouse.browsing import PAGE_SIZE, Case, Listed, Selection

LONGEST_SHOWN = 20_000


def disagreements(project: Project, readiness: Readiness, part: Slice | None) -> None:
    total = (part or readiness).counts.disagree
    scope = f"in {literal(part.name)}" if part else "in the whole queue"
    st.subheader("Where the team and people differ")
    if not total:
        st.caption(f"There is no disagreement {scope}.")
        return
    st.caption(f"{count(total, 'ticket')} {scope}, largest amounts first, then newest. Open one for its transcript.")
    listing, pages = st.container(gap="xsmall"), math.ceil(total / PAGE_SIZE)
    selection = Selection(
        outcome=Outcome.DISAGREE,
        segment=part.segment if part else None,
        decision=part.decision if part else None,
        page=st.pagination(pages, key=f"page of {scope}") if pages > 1 else 1,
    )
    with listing:
        for row in project.tickets(readiness.version, selection):
            box = st.expander(_label(row), key=f"ticket {row.ticket_id}", on_change="rerun")
            if box.open and (case := project.case(readiness.version, row.ticket_id)):
                with box:
                    show_case(case)


def show_case(case: Case) -> None:
    ticket, team = st.columns([2, 3], gap="large")
    with ticket:
        st.markdown("**The ticket, as the team saw it**")
        _text(case.ticket.render())
    with team:
        st.markdown("**What the agents said**")
        for turn in case.transcript:
            with st.container(border=True, gap="xxsmall"):
                st.caption(literal(turn["speaker"]))
                _text(turn["text"])


def _label(row: Listed) -> str:
    facts = [literal(shorten(row.ticket_id, 20))]
    facts += [f"{row.dated:%d %b %Y}"] if row.dated else []
    facts += [f"{row.amount:,.2f}"] if row.amount is not None else []
    team, person = (literal(shorten(name or "", 28)) for name in (row.agent_decision, row.human_decision))
    return f"Team: **{team}**, person: **{person}** · {' · '.join(facts)} · :gray[{literal(shorten(row.preview, 70))}]"


def _text(text: str) -> None:
    st.text(text[:LONGEST_SHOWN])
    if len(text) > LONGEST_SHOWN:
        st.caption(f"The first {LONGEST_SHOWN:,} of {len(text):,} characters. The export has them all.")
