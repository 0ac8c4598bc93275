"""A whole project as the dashboard lists it: what it holds, what has run, and how its permit stands."""

from dataclasses import dataclass, replace

from filelock import Timeout

from secondchair.config.teams import PrecedentTeam
from secondchair.readiness import drift
from secondchair.readiness.result import Readiness
from secondchair.rollout.permit import Grant, Permit
from secondchair.stages.scoring import readiness_of
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import exposure, imports, pairing, runs, versions
from secondchair.warehouse.browsing import PAGE_SIZE, Listing
from secondchair.warehouse.runs import Run
from secondchair.warehouse.versions import Entry


@dataclass(frozen=True)
class Overview:
    workspace: Workspace

    def stamp(self) -> str:
        """It changes whenever the settings or anything stored does."""
        return f"{self.workspace.warehouse.stamp()} {self.workspace.config.model_dump_json()}"

    def decisions(self) -> list[str]:
        with self.workspace.transaction() as db:
            return list(self.workspace.decisions(db))

    def actions(self, team: str) -> list[str]:
        with self.workspace.transaction() as db:
            return list(self.workspace.blueprint(db, team).actions)

    def segments(self) -> list[str]:
        with self.workspace.transaction() as db:
            return imports.segments(db)

    def versions(self) -> list[Entry]:
        with self.workspace.transaction() as db:
            return versions.listing(db)

    def changed(self, old: str, new: str, *, fixed: bool, page: int = 1) -> Listing:
        """A page of the tickets that the new version fixed, or broke."""
        with self.workspace.transaction() as db:
            return pairing.changed(db, old, new, fixed=fixed, skip=PAGE_SIZE * (page - 1))

    def baselines(self, team: str) -> list[Readiness]:
        """Of the other teams that are precedent teams and have run."""
        teams = self.workspace.config.teams
        others = (name for name, kind in teams.items() if isinstance(kind, PrecedentTeam) and name != team)
        return [readiness for name in others if (readiness := readiness_of(self.workspace, name)).tickets]

    def runs(self, number: int = 5) -> list[Run]:
        """The latest backtests, newest first."""
        with self.workspace.transaction() as db:
            found = runs.latest(db, number)
        if found and found[0].finished_at is None:
            try:
                with self.workspace.backtest_lock.acquire(timeout=0):
                    return found
            except Timeout:
                found[0] = replace(found[0], running=True)
        return found

    def audit_paths(self, permit: Permit) -> list[tuple[Grant, list[float]]]:
        """Each live slice's drift statistic, after every ticket audited since its approval."""
        with self.workspace.transaction() as db:
            audited = [(grant, exposure.audited(db, permit.version, grant)) for grant in permit.slices]
        return [(grant, drift.path(agreed, permit.policy["min_consistency"]).tolist()) for grant, agreed in audited]
