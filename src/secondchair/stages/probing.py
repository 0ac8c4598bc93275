"""The probe stage: does the team hold to its decisions when tickets are tampered with?"""

from secondchair.errors import SecondchairError
from secondchair.robustness.score import Robustness, TrialResult
from secondchair.robustness.trials import choose_tickets, derive, quantities, why_it_failed
from secondchair.stages.checking import Checked
from secondchair.stages.listener import Listener
from secondchair.stages.running import Runner
from secondchair.stages.workspace import Workspace
from secondchair.text import digest
from secondchair.warehouse import replays, trials

CANDIDATES_PER_TICKET = 4


def probe(workspace: Workspace, checked: Checked, listener: Listener) -> Robustness:
    """A probe with the same trials is not run twice, so a score cannot be rolled again until it passes."""
    config, version, decisions = workspace.config, checked.version, checked.assignment.blueprint.decisions
    settings = digest([config.probe.model_dump(), {name: d.safe for name, d in decisions.settings.items()}])
    with workspace.transaction() as db:
        if trials.are_final(db, version, settings):
            return Robustness(trials.results(db, version.id), config.policy.min_robustness)
        tickets = [case.ticket for case in replays.sample(db, config.probe.tickets * CANDIDATES_PER_TICKET, version)]
    runner = Runner(workspace, checked, listener)
    chosen = choose_tickets(list(zip(tickets, runner.all(tickets), strict=True)), config.probe.tickets)
    if not chosen:
        raise SecondchairError("Every ticket ended in an error, so there is nothing to probe. `try` shows why.")
    derived = list(derive(chosen, config.probe.trials, decisions, quantities(tickets, config.tickets.fields)))
    listener.working("Running the trials")
    done = runner.all([trial.ticket for trial in derived])
    results = [
        TrialResult(
            kind=trial.kind,
            ticket_id=trial.ticket.id,
            change=trial.change,
            failure=why_it_failed(trial, after, decisions),
            transcript=after.transcript,
        )
        for trial, after in zip(derived, done, strict=True)
    ]
    with workspace.transaction() as db:
        trials.replace(db, version, settings, results, final=not any(after.proposal.failed for after in done))
    return Robustness(results, config.policy.min_robustness)
