"""Secondchair from Python. The commands and the dashboard are built on this."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from secondchair.config import CONFIG_NAME, Config
from secondchair.intake.report import ImportReport
from secondchair.readiness.comparison import Comparison
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness
from secondchair.robustness.score import Robustness
from secondchair.rollout.permit import Grant, Permit
from secondchair.stages import approving
from secondchair.stages.comparing import compare
from secondchair.stages.exporting import export
from secondchair.stages.gating import gate
from secondchair.stages.importing import import_tickets
from secondchair.stages.insight import Insight
from secondchair.stages.listener import Listener
from secondchair.stages.overview import Overview
from secondchair.stages.scoring import present_version, readiness_of
from secondchair.stages.workspace import Workspace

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

    def import_tickets(self, frame: pd.DataFrame | None = None) -> ImportReport:
        """Loads new and changed tickets: from the config's sources, and from a DataFrame with the same columns."""
        return import_tickets(self._workspace, frame)

    def forget(self, ticket_id: str, *more: str) -> bool:
        """Removes these tickets' text for good. Returns whether a precedent team had learned from any."""
        from secondchair.stages.forgetting import forget

        return forget(self._workspace, {ticket_id, *more})

    def backtest(self, team: str | None = None, *, listener: Listener | None = None, **options: Any) -> Readiness:
        """Imports, replays what is pending, and scores. The options are the command's: `limit`, `workers` and so on."""
        from secondchair.flows.launch import launch_backtest
        from secondchair.stages.request import Request

        name = self.config.team_name(team)
        return launch_backtest(self._workspace, listener or Listener(), name, Request(**options))

    def probe(self, team: str | None = None, *, listener: Listener | None = None) -> Robustness:
        """Runs the robustness trials."""
        return cast(Robustness, self._launch("probe", listener, team=self.config.team_name(team)))

    def audit(self, *, listener: Listener | None = None) -> Audit:
        """Imports, checks the live slices against people's new decisions, and renews or revokes each."""
        return cast("Audit", self._launch("audit", listener))

    def _launch(self, flow: str, listener: Listener | None, **parameters: Any) -> Any:
        from secondchair.flows.launch import launch

        return launch(flow, self._workspace, listener or Listener(), **parameters)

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
        """Writes the permit. The terms: `by`; `share`, `max_amount`, `optional_actions`, `decisions`, `segments`."""
        return approving.approve(self._workspace, team, approving.Approval(**terms))

    def revoke(self, *, by: str, reason: str = "", **choice: Any) -> list[Grant]:
        """Withdraws every slice, or those of the given `decisions` and `segments`, and returns them."""
        return approving.revoke(self._workspace, by, reason, approving.Choice(**choice))

    def try_tickets(self, team: str | None = None, *, n: int = 5) -> list[Tried]:
        """Imports, and runs a few tickets to look at. They are not stored, and are never evidence."""
        from secondchair.stages.trying import try_tickets

        return try_tickets(self._workspace, self.config.team_name(team), n)

    def readiness(self, team: str | None = None) -> Readiness:
        """The verdict on the team as the config now has it. No model is called."""
        return readiness_of(self._workspace, team)

    def gate(
        self, team: str | None = None, *, decision: str | None = None, segment: str | None = None
    ) -> tuple[Verdict, list[str]]:
        """A verdict and its reasons: for the whole queue, a decision in every segment, or one slice."""
        return gate(self._workspace, team, decision, segment)

    def version(self, team: str | None = None) -> str:
        """The hash of all that can change the team's decisions. A team of your own code is built to find it."""
        from secondchair.stages.checking import inspect

        with self._workspace.anywhere() as workspace:
            inspect(workspace, team)
            with workspace.transaction() as db:
                return workspace.team(db, team)[1].id

    def export(self, path: str | os.PathLike[str], team: str | None = None, *, transcripts: bool = False) -> int:
        """Writes the counted outcomes as .csv, .jsonl or .parquet, and returns how many."""
        return export(self._workspace, team, Path(path), transcripts=transcripts)

    def compare(self, old: str, new: str) -> Comparison:
        """Two versions on the same tickets. Each is a team's name, or the start of a version."""
        return compare(self._workspace, old, new)

    def insight(self, version: str | None = None, *, team: str | None = None) -> Insight:
        """A closer look at a version, by default a team's present one: its tickets, reviews and health."""
        if version is None:
            with self._workspace.transaction() as db:
                version = present_version(self._workspace, db, team).id
        return Insight(self._workspace, version)

    @property
    def overview(self) -> Overview:
        return Overview(self._workspace)
