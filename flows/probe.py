"""The probe flow: import, check, and run the robustness trials."""

from prefect import flow

from secondchair.flows.backtest import import_and_check
from secondchair.flows.stage import Caller
from secondchair.stages import probing
from secondchair.stages.replaying import only_backtest


@flow(name="secondchair-probe", flow_run_name="probe-{team}", persist_result=False)
def probe(config: str, team: str) -> float | None:
    """Returns the robustness score."""
    caller = Caller.of_this_run(config)
    workspace, listener = caller.workspace, caller.listener
    with only_backtest(workspace, listener):
        checked = import_and_check(caller, team)
        found = caller.stage("probe", "Choosing tickets", lambda: probing.probe(workspace, checked, listener))
    caller.result = found
    return found.score
