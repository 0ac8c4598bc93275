"""Secondchair from Python. The commands and the dashboard are built on this."""

import os
from pathlib import Path
from typing import Self, Unpack

lazy import pandas as pd

from secondchair.backtest.current_team import current_team
from secondchair.backtest.options import BacktestKeywords, BacktestOptions
from secondchair.backtest.other_coverage import with_estimates
from secondchair.backtest.progress import Progress
from secondchair.backtest.score import last_readiness, staleness, start_attempt
from secondchair.config import CONFIG_NAME, Config, load_config
from secondchair.errors import SecondchairError
from secondchair.gate.claims import Claim
from secondchair.gate.permit import Grant, Permit
from secondchair.gate.permits import PermitLogEntry, Permits
from secondchair.gate.stores import store_of
from secondchair.intake.import_report import ImportReport
from secondchair.intake.importer import import_tickets
from secondchair.readiness.comparison import Comparison
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness
from secondchair.readiness.robustness import Robustness
from secondchair.results.ci_verdict import ci_verdict
from secondchair.results.compare import compare
from secondchair.results.export import export
from secondchair.results.overview import Overview
from secondchair.results.version_results import VersionResults
from secondchair.rollout.approval import Approval, ApprovalKeywords
from secondchair.rollout.choice import Choice, ChoiceKeywords
from secondchair.rollout.revocation import revoke
from secondchair.rollout.signing import Draft, draft, sign
from secondchair.rollout.temporary_warehouse import own_or_temporary_warehouse
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Warehouse
lazy from secondchair.backtest.practice_result import PracticeResult
lazy from secondchair.backtest.preflight import inspect_team
lazy from secondchair.backtest.try_tickets import Tried, try_tickets
lazy from secondchair.flows.launch import launch_audit, launch_backtest, launch_practice, launch_probe
lazy from secondchair.intake.erasure import forget
lazy from secondchair.intake.second_sample import TakenBack, hand_out, take_back
lazy from secondchair.results.live_traffic import LiveTraffic
lazy from secondchair.results.report import render_report
lazy from secondchair.rollout.audit import Audit
lazy from secondchair.rollout.unfinished import settle, unfinished


class Project:
    """A folder with a secondchair.toml. `team` may be left out where the config has one, or a default."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME) -> Self:
        """Reads the config, given its path or its folder's."""
        return cls(load_config(path))

    @property
    def warehouse(self) -> Warehouse:
        return Warehouse(self.config.paths.warehouse)

    def import_tickets(self, frame: pd.DataFrame | None = None) -> ImportReport:
        """Loads new and changed tickets: from the config's sources, and from a DataFrame with the same columns."""
        return import_tickets(self.config, self.warehouse, frame)

    def forget(self, ticket_id: str, *more: str) -> bool:
        """Removes these tickets' text for good. Returns whether a precedent team had learned from any."""
        return forget(self.config, self.warehouse, {ticket_id, *more})

    def try_tickets(self, team: str | None = None, *, n: int = 5, ticket: str | None = None) -> list[Tried]:
        """Imports, and runs a few tickets to look at. They are not stored, and are never evidence."""
        return try_tickets(self.config, self.warehouse, self.config.team_name(team), n, ticket and ticket.strip())

    def backtest(
        self, team: str | None = None, *, progress: Progress | None = None, **options: Unpack[BacktestKeywords]
    ) -> Readiness:
        """Imports, replays what is pending, and scores."""
        name = self.config.team_name(team)
        return launch_backtest(self.config, name, BacktestOptions(**options), progress or Progress())

    def practice(
        self,
        team: str | None = None,
        *,
        misses: bool = False,
        progress: Progress | None = None,
        **options: Unpack[BacktestKeywords],
    ) -> PracticeResult:
        """Replays practice tickets, or only those that the team last missed. It spends no attempt."""
        settings = BacktestOptions(**options, practice=True, misses=misses)
        return launch_practice(self.config, self.config.team_name(team), settings, progress or Progress())

    def probe(self, team: str | None = None, *, progress: Progress | None = None) -> Robustness:
        """Runs the robustness trials."""
        return launch_probe(self.config, self.config.team_name(team), progress or Progress())

    def readiness(self, team: str | None = None) -> Readiness:
        """The verdict on the team as the config now has it, which may start an attempt. No model is called."""
        with self.warehouse.transaction() as db:
            if self.warehouse.is_read_only and not (last := last_readiness(db, self.config, team)).stale:
                return with_estimates(db, self.config, last)
            return with_estimates(db, self.config, start_attempt(db, self.config, team))

    def last_readiness(self, team: str | None = None) -> Readiness:
        """The verdict as of the team's last attempt. It writes nothing, and `stale` says if the config has moved on."""
        with self.warehouse.transaction() as db:
            return with_estimates(db, self.config, last_readiness(db, self.config, team))

    def staleness(self, team: str | None = None) -> str | None:
        """That `stale`, without the cost of a verdict."""
        with self.warehouse.transaction() as db:
            return staleness(db, self.config, current_team(db, self.config, team).version)

    def hand_out_sample(
        self, path: str | os.PathLike[str], team: str | None = None, *, n: int = 500, fresh: bool = False
    ) -> int:
        """Writes a random sample of tickets, without their decisions, for a second person to decide."""
        with self.warehouse.transaction() as db:
            version = current_team(db, self.config, team).version
            if not version.stored:
                remedy = f"Run {self.config.command('backtest', team=team)} first."
                raise SecondchairError(f"A sample is drawn from the tickets that a team is judged on. {remedy}")
            return hand_out(db, self.config, version.id, Path(path), n, fresh=fresh)

    def take_back_sample(self, path: str | os.PathLike[str]) -> TakenBack:
        """Reads that file with its answers filled in."""
        with self.warehouse.transaction() as db:
            return take_back(db, self.config, Path(path))

    def gate(
        self, team: str | None = None, *, decision: str | None = None, segment: str | None = None
    ) -> tuple[Verdict, list[str]]:
        """A verdict and its reasons: for the whole queue, a decision in every segment, or one slice."""
        with self.warehouse.transaction() as db:
            return ci_verdict(
                start_attempt(db, self.config, team), imports.decisions(db, self.config), decision, segment
            )

    def version(self, team: str | None = None) -> str:
        """The hash of all that can change the team's decisions. A team of your own code is built to find it."""
        with own_or_temporary_warehouse(self.config) as warehouse:
            inspect_team(self.config, warehouse, team)
            with warehouse.transaction() as db:
                return current_team(db, self.config, team).version.id

    def export(self, path: str | os.PathLike[str], team: str | None = None, *, transcripts: bool = False) -> int:
        """Writes the counted outcomes as .csv, .jsonl or .parquet, and returns how many."""
        with self.warehouse.transaction() as db:
            return export(db, self.config, team, Path(path), transcripts=transcripts)

    def compare(self, old: str, new: str, *, practice: bool = False) -> Comparison:
        """Two versions on the same evidence, or practice, tickets. Each is a team's name, or the start of a version."""
        with self.warehouse.transaction() as db:
            return compare(db, self.config, old, new, practice=practice)

    def report(self, team: str | None = None, *, with_tickets: bool = False) -> str:
        """The sign-off document, as HTML."""
        readiness = self.last_readiness(team)
        return render_report(readiness, self.results(readiness.version), self.permit(), with_tickets=with_tickets)

    def results(self, version: str | None = None, *, team: str | None = None) -> VersionResults:
        """A version's tickets, reviews and health. By default it is the team's present version."""
        if version is None:
            with self.warehouse.transaction() as db:
                version = current_team(db, self.config, team).version.id
        return VersionResults(self.config, self.warehouse, version)

    @property
    def overview(self) -> Overview:
        return Overview(self.config, self.warehouse)

    @property
    def traffic(self) -> LiveTraffic:
        return LiveTraffic(self.config, self.warehouse)

    def permit(self) -> Permit | None:
        """The permit as production would read it."""
        return Permits(store_of(self.config.paths)).read()

    def permit_log(self) -> list[PermitLogEntry]:
        """Every approval, renewal and revocation, oldest first."""
        return Permits(store_of(self.config.paths)).history()

    def unfinished(self) -> list[Claim]:
        """The routes whose actions did not finish, oldest first, with any that are under way."""
        return unfinished(self.config)

    def settle(self, ticket_id: str, *, by: str) -> None:
        """Takes a route off that list, once a person has checked what was done."""
        settle(self.config, ticket_id, by)

    def draft(self, team: str | None = None, *, rescore: bool = True, **terms: Unpack[ApprovalKeywords]) -> Draft:
        """What approving on these terms would change: for every GO slice, unless some are named.

        Without `rescore` it starts no attempt.
        """
        return draft(self.config, self.warehouse, team, Approval(**terms), rescore=rescore)

    def sign(self, shown: Draft) -> Permit:
        """Writes the permit, unless the evidence, the config or the permit has changed since the draft."""
        return sign(Project.load(self.config.paths.config).config, self.warehouse, shown)

    def approve(self, team: str | None = None, **terms: Unpack[ApprovalKeywords]) -> Permit:
        """Drafts and signs in one step."""
        return sign(self.config, self.warehouse, self.draft(team, **terms))

    def revoke(self, *, by: str, reason: str = "", **choice: Unpack[ChoiceKeywords]) -> list[Grant]:
        """Withdraws every slice, or those that are named, and returns them."""
        return revoke(self.config, by, reason, Choice(**choice))

    def audit(self, *, progress: Progress | None = None) -> Audit:
        """Imports, checks the live slices against people's new decisions, and renews or revokes each."""
        return launch_audit(self.config, progress or Progress())
