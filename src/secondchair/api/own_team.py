"""Routes the proposals of a caller that runs its own team and its own actions."""

from secondchair.api.messages import Answer, DoneBody, RouteBody
from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.gate.claims import Claim, State
from secondchair.gate.evaluate import RouteRequest
from secondchair.gate.route import Route, to_person
from secondchair.gate.router import Router
from secondchair.intake.single_row import RowReader
from secondchair.records import ActionCall, WholeDecision


class OwnTeam:
    def __init__(self, config: Config, router: Router) -> None:
        self._reader, self._router = RowReader(config), router

    def route(self, body: RouteBody) -> Answer:
        """A route with actions counts as started from here on, and as unfinished until `done` is told."""
        proposal = body.proposal
        try:
            live = self._reader.read(body.ticket, self._router.decimal_mark, for_team=False)
        except SecondchairError as error:
            return answer_of(to_person("bad_input", str(error)), proposal.decision, None)
        whole = WholeDecision(
            actions=[ActionCall(tool=call.tool, arguments=call.arguments) for call in proposal.actions],
            answer=proposal.model_extra or {},
            lookups=proposal.lookups,
            row=live.cells,
            amount=None if live.amount is None else float(live.amount),
        )
        models = [proposal.model] if proposal.model else []
        request = RouteRequest.of(live.ticket, body.version, proposal.decision, proposal.confidence, models, whole)
        route, claim = self._router.claim(self._router.ask(request), {}, State.STARTED)
        return answer_of(route, proposal.decision, claim)

    def done(self, body: DoneBody) -> Claim | None:
        """Returns the route as it then stands. One that has already ended stays as it is."""
        claim = self._router.store.find(str(body.ticket_id).strip())
        if claim and claim.state is State.STARTED:
            if body.ok:
                claim = claim.then(State.DONE, done=len(claim.actions))
            else:
                claim = claim.then(State.FAILED, detail="Its caller reported that an action failed.")
            self._router.end(claim, body.error)
        return claim


def answer_of(route: Route, decision: str | None, claim: Claim | None) -> Answer:
    return Answer(
        execute=route.execute,
        code=route.code,
        reason=route.reason,
        decision=decision,
        ticket_id=claim.ticket_id if claim else None,
        state=claim.state if claim else None,
    )
