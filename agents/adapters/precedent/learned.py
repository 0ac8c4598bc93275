"""The precedent team of a project with practice tickets. It gives its best guess, and leaves doubt to the screen."""

from secondchair.agents.runtime.answer import to_proposal
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.team import Team
from secondchair.config.decisions import Decisions
from secondchair.errors import SecondchairError
from secondchair.records import Proposal, Reason, StopReason
from secondchair.screen.terms import hashed, terms, ticket_words
from secondchair.screen.text_model import TextModel

TELLING = 3


class LearnedTeam(Team):
    def __init__(self, model: TextModel | None, decisions: Decisions) -> None:
        if model is None:
            raise SecondchairError(
                "The precedent team cannot learn from the practice tickets: it needs two different decisions among "
                "them, and words that recur. Import more tickets, and raise practice.share a little to take them in."
            )
        self._model, self._decisions = model, decisions

    async def decide(self, run: TicketRun) -> Proposal:
        model, ticket = self._model, run.ticket
        decision = model.favourite(support := model.support(terms(ticket.text, ticket.fields)))
        pulls = {word: model.pull(hashed(word), decision) for word in ticket_words(ticket.text)}
        telling = ", ".join(f'"{word}"' for word in sorted(pulls, key=lambda w: -pulls[w])[:TELLING] if pulls[word] > 0)
        second, best = sorted(support)[-2:]
        said = (
            f"The wording points to {decision}, by a margin of {best - second:.2f}. Telling words: {telling or 'none'}."
        )
        run.trace.say("wording", said)
        run.trace.turns, run.trace.stop_reason = 1, StopReason.ANSWERED
        if self._decisions.find(decision) is None:
            return Proposal(reason=Reason.OUT_OF_SCOPE, rationale=f"{said} That is not a listed decision.")
        return to_proposal({"decision": decision, "rationale": said}, self._decisions)
