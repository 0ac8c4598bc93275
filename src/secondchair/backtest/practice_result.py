"""What a run on practice tickets showed. It is never evidence."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from secondchair.backtest.current_team import current_team
from secondchair.backtest.options import BacktestOptions
from secondchair.config import Config
from secondchair.formatting import count, percent
from secondchair.readiness.evidence import Counts
from secondchair.records import Outcome
from secondchair.warehouse import practice
from secondchair.warehouse.connection import Connection


@dataclass(frozen=True, kw_only=True)
class PracticeResult:
    team: str
    version: str
    counts: Counts
    compared: int
    """How many of the tickets an earlier version of the team has replayed."""
    fixed: tuple[str, ...]
    broken: tuple[str, ...]
    missed: tuple[str, ...]
    """These three hold tickets' ids."""

    @property
    def headline(self) -> str:
        if not (counts := self.counts).tickets:
            return "There was no practice ticket to replay."
        seen = f"On {count(counts.tickets, 'practice ticket')} it agrees with people on {percent(counts.consistency)}"
        rest = f"{seen} (UNKNOWN {percent(counts.unknown_rate)}, errors {percent(counts.error_rate)})."
        edit = f"it fixed {len(self.fixed):,} and broke {len(self.broken):,} of {self.compared:,}"
        return rest + f" Against the last version, {edit}." * bool(self.compared)

    def to_dict(self) -> dict[str, Any]:
        found = {name: value for name, value in vars(self).items() if name != "counts"}
        return found | asdict(self.counts) | {"headline": self.headline, "tickets": self.counts.tickets}


def practice_result(db: Connection, config: Config, team: str, options: BacktestOptions) -> PracticeResult:
    version = current_team(db, config, team).version
    rows = practice.against_earlier(db, team, version.id, options.limit, misses=options.misses)
    return PracticeResult(
        team=team,
        version=version.id,
        counts=Counts(**Counter(outcome.value for _, outcome, _ in rows)),
        compared=sum(before is not None for *_, before in rows),
        fixed=tuple(name for name, outcome, before in rows if before and before != outcome == Outcome.AGREE),
        broken=tuple(name for name, outcome, before in rows if outcome != before == Outcome.AGREE),
        missed=tuple(name for name, outcome, _ in rows if outcome is Outcome.DISAGREE),
    )
