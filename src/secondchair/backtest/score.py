"""From stored replays to readiness. No model is called."""

from dataclasses import replace

from secondchair.backtest.current_team import current_team
from secondchair.backtest.notes import notes_on
from secondchair.backtest.scope import screen_name
from secondchair.backtest.verdicts import score_version
from secondchair.config.schema import Config
from secondchair.readiness.result import Readiness
from secondchair.readiness.robustness import Robustness
from secondchair.versions.version import Version
from secondchair.warehouse import attempts, counting, differences, left_out, screens, trials, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.plan_cache import plan_of


def start_attempt(db: Connection, config: Config, team: str | None) -> Readiness:
    """Scores the team under the config as it now is. If that is a new try at a GO, it uses an attempt up.

    Only `backtest`, `readiness`, `gate` and `approve` call this. Every other reader calls `last_readiness`.
    """
    spec, version = current_team(db, config, team)
    adopt_settings(db, config, version)
    readiness = score_version(db, config, version, config.policy)
    if readiness.answered:
        attempts.enter(db, version.id, config.policy, readiness.levelled_slices)
    screens.keep_scopes(db, version.id, readiness.ready)
    fill_cache(db, version)
    return replace(readiness, notes=notes_on(db, config, spec, version, readiness))


def fill_cache(db: Connection, version: Version) -> None:
    """After a change, so that no page has to wait for it."""
    plan_of(db, version.id)
    left_out.counts(db, version.id)


def adopt_settings(db: Connection, config: Config, version: Version) -> None:
    counting.apply(db, config.counting)
    versions.score_under(db, version.id, config.policy)
    screens.plan(db, version.id, screen_name(db, config, version))


def last_readiness(db: Connection, config: Config, team: str | None) -> Readiness:
    """As of the team's last attempt. It writes nothing."""
    spec, version = current_team(db, config, team)
    readiness = score_version(db, config, version, versions.as_last_scored(db, version.id, config.policy))
    return replace(
        readiness, notes=notes_on(db, config, spec, version, readiness), stale=staleness(db, config, version)
    )


def last_robustness(db: Connection, config: Config, version: Version) -> Robustness:
    """Only with a screen does it depend on the verdict."""
    if screens.planned(db, version.id):
        return score_version(db, config, version, versions.as_last_scored(db, version.id, config.policy)).robustness
    return Robustness(trials.results(db, version.id), config.policy)


def staleness(db: Connection, config: Config, version: Version) -> str | None:
    """Says so if the config has settings that the stored outcomes do not follow yet."""
    scored, stored = versions.as_last_scored(db, version.id, config.policy), differences.stored_rules(db).counting
    changed = [key for key, value in config.policy if getattr(scored, key) != value]
    changed += [key for key in ("parts", "same_as", "since") if getattr(stored, key) != getattr(config.counting, key)]
    if screens.planned(db, version.id) != screen_name(db, config, version) and attempts.any_of(db, version.id):
        changed.append("practice")
    if not (changed and version.stored):
        return None
    command = config.command("readiness", team=version.team)
    return f"The config has changed since this was scored ({', '.join(changed)}). Run {command} to score it anew."
