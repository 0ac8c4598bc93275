"""What would be covered at other bars, and by the embedded baseline alone, in a project with a scope."""

from dataclasses import replace

from secondchair.backtest.current_team import current_team
from secondchair.backtest.pooling import pooled_decisions
from secondchair.backtest.verdicts import score_at_bars
from secondchair.config.schema import Config
from secondchair.readiness.estimates import covered
from secondchair.readiness.evidence import Attempt
from secondchair.readiness.result import Estimates, Readiness
from secondchair.readiness.slices import Rules
from secondchair.versions.version import Version
from secondchair.warehouse import imports, screens
from secondchair.warehouse.connection import Connection

OTHER_BARS = (0.9, 0.95, 0.98, 0.99)


def with_estimates(db: Connection, config: Config, readiness: Readiness) -> Readiness:
    """They take longer than the verdict, so only what shows them asks for them."""
    if not (readiness.tickets and (screen := screens.planned(db, readiness.version)) and screens.exists(db, screen)):
        return readiness
    bars = [bar for bar in OTHER_BARS if bar != readiness.policy.fixed_bar]
    version = current_team(db, config, readiness.team).version
    verdicts = score_at_bars(db, config, version, readiness.policy, bars)
    at_bars = {bar: found.coverage or 0.0 for bar, found in verdicts.items()}
    baseline = baseline_coverage(db, config, version, readiness)
    return replace(readiness, estimates=Estimates(at_bars=at_bars, baseline=baseline))


def baseline_coverage(db: Connection, config: Config, version: Version, readiness: Readiness) -> float | None:
    """None for a team that is the baseline, and where the bar is a second person."""
    policy, screen = readiness.policy, screens.planned(db, version.id)
    if version.uses_text_model or not (readiness.tickets and policy.fixed_bar and screen):
        return None
    if not (learned := screens.practice_scores(db, screen, of_baseline=True)):
        return None
    decisions = imports.decisions(db, config)
    rules = Rules(
        policy=policy,
        attempt=Attempt(number=readiness.attempt, slices=readiness.levelled_slices),
        automatable=decisions.automatable,
        pooled=pooled_decisions(db, config, version.id, policy, decisions),
    )
    return covered(screens.baseline_answers(db, version.id), learned, rules, policy.fixed_bar) / readiness.tickets
