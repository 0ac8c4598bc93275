"""Runs a flow for a caller in this process: through Prefect, unless no server would keep a record of it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest import unchecked_arguments
from secondchair.backtest.current_team import current_team
from secondchair.backtest.options import BacktestOptions
from secondchair.backtest.other_coverage import with_estimates
from secondchair.backtest.practice_result import PracticeResult, practice_result
from secondchair.backtest.progress import Progress
from secondchair.backtest.run import has_pending
from secondchair.backtest.score import start_attempt
from secondchair.config import Config
from secondchair.errors import ConfigError
from secondchair.flows import sequences
from secondchair.flows.caller import CALLER, Caller
from secondchair.flows.connection import keeps_records, prefect_server, server_url
from secondchair.flows.definitions import WITHOUT_PREFECT, TaskFailed
from secondchair.intake.importer import import_tickets
from secondchair.readiness.result import Readiness
from secondchair.readiness.robustness import Robustness
from secondchair.rollout.audit import Audit
from secondchair.workers.local import warm_workers
lazy from secondchair.flows.audit import audit
lazy from secondchair.flows.backtest import backtest, practice
lazy from secondchair.flows.probe import probe


def launch_backtest(config: Config, team: str, options: BacktestOptions, progress: Progress) -> Readiness:
    caller = Caller(config, progress)
    with warm_workers(config, team):
        if not server_url() and _has_nothing_pending(caller, team, options):
            with caller.warehouse.transaction() as db:
                caller.readiness = start_attempt(db, config, team)
        else:
            with _calling(caller) as path:
                (sequences.backtest if WITHOUT_PREFECT.get() else backtest)(path, team, options)
    assert caller.readiness
    with caller.warehouse.transaction() as db:
        if lines := unchecked_arguments.of_backtest(db, config, team):
            progress.note(lines)
        return with_estimates(db, config, caller.readiness)


def launch_practice(config: Config, team: str, options: BacktestOptions, progress: Progress) -> PracticeResult:
    if config.practice is None:
        raise ConfigError(
            "This project has no practice tickets. To set the oldest aside, add:\n\n[practice]\nshare = 0.5"
        )
    if adapter_for(config.teams[team]).is_baseline:
        raise ConfigError(f"{team} learns from the practice tickets, so a run on them would say nothing.")
    with warm_workers(config, team), _calling(caller := Caller(config, progress)) as path:
        (sequences.practice if WITHOUT_PREFECT.get() else practice)(path, team, options)
    with caller.warehouse.transaction() as db:
        return practice_result(db, config, team, options)


def launch_probe(config: Config, team: str, progress: Progress) -> Robustness:
    with warm_workers(config, team), _calling(caller := Caller(config, progress)) as path:
        (sequences.probe if WITHOUT_PREFECT.get() else probe)(path, team)
    assert caller.robustness
    return caller.robustness


def launch_audit(config: Config, progress: Progress) -> Audit:
    with _calling(caller := Caller(config, progress)) as path:
        (sequences.audit if WITHOUT_PREFECT.get() else audit)(path)
    assert caller.audit
    return caller.audit


def _has_nothing_pending(caller: Caller, team: str, options: BacktestOptions) -> bool:
    """No server is then worth starting. To find out, it imports, if this version has run before."""
    with caller.warehouse.transaction() as db:
        if not current_team(db, caller.config, team).version.stored:
            return False
    caller.progress.working("Importing tickets")
    caller.progress.imported(import_tickets(caller.config, caller.warehouse))
    caller.has_imported = True
    return not has_pending(caller.config, caller.warehouse, team, options)


@contextmanager
def _calling(caller: Caller) -> Iterator[str]:
    """Yields the config's path. If a flow fails inside, it raises what really went wrong."""
    paths = caller.config.paths
    with ExitStack() as stack:
        stack.enter_context(CALLER.set(caller))
        if keeps_records():
            caller.progress.working("Starting Prefect")
            stack.enter_context(prefect_server(paths))
        else:
            stack.enter_context(WITHOUT_PREFECT.set(True))
        try:
            yield str(paths.config)
        except TaskFailed as failed:
            raise caller.failure or failed from None
