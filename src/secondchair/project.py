"""Secondchair from Python. The commands and the dashboard are built on this."""

import os
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from filelock import Timeout

from secondchair.config import CONFIG_NAME, Config
from secondchair.config.teams import PrecedentTeam
from secondchair.errors import ConfigError, suggest
from secondchair.intake.files import would_import
from secondchair.intake.report import ImportReport
from secondchair.readiness import drift
from secondchair.readiness.comparison import Comparison
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness
from secondchair.robustness.score import Robustness
from secondchair.rollout.permit import Grant, Permit
from secondchair.stages import approving
from secondchair.stages.comparing import compare
from secondchair.stages.importing import import_tickets, unchanged_import
from secondchair.stages.insight import Insight
from secondchair.stages.listener import Listener
from secondchair.stages.scoring import readiness_of, score
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import exporting, exposure, imports, pairing, runs, versions
from secondchair.warehouse.browsing import PAGE_SIZE, Listing
from secondchair.warehouse.runs import Run
from secondchair.warehouse.versions import Entry

if TYPE_CHECKING:
    import pandas as pd

    from secondchair.stages.auditing import Audit
    from secondchair.stages.trying import Tried


class Project:
    """A folder with a secondchair.toml. `team` may be left out where the config has one, or a default."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME) -> Self:
        """Reads the config, given its path or its folder's."""
        return cls(Workspace.load(Path(path)))

    @property
    def config(self) -> Config:
        return self._workspace.config

    @property
    def config_path(self) -> Path:
        return self._workspace.config_path

    def import_tickets(self, frame: "pd.DataFrame | None" = None) -> ImportReport:
        """Loads new and changed tickets: from the config's sources, and from a DataFrame with the same columns."""
        return import_tickets(self._workspace, frame)

    def forget(self, ticket_id: str) -> bool:
        """Removes a ticket's text for good. Returns whether a precedent team had learned from it."""
        from secondchair.stages.forgetting import forget

        return forget(self._workspace, ticket_id)

    def backtest(self, team: str | None = None, *, listener: Listener | None = None, **options: Any) -> Readiness:
        """Imports, replays what is pending, and scores. The options are the command's: `limit`, `workers` and so on."""
        from secondchair.flows.runtime import has_own_server
        from secondchair.stages.replaying import has_pending
        from secondchair.stages.request import Request

        name, request = self.config.team_name(team), Request(**options)
        report = unchanged_import(self._workspace)
        if report and not has_own_server() and not has_pending(self._workspace, name, request):
            (listener or Listener()).imported(report)  # with nothing to do, a temporary server is not worth starting
            return self.readiness(name)
        return cast(Readiness, self._run_flow("backtest", listener, team=name, request=request))

    def probe(self, team: str | None = None, *, listener: Listener | None = None) -> Robustness:
        """Runs the robustness trials."""
        return cast(Robustness, self._run_flow("probe", listener, team=self.config.team_name(team)))

    def audit(self, *, listener: Listener | None = None) -> "Audit":
        """Imports, checks the live slices against people's new decisions, and renews or revokes each."""
        return cast("Audit", self._run_flow("audit", listener))

    def _run_flow(self, name: str, listener: Listener | None, **parameters: Any) -> Any:
        from secondchair.flows.runtime import prefect_server

        listener = listener or Listener()
        listener.working("Starting Prefect")
        with prefect_server(self._workspace.state):  # it starts while Prefect is being imported
            from secondchair.flows.stage import Caller

            flow = getattr(import_module(f"secondchair.flows.{name}"), name)
            return Caller(self._workspace, listener).run(flow, **parameters)

    def permit(self) -> Permit | None:
        """The permit as production would read it."""
        return self._workspace.permit_file.read()

    def permit_log(self) -> list[dict[str, Any]]:
        """Every approval, renewal and revocation, oldest first."""
        return self._workspace.permit_file.history()

    def draft_permit(self, team: str | None = None, *, readiness: Readiness | None = None, **terms: Any) -> Permit:
        """What `approve` would grant on these terms, to show to the signer. Nothing is written."""
        approval = approving.Approval(**terms)
        with self._workspace.transaction() as db:
            return approving.draft(self._workspace, db, team, approval, readiness)

    def approve(self, team: str | None = None, **terms: Any) -> Permit:
        """Writes the permit. The terms are `by`, and optionally `share`, `max_amount`, `decisions` and `segments`."""
        return approving.approve(self._workspace, team, approving.Approval(**terms))

    def revoke(self, *, by: str, reason: str = "", **choice: Any) -> list[Grant]:
        """Withdraws every slice, or those of the given `decisions` and `segments`, and returns them."""
        return approving.revoke(self._workspace, by, reason, approving.Choice(**choice))

    def try_tickets(self, team: str | None = None, *, n: int = 5) -> "list[Tried]":
        """Imports, and runs a few tickets to look at. They are not stored, and are never evidence."""
        from secondchair.stages.trying import try_tickets

        self.config.team_name(team)
        self.import_tickets()
        return try_tickets(self._workspace, team, n)

    def readiness(self, team: str | None = None) -> Readiness:
        """The verdict on the team as the config now has it. No model is called."""
        return readiness_of(self._workspace, team)

    def gate(
        self, team: str | None = None, *, decision: str | None = None, segment: str | None = None
    ) -> tuple[Verdict, list[str]]:
        """A verdict and its reasons: for the whole queue, a decision in every segment, or one slice."""
        if decision is None and segment is not None:
            raise ConfigError("--segment names a slice only together with --decision.")
        with self._workspace.transaction() as db:
            readiness, decisions = score(self._workspace, db, team), self._workspace.decisions(db)
        if decision is None or not readiness.tickets:
            return readiness.verdict, [readiness.headline, *readiness.reasons]
        segments = {tally.segment for tally in readiness.tallies}
        if segment is not None and segment not in segments:
            raise ConfigError(f'--segment: no ticket is in "{segment}". {suggest(segment, sorted(segments))}')
        slices = readiness.part(decisions.require(decision, "--decision"), segment)
        reasons = [f"{s.name}: {reason}" for s in slices for reason in s.reasons]
        return Verdict.of_all(s.verdict for s in slices), reasons or [f"The team has not proposed {decision} there."]

    def version(self, team: str | None = None) -> str:
        """The hash of all that can change the team's decisions. A team of your own code is built to find it."""
        from secondchair.stages.checking import inspect

        with self._workspace.anywhere() as workspace:
            inspect(workspace, team)
            with workspace.transaction() as db:
                return workspace.team(db, team)[1].id

    def export(self, path: str | os.PathLike[str], team: str | None = None, *, transcripts: bool = False) -> int:
        """Writes the counted outcomes as .csv, .jsonl or .parquet, and returns how many."""
        workspace, target = self._workspace, Path(path).absolute()
        if (suffix := target.suffix.lower()) not in exporting.FORMATS:
            raise ConfigError(f"{path}: the name must end in {', '.join(exporting.FORMATS)}.")
        if would_import(target, workspace.folder, self.config.tickets.files):
            raise ConfigError(
                f"{path} matches tickets.files, so it would be taken for an export. Choose another place."
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder,
            workspace.transaction() as db,
        ):
            _, version = workspace.team(db, team)
            versions.set_cutoff(db, version, self.config.policy.min_confidence)
            draft = Path(folder, "outcomes")
            rows = exporting.export(db, version, draft, suffix, transcripts=transcripts)
            draft.chmod(0o600)
            draft.replace(target)
        return rows

    def compare(self, old: str, new: str) -> Comparison:
        """Two versions on the same tickets. Each is a team's name, or the start of a version."""
        return compare(self._workspace, old, new)

    def changed(self, old: str, new: str, *, fixed: bool, page: int = 1) -> Listing:
        """A page of the tickets that the new version fixed, or broke."""
        with self._workspace.transaction() as db:
            return pairing.changed(db, old, new, fixed=fixed, skip=PAGE_SIZE * (page - 1))

    def insight(self, version: str | None = None, *, team: str | None = None) -> Insight:
        """A closer look at a version, by default a team's present one: its tickets, reviews and health."""
        if version is None:
            with self._workspace.transaction() as db:
                found = self._workspace.team(db, team)[1]
                versions.set_cutoff(db, found, self.config.policy.min_confidence)
            version = found.id
        return Insight(self._workspace, version)

    def baselines(self, team: str) -> list[Readiness]:
        """Of the other teams that are precedent teams and have run."""
        others = (name for name, kind in self.config.teams.items() if isinstance(kind, PrecedentTeam) and name != team)
        return [readiness for readiness in map(self.readiness, others) if readiness.tickets]

    def versions(self) -> list[Entry]:
        with self._workspace.transaction() as db:
            return versions.listing(db)

    def decisions(self) -> list[str]:
        with self._workspace.transaction() as db:
            return list(self._workspace.decisions(db))

    def segments(self) -> list[str]:
        with self._workspace.transaction() as db:
            return imports.segments(db)

    def runs(self, number: int = 5) -> list[Run]:
        """The latest backtests, newest first."""
        with self._workspace.transaction() as db:
            found = runs.latest(db, number)
        if found and found[0].finished_at is None:
            try:
                with self._workspace.backtest_lock.acquire(timeout=0):
                    return found
            except Timeout:
                found[0] = replace(found[0], running=True)
        return found

    def audit_paths(self, permit: Permit) -> list[tuple[Grant, list[float]]]:
        """Each live slice's drift statistic, after every ticket audited since its approval."""
        with self._workspace.transaction() as db:
            audited = [(grant, exposure.audited(db, permit.version, grant)) for grant in permit.slices]
        return [(grant, drift.path(agreed, permit.policy["min_consistency"]).tolist()) for grant, agreed in audited]
