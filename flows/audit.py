"""The audit flow, and the scheduled run that leads up to it."""

from collections.abc import Callable
from functools import partial

from prefect import flow

from secondchair.config.operations import DEFAULT_WEBHOOK
from secondchair.flows.backtest import backtest
from secondchair.flows.stage import Caller, StageFailed
from secondchair.stages import auditing
from secondchair.stages.notifying import deliver, post, tell_verdict
from secondchair.stages.scoring import has_run_as
from secondchair.stages.workspace import Workspace


@flow(name="secondchair-audit", persist_result=False)
def audit(config: str) -> None:
    """Imports, replays what production did not log, renews or revokes the permit's slices, and notifies."""
    caller = Caller.of_this_run(config)
    workspace = caller.workspace
    permit = workspace.permit_file.read()
    teams = [permit.team] if permit and permit.slices and has_run_as(workspace, permit.team, permit.version) else []
    _backtest_and_audit(caller, teams)


@flow(name="secondchair-scheduled", persist_result=False)
def scheduled(config: str, webhook_env: str = DEFAULT_WEBHOOK) -> None:
    """The same, for every scheduled team. `webhook_env` serves only if the config cannot be read."""
    try:
        caller = Caller.of_this_run(config)
        webhook_env = caller.workspace.config.rollout.webhook_env
        _backtest_and_audit(caller, _scheduled_teams(caller.workspace))
    except Exception as error:
        why = error if isinstance(error, StageFailed) else f"It raised {type(error).__name__}."
        post(webhook_env, f"A scheduled run failed: {why}")
        raise


def _backtest_and_audit(caller: Caller, teams: list[str]) -> None:
    """What has been imported is audited even if the rest fails: a revocation must not wait for a model."""
    workspace, failure = caller.workspace, None
    backtests: list[Callable[[], None]] = [partial(_backtest, caller, team) for team in teams]
    for step in backtests or [caller.import_once]:
        try:
            step()
        except StageFailed as error:
            failure = error
    caller.result = caller.stage("audit", "Auditing", lambda: auditing.audit(workspace))
    caller.listener.audited(caller.result)
    if problem := caller.stage("notify", "Notifying", lambda: deliver(workspace)):
        caller.listener.note(f"{problem} Its messages are kept for the next run.")
    if failure:
        raise failure


def _backtest(caller: Caller, team: str) -> None:
    def announce() -> None:
        with caller.workspace.transaction() as db:
            tell_verdict(db, caller.result)

    with caller.present():
        backtest(str(caller.workspace.config_path), team)
    caller.stage("announce", "Comparing verdicts", announce)


def _scheduled_teams(workspace: Workspace) -> list[str]:
    config, permit = workspace.config, workspace.permit_file.read()
    live = [permit.team] if permit and permit.slices and permit.team in config.teams else []
    listed = config.schedule.teams if config.schedule and config.schedule.teams else [config.team_name(None)]
    return list(dict.fromkeys([*live, *listed]))
