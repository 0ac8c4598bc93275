"""The probe flow: import, preflight, and the robustness trials."""

from secondchair.backtest.lock import only_backtest
from secondchair.flows import tasks
from secondchair.flows.caller import one_caller
from secondchair.flows.definitions import flow
from secondchair.flows.run_log import RunLog


@flow("secondchair-probe", "probe-{team}")
def probe(config: str, team: str) -> float | None:
    """Returns the robustness score."""
    with one_caller(config) as caller, only_backtest(caller.config.paths.backtest_lock, RunLog(caller.progress)):
        tasks.import_tickets(config)
        score, _ = tasks.probe(config, team, tasks.preflight(config, team))
    return score
