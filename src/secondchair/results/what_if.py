"""The trade-off between the bar and coverage. Each point is the very verdict that its bar would get."""

from typing import NamedTuple

from secondchair.backtest.current_team import current_team
from secondchair.backtest.score import staleness
from secondchair.backtest.verdicts import score_at_bars
from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.readiness.result import Readiness
from secondchair.warehouse.connection import Connection

BARS = (0.8, 0.9, 0.95, 0.98, 0.99)


class Setting(NamedTuple):
    instruction: str
    lines: str


def at_each_bar(db: Connection, config: Config, team: str | None) -> dict[float, Readiness]:
    """It writes nothing, and spends no attempt."""
    version = current_team(db, config, team).version
    if stale := staleness(db, config, version):
        raise SecondchairError(stale)
    return score_at_bars(db, config, version, config.policy, sorted({*BARS, config.policy.fixed_bar or BARS[0]}))


def setting_for(config: Config, bar: float) -> Setting:
    """The edit that sets this bar in the config as it now is."""
    line, file = f"min_consistency = {bar:g}", config.paths.config.name
    if "min_consistency" in config.policy.model_fields_set:
        return Setting(f"In {file}, replace the min_consistency line under [policy] with:", line)
    if "policy" in config.model_fields_set:
        return Setting(f"In {file}, add this line just below [policy]:", line)
    return Setting(f"Add these lines at the end of {file}:", f"[policy]\n{line}")
