"""The backtest flow: import, check, replay, score, publish."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from secondchair.readiness.markdown import as_markdown
from secondchair.readiness.result import Readiness
from secondchair.stages.importing import import_tickets
from secondchair.stages.listener import Listener
from secondchair.stages.replaying import Plan, Request, make_plan, only_backtest, replay
from secondchair.stages.scoring import score
from secondchair.stages.workspace import Workspace
from secondchair.text import slug

T = TypeVar("T")


class StageFailed(Exception):
    """All that Prefect is told of a failure: it stores messages, and ours may quote a ticket."""


@dataclass
class Caller:
    """What passes between the flow and a caller in the same process, unseen by Prefect."""

    workspace: Workspace
    listener: Listener = field(default_factory=Listener)
    failure: Exception | None = None
    readiness: Readiness | None = None


CALLER: ContextVar[Caller] = ContextVar("caller")


@flow(name="secondchair-backtest", flow_run_name="backtest-{team}", persist_result=False)
def backtest(config: str, team: str, limit: int | None = None, workers: int | None = None) -> str:
    """Replays what is pending for a team, and publishes its readiness. Returns the verdict."""
    caller = CALLER.get(None) or Caller(Workspace.load(config))
    workspace, listener = caller.workspace, caller.listener
    request = Request(team=team, limit=limit, workers=workers)

    def check() -> Plan:
        with workspace.transaction() as db:
            return make_plan(workspace, db, request, listener)

    def judge() -> Readiness:
        with workspace.transaction() as db:
            return score(workspace, db, team)

    with only_backtest(workspace, listener):
        listener.imported(_stage(caller, "import", "Importing tickets", lambda: import_tickets(workspace)))
        plan = _stage(caller, "check", "Planning", check)
        _stage(
            caller,
            "replay",
            "Building the team",
            lambda: replay(workspace, plan, workers, listener, flow_run.id),
        )
    readiness = caller.readiness = _stage(caller, "score", "Scoring", judge)
    _stage(caller, "publish", "Publishing", lambda: _publish(readiness))
    return readiness.verdict.value


def run(caller: Caller, request: Request) -> Readiness:
    """Runs the flow, and raises what really went wrong."""
    workspace, entry = caller.workspace, CALLER.set(caller)
    try:
        backtest(
            str(workspace.config_path),
            workspace.config.team_name(request.team),
            request.limit,
            request.workers,
        )
    except StageFailed as failed:
        raise caller.failure or failed from None
    finally:
        CALLER.reset(entry)
    assert caller.readiness is not None
    return caller.readiness


def _stage(caller: Caller, name: str, label: str, work: Callable[[], T]) -> T:
    """The result is handed over beside Prefect, which would otherwise walk through every ticket in it."""
    results: list[T] = []

    @task(name=name, cache_policy=NO_CACHE, persist_result=False)
    def stage() -> None:
        try:
            results.append(work())
        except Exception as error:
            caller.failure = error
        if not results:
            raise StageFailed(f"{name} failed with {type(caller.failure).__name__}; the command's output says why.")

    caller.listener.working(label)
    stage()
    return results[0]


def _publish(readiness: Readiness) -> None:
    create_markdown_artifact(
        as_markdown(readiness), key=f"readiness-{slug(readiness.team)}", description=readiness.headline
    )
