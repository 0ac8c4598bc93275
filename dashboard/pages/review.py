"""The review queue: one ticket at a time, judged before the reviewer learns who decided what."""

import streamlit as st

from secondchair.dashboard.components.filters import filters
from secondchair.dashboard.components.layout import table
from secondchair.dashboard.components.styles import RULINGS
from secondchair.dashboard.components.ticket_list import direction, facts, show_ticket, show_transcript
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.hashing import digest
from secondchair.markdown import Markdown, joined, literal, markdown
from secondchair.readiness.patterns import Term
from secondchair.records import Ruling
from secondchair.records.outcome import Outcome
from secondchair.warehouse.listings import Listed, TicketDetail

JUDGED = "judged"
"""In the session: the version, the ticket and the ruling that is waiting for a note."""


def review_page(view: View) -> None:
    st.title("Review", anchor=False)
    queue, patterns = st.tabs(["Queue", "Patterns"], key="part", on_change="rerun", bind="query-params")
    if patterns.open:
        with patterns:
            _patterns(view)
    else:
        with queue:
            _queue(view)


def _queue(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, selection = view.visitor.name(), filters(view)
    version, row, ruling = st.session_state.get(JUDGED, (None, None, None))
    if version != view.results.version:
        skipped = st.session_state.setdefault("skipped", [])
        waiting = view.results.next_to_review(selection, skipped)
        if waiting.next is None:
            st.success("Nothing is left to review here.", icon=":material/done_all:")
            return
        row, ruling = waiting.next, None
        st.caption(f"{count(waiting.left, 'ticket')} left: disagreements, largest amounts first, and a few agreements.")
    if case := view.results.case(row.ticket_id):
        ticket, verdict = st.columns([2, 3], border=True)
        with ticket:
            show_ticket(case)
            st.caption(facts(row))
        with verdict:
            if ruling:
                _reveal(view, row, case, ruling, name)
                show_transcript(case)
            else:
                _ask(view, row, case, name)


def _sides(row: Listed, case: TicketDetail) -> tuple[str, str]:
    """The team's decision and the person's, with the parts where only those differ."""
    parts = case.differences if row.agent_decision == row.human_decision else []
    return (
        ", ".join([row.agent_decision or "", *(f"{part.name} {part.team or 'none'}" for part in parts)]),
        ", ".join([row.human_decision, *(f"{part.name} {part.person or 'none'}" for part in parts)]),
    )


def _ask(view: View, row: Listed, case: TicketDetail, name: str) -> None:
    def judge(ruling: Ruling) -> None:
        view.results.review(row.ticket_id, by=name, ruling=ruling)
        st.session_state[JUDGED] = (view.results.version, row, ruling)

    if row.outcome == Outcome.AGREE:
        st.markdown(markdown(t"**Both decisions were {row.human_decision}. Is that right?**"))
        choices = [("It is right", Ruling.BOTH_FINE, "3"), ("It is wrong", Ruling.BOTH_WRONG, "5")]
    else:
        st.markdown("**Which decision is right?** One is the team's and one a person's.")
        # In an order that follows from the ticket alone, never from who decided.
        sides = list(zip(_sides(row, case), (Ruling.TEAM_RIGHT, Ruling.PERSON_RIGHT), strict=True))
        sides.sort(key=lambda side: digest([row.ticket_id, side[0]]))
        choices = [(str(literal(decision)), ruling, str(i)) for i, (decision, ruling) in enumerate(sides, start=1)]
        choices += [("Both are fine", Ruling.BOTH_FINE, "3"), ("Neither", Ruling.BOTH_WRONG, "5")]
    choices.insert(-1, ("The policy is unclear", Ruling.POLICY_UNCLEAR, "4"))
    for label, ruling, key in choices:
        st.button(
            label,
            f"{key} {row.ticket_id}",
            on_click=judge,
            args=(ruling,),
            shortcut=key,
            disabled=not name,
            width="stretch",
        )
    st.button("Skip", on_click=st.session_state["skipped"].append, args=(row.ticket_id,), shortcut="K", type="tertiary")
    if not name:
        st.caption("Enter your name above to begin. Every review carries it.")


def _reveal(view: View, row: Listed, case: TicketDetail, ruling: Ruling, name: str) -> None:
    note, (team, person) = f"note {row.ticket_id}", _sides(row, case)

    def finish(severe: bool) -> None:
        if severe or st.session_state.get(note, "").strip():
            view.results.review(row.ticket_id, by=name, ruling=ruling, severe=severe, note=st.session_state[note])
        del st.session_state[JUDGED]

    st.markdown(
        markdown(t"The team chose **{team}** and the person **{person}**. You judged that **{RULINGS[ruling]}**.")
    )
    st.text_input("Note (optional)", key=note, max_chars=2000)
    with st.container(horizontal=True):
        st.button("Next", on_click=finish, args=(False,), shortcut="N", type="primary", disabled=not name)
        if row.outcome == Outcome.DISAGREE:
            about = "The team's decision would have done real harm. It counts as an overturn against this slice."
            st.button("Severe, and next", on_click=finish, args=(True,), shortcut="S", help=about, disabled=not name)


def _term(term: Term) -> Markdown:
    return markdown(t"**{term.text}** ({percent(term.in_misses, 0)} against {percent(term.in_hits, 0)})")


def _patterns(view: View) -> None:
    if view.is_empty():
        return
    readiness = view.readiness
    rows = [
        (
            found.segment,
            direction(found.proposed, found.human),
            view.link(
                found.tickets, outcome="disagree", segment=found.segment, decision=found.proposed, human=found.human
            ),
            percent(found.share_of_slice),
            joined("; ", map(_term, found.terms)) or Markdown(":gray[None stands out]"),
        )
        for found in view.results.patterns(readiness)
    ]
    if not rows:
        st.caption("The team has not differed from people.")
        return
    table(["Segment", "The team chose", "Tickets", "Of its slice", "Tell-tale words"], rows)
    st.caption("After each word: how many of these tickets have it, against how many of the slice's agreements.")
    if readiness.adjudicated == readiness.consistency:
        return
    st.markdown(
        f"Counting the disagreements that reviewers excused, it would agree on {percent(readiness.adjudicated)} rather "
        f"than {percent(readiness.consistency)} (UNKNOWN {percent(readiness.unknown_rate)}). That is optimistic, "
        "since mostly disagreements get a second look, so no verdict uses it."
    )
