"""The backtest flow: import, preflight, replay, score."""

from dataclasses import replace

from secondchair.backtest.lock import only_backtest
from secondchair.backtest.options import BacktestOptions
from secondchair.flows import tasks
from secondchair.flows.caller import Caller, one_caller
from secondchair.flows.definitions import flow
from secondchair.flows.run_log import RunLog


@flow("secondchair-backtest", "backtest-{team}")
def backtest(config: str, team: str, options: BacktestOptions | None = None, announce: bool = False) -> str:
    """Replays what is pending for a team, and publishes its readiness. Returns the verdict."""
    with one_caller(config) as caller:
        _replay(caller, config, team, options or BacktestOptions())
        verdict, _ = tasks.score(config, team, announce)
    return verdict


@flow("secondchair-practice", "practice-{team}")
def practice(config: str, team: str, options: BacktestOptions) -> None:
    """Replays practice tickets. Nothing is scored, so it spends no attempt."""
    with one_caller(config) as caller:
        _replay(caller, config, team, replace(options, practice=True))


def _replay(caller: Caller, config: str, team: str, options: BacktestOptions) -> None:
    with only_backtest(caller.config.paths.backtest_lock, RunLog(caller.progress)):
        if not caller.has_imported:  # however many teams a run has, they are judged on the same tickets
            tasks.import_tickets(config)
        tasks.replay(config, team, tasks.preflight(config, team), options)
