"""One ticket under review. It is judged before the reviewer learns who decided what. Changes are saved at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ticket_card import rulings, ticket_text
from secondchair.dashboard.view import View
from secondchair.hashing import digest
from secondchair.markdown import literal
from secondchair.names import fold
from secondchair.records import Outcome, Ruling
from secondchair.results.html.elements import notice, quiet
from secondchair.results.html.markup import html
from secondchair.results.html.transcript import transcript
from secondchair.results.labels import RULINGS
from secondchair.warehouse.reviews import Review
from secondchair.warehouse.ticket_detail import TeamRun, TicketDetail

LONGEST_NOTE = 2000


@dataclass(frozen=True)
class RulingForm:
    view: View
    found: TicketDetail
    run: TeamRun
    skip: Callable[[], None]

    def draw(self) -> None:
        own = _own(reviews := self.view.results.reviewing.of_ticket(self._id), self.view.visitor.name)
        ticket, verdict = st.columns([2, 3], border=True)
        with ticket:
            show(html(t"<b>The ticket, as the team saw it</b>"), ticket_text(self.found))
        with verdict:
            if own:
                self._reveal(own)
                show(rulings([review for review in reviews if review is not own]), transcript(self.run))
            else:
                self._ask(self.view.visitor.name)

    @property
    def _id(self) -> str:
        return self.found.ticket.id

    @property
    def _sides(self) -> tuple[str, str]:
        """The team's decision and the person's, with the parts where only those differ."""
        team, person = self.run.decision or "", self.found.human_decision
        parts = self.run.differences if team == person else []
        return (
            ", ".join([team, *(f"{part.name} {part.team or 'none'}" for part in parts)]),
            ", ".join([person, *(f"{part.name} {part.person or 'none'}" for part in parts)]),
        )

    def _key(self, control: str) -> str:
        return f"{control} {self._id} {self.view.results.version} {self.view.visitor.name}"

    def _ask(self, name: str) -> None:
        if self.run.outcome is Outcome.AGREE:
            show(html(t"<b>Both decisions were {self.found.human_decision}. Is that right?</b>"))
            choices = [("It is right", Ruling.BOTH_FINE, "3"), ("It is wrong", Ruling.BOTH_WRONG, "5")]
        else:
            show(html(t"<b>Which decision is right?</b> One is the team's and one a person's."))
            # In an order that follows from the ticket alone, never from who decided.
            sides = list(zip(self._sides, (Ruling.TEAM_RIGHT, Ruling.PERSON_RIGHT), strict=True))
            sides.sort(key=lambda side: digest([self._id, side[0]]))
            choices = [(str(literal(decision)), ruling, str(i)) for i, (decision, ruling) in enumerate(sides, start=1)]
            choices += [("Both are fine", Ruling.BOTH_FINE, "3"), ("Neither", Ruling.BOTH_WRONG, "5")]
        choices.insert(-1, ("The policy is unclear", Ruling.POLICY_UNCLEAR, "4"))
        for label, ruling, key in choices:
            judge = partial(self._judge, ruling)
            st.button(label, self._key(key), on_click=judge, shortcut=key, disabled=not name, width="stretch")
        st.button("Skip", self._key("skip"), on_click=self._skip, shortcut="K", type="tertiary")
        if not name:
            show(quiet("Enter your name above to begin. Every review carries it."))

    def _reveal(self, own: Review) -> None:
        """Next stands where no ruling's button does, so that a double click cannot judge the following ticket."""
        team, person = self._sides
        with st.container(horizontal=True, vertical_alignment="center"):
            show(html(t"The team chose <b>{team}</b> and the person <b>{person}</b>."))
            st.button("Next", self._key("next"), on_click=self._save_and_leave, shortcut="N", type="primary")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                "Your ruling",
                RULINGS,
                list(RULINGS).index(own.ruling),
                RULINGS.__getitem__,
                self._key("ruling"),
                on_change=self._save,
                width=220,
            )
            st.text_input("Note", own.note, LONGEST_NOTE, self._key("note"), on_change=self._save, live="700ms")
        if self.run.outcome is Outcome.DISAGREE or own.severe:
            toggle = partial(self._save, severe=not own.severe)
            label = "Take back severe" if own.severe else "Mark as severe"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(label, self._key(label), on_click=toggle, shortcut="S")
                show(quiet("Severe means that the team's decision would have done real harm."))
        if own.severe:
            effect = self.view.results.reviewing.effect_of_severe(self._id, self.view.readiness)
            show(notice(f"You marked it as severe. {effect}", "open"))

    def _judge(self, ruling: Ruling) -> None:
        st.query_params["ticket"] = self._id
        self._save(ruling=ruling)

    def _save(self, ruling: Ruling | None = None, severe: bool | None = None) -> None:
        """What is not given is taken from the form, or else from the ruling as it is now stored."""
        reviewing, name = self.view.results.reviewing, self.view.visitor.name
        chosen, note = (st.session_state.get(self._key(control)) for control in ("ruling", "note"))

        def store() -> None:
            own = _own(reviewing.of_ticket(self._id), name)
            reviewing.rule(
                self._id,
                by=name,
                ruling=ruling or chosen or (own.ruling if own else ""),
                severe=bool(own and own.severe) if severe is None else severe,
                note=(own.note if own else "") if note is None else note,
            )

        self.view.session.notice = None
        self.view.session.act("review", store)

    def _save_and_leave(self) -> None:
        self._save()
        if not self.view.session.notice:
            st.query_params.pop("ticket", None)

    def _skip(self) -> None:
        self.skip()
        st.query_params.pop("ticket", None)


def _own(reviews: list[Review], name: str) -> Review | None:
    return next((review for review in reviews if fold(review.by) == fold(name)), None)
