"""Runs a flow for a caller in this process. Prefect takes seconds to start, so the wait is put to use."""

from contextlib import nullcontext
from importlib import import_module
from typing import Any

from secondchair.flows.runtime import has_own_server, prefect_server
from secondchair.readiness.result import Readiness
from secondchair.stages.importing import import_tickets
from secondchair.stages.listener import Listener
from secondchair.stages.replaying import has_pending, has_run
from secondchair.stages.request import Request
from secondchair.stages.scoring import readiness_of
from secondchair.stages.workers import head_start
from secondchair.stages.workspace import Workspace


def launch_backtest(workspace: Workspace, listener: Listener, team: str, request: Request) -> Readiness:
    """A temporary server is not worth starting for a version that turns out to have nothing pending."""
    if look_first := not has_own_server() and has_run(workspace, team):
        listener.working("Importing tickets")
        listener.imported(import_tickets(workspace))
        if not has_pending(workspace, team, request):
            return readiness_of(workspace, team)
    readiness: Readiness = launch("backtest", workspace, listener, imported=look_first, team=team, request=request)
    return readiness


def launch(name: str, workspace: Workspace, listener: Listener, *, imported: bool = False, **parameters: Any) -> Any:
    def load() -> None:
        for module in (f"secondchair.flows.{name}", "secondchair.stages.loading"):
            import_module(module)

    listener.working("Starting Prefect")
    team = workspace.config.teams.get(parameters.get("team", ""))
    with head_start(team) if team else nullcontext(), prefect_server(workspace.state, meanwhile=load):
        from secondchair.flows.stage import Caller

        flow = getattr(import_module(f"secondchair.flows.{name}"), name)
        return Caller(workspace, listener, has_imported=imported).run(flow, **parameters)
