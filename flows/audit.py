"""The audit flow, and the scheduled run that leads up to it. Users' deployments name `scheduled` by this path."""

from collections.abc import Callable
from functools import partial

from filelock import FileLock, Timeout
from prefect import get_run_logger

from secondchair.backtest.current_team import is_current
from secondchair.config import Config
from secondchair.config.rollout import DEFAULT_WEBHOOK
from secondchair.flows import tasks
from secondchair.flows.backtest import backtest
from secondchair.flows.caller import one_caller
from secondchair.flows.definitions import TaskFailed, cause_for_logs, flow
from secondchair.gate.permit import Permit
from secondchair.gate.permits import Permits
from secondchair.gate.stores import store_of
from secondchair.rollout.notifications import post_webhook


@flow("secondchair-audit")
def audit(config: str) -> None:
    """Imports, replays what production did not log, renews or revokes the permit's slices, and notifies."""
    with one_caller(config) as caller:
        permit = _live_permit(caller.config)
        with caller.warehouse.transaction() as db:
            teams = [permit.team] if permit and is_current(db, caller.config, permit.team, permit.version) else []
        _backtest_and_audit(config, teams)


@flow("secondchair-scheduled")
def scheduled(config: str, webhook_env: str = DEFAULT_WEBHOOK) -> None:
    """The same, for every scheduled team. `webhook_env` serves only if the config cannot be read."""
    try:
        with one_caller(config) as caller:
            webhook_env = caller.config.rollout.webhook_env
            # A lock of the system's, which a crash releases. A Prefect concurrency slot would stay taken.
            with FileLock(caller.config.paths.state / "schedule.lock", timeout=0):
                _backtest_and_audit(config, _scheduled_teams(caller.config))
    except Timeout:
        get_run_logger().info("An earlier scheduled run has not ended, so this one is skipped.")
    except Exception as error:
        why = error if isinstance(error, TaskFailed) else cause_for_logs(error)
        post_webhook(webhook_env, f"A scheduled run failed: {why}")
        raise


def _backtest_and_audit(config: str, teams: list[str]) -> None:
    """What has been imported is audited even if the rest fails: a revocation must not wait for a model."""
    failure = None
    steps: list[Callable[[], object]] = [partial(backtest, config, team, announce=True) for team in teams]
    for step in steps or [partial(tasks.import_tickets, config)]:
        try:
            step()
        except TaskFailed as error:
            failure = error
    tasks.audit(config)
    tasks.notify(config)
    if failure:
        raise failure


def _live_permit(config: Config) -> Permit | None:
    permit = Permits(store_of(config.paths)).read()
    return permit if permit and permit.slices else None


def _scheduled_teams(config: Config) -> list[str]:
    permit = _live_permit(config)
    live = [permit.team] if permit and permit.team in config.teams else []
    listed = config.schedule.teams if config.schedule and config.schedule.teams else [config.team_name(None)]
    return list(dict.fromkeys([*live, *listed]))
