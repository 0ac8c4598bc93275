"""A whole project as the dashboard lists it: what it holds, what has run, and how its permit stands."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import current_spec, current_team
from secondchair.backtest.lock import is_backtest_running
from secondchair.backtest.other_coverage import baseline_coverage
from secondchair.backtest.score import last_readiness
from secondchair.config import Config
from secondchair.gate.permit import Grant, Permit
from secondchair.intake.import_report import ImportReport
from secondchair.readiness.comparison import Comparison
from secondchair.readiness.result import Readiness
from secondchair.results.compare import compare
from secondchair.results.what_if import at_each_bar
from secondchair.rollout.audit import cusum_of
from secondchair.warehouse import comparison, imports, live_periods, runs, versions
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.listings import PAGE_SIZE, Listing
from secondchair.warehouse.runs import Run
from secondchair.warehouse.versions import VersionInfo


@dataclass(frozen=True)
class Overview:
    config: Config
    warehouse: Warehouse

    def stamp(self) -> str:
        """It changes whenever the settings or anything stored does."""
        return f"{self.warehouse.stamp()} {self.config.model_dump_json()}"

    def decisions(self) -> list[str]:
        with self.warehouse.reading() as db:
            return list(imports.decisions(db, self.config))

    def human_decisions(self) -> list[str]:
        """With any that people chose and the config does not list."""
        with self.warehouse.reading() as db:
            return list(dict.fromkeys([*imports.decisions(db, self.config), *imports.human_decisions(db)]))

    def actions(self, team: str) -> list[str]:
        with self.warehouse.reading() as db:
            return list(current_spec(db, self.config, team).actions)

    def segments(self) -> list[str]:
        with self.warehouse.reading() as db:
            return imports.segments(db)

    def versions(self) -> list[VersionInfo]:
        with self.warehouse.reading() as db:
            return versions.listing(db)

    def compare(
        self, old: str, new: str, *, practice: bool = False, fixed: bool | None = None, page: int = 1
    ) -> tuple[Comparison, Listing]:
        """With a page of the tickets that the new version fixed, or broke. By default the broken, if there are any."""
        with self.warehouse.reading() as db:
            found = compare(db, self.config, old, new, practice=practice)
            fixed = not found.broken if fixed is None else fixed
            return found, comparison.changed(db, fixed=fixed, skip=PAGE_SIZE * (page - 1))

    def last_import(self) -> ImportReport | None:
        with self.warehouse.reading() as db:
            return ImportReport.from_dict(last.report) if (last := imports.latest(db)) else None

    def readiness(self, team: str) -> Readiness:
        """As of its last attempt, without the estimates."""
        with self.warehouse.reading() as db:
            return last_readiness(db, self.config, team)

    def baseline_coverage(self, readiness: Readiness) -> float | None:
        with self.warehouse.reading() as db:
            return baseline_coverage(db, self.config, current_team(db, self.config, readiness.team).version, readiness)

    def at_each_bar(self, team: str) -> dict[float, Readiness]:
        with self.warehouse.reading() as db:
            return at_each_bar(db, self.config, team)

    def baselines(self, team: str) -> list[Readiness]:
        """Of the other teams that are precedent teams and have run."""
        others = [name for name, own in self.config.teams.items() if adapter_for(own).is_baseline and name != team]
        with self.warehouse.reading() as db:
            return [readiness for name in others if (readiness := last_readiness(db, self.config, name)).tickets]

    def runs(self, number: int = 5) -> list[Run]:
        """The latest backtests, newest first."""
        with self.warehouse.reading() as db:
            found = runs.latest(db, number)
        if found and found[0].finished_at is None and is_backtest_running(self.config.paths.backtest_lock):
            found[0] = replace(found[0], running=True)
        return found

    def audit_paths(self, permit: Permit) -> list[tuple[Grant, NDArray[np.float64]]]:
        """Each live slice's drift statistic as a share of its limit, after every ticket audited since its approval."""
        with self.warehouse.reading() as db:
            audited = live_periods.audited(db, permit.version, [[grant] for grant in permit.slices])
        return [
            (grant, cusum_of(permit, grant).path(agreed) / cusum_of(permit, grant).limit)
            for grant, agreed in zip(permit.slices, audited, strict=True)
        ]
