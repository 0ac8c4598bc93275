"""The commands that put a team live, keep watch on it, and stop it."""

import getpass
import sys
from typing import Annotated

import typer

from secondchair.cli.shared_options import DEFAULT_CONFIG, AsJson, ConfigPath
from secondchair.cli.terminal import say_json
lazy from secondchair.api.server import serve_api
lazy from secondchair.cli.progress import watching
lazy from secondchair.cli.shared_options import TeamName
lazy from secondchair.cli.terminal import say
lazy from secondchair.config import load_config
lazy from secondchair.flows.schedule import serve_schedule
lazy from secondchair.project import Project
lazy from secondchair.results.metrics import metrics_text, serve_metrics
lazy from secondchair.rollout.approval import ApprovalKeywords
lazy from secondchair.rollout.descriptions import describe

Decisions = Annotated[list[str] | None, typer.Option("--decision", help="Only this decision. May be repeated.")]
Segments = Annotated[list[str] | None, typer.Option("--segment", help="Only this segment. May be repeated.")]


def approve(
    by: Annotated[str, typer.Option(metavar="NAME", help="The person who signs.")],
    share: Annotated[float, typer.Option(help="Of each slice's tickets: at most 0.95.")] = 0.05,
    max_amount: Annotated[float | None, typer.Option(help="Larger amounts stay with people.")] = None,
    daily_executions: Annotated[int | None, typer.Option(help="For each slice. Default: from its busiest day.")] = None,
    daily_amount: Annotated[float | None, typer.Option(help="The same, for money.")] = None,
    optional_action: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="An action that the team may call or not. May be repeated.")
    ] = None,
    decisions: Decisions = None,
    segments: Segments = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
    team: TeamName = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Write the permit: for every GO slice, unless some are named."""

    project = Project.load(config)
    terms: ApprovalKeywords = {
        "by": by,
        "share": share,
        "max_amount": max_amount,
        "daily_executions": daily_executions,
        "daily_amount": daily_amount,
        "optional_actions": optional_action or (),
        "decisions": decisions or (),
        "segments": segments or (),
    }
    draft = project.draft(team, **terms)
    say(draft.heading)
    for change in draft.changes:
        say(f"  - {change.summary}" + (f"\n    {describe(change.after.grant)}" if change.after else ""))
    for note in draft.notes:
        say(note)
    if sys.stdin.isatty() and not yes:
        typer.confirm("Approve these?", abort=True)
    lapses = project.sign(draft).grants[draft.permit.slices[0].key].expires_at
    say(f"Approved by {by}. It lapses on {lapses:%d %b %Y} unless an audit renews it.")


def revoke(
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your login name.")] = None,
    reason: Annotated[str, typer.Option(help="For the log.")] = "",
    decisions: Decisions = None,
    segments: Segments = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Withdraw the permit: all of it, unless some slices are named."""

    project = Project(load_config(config, only_rollout=True))
    gone = project.revoke(by=by or getpass.getuser(), reason=reason, decisions=decisions or (), segments=segments or ())
    names = ", ".join(grant.name for grant in gone)
    say(
        f"Revoked {names}. Within a second, people get those tickets."
        if gone
        else "No slice is live: nothing to revoke."
    )


def unfinished(
    settle: Annotated[
        list[str] | None, typer.Option(metavar="TICKET_ID", help="Mark it as checked. May be repeated.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who checked. Default: your login name.")] = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """List the tickets whose actions did not finish, which a person must check."""
    project = Project(load_config(config, only_rollout=True))
    for ticket_id in settle or ():
        project.settle(ticket_id, by=by or getpass.getuser())
    claims = project.unfinished()
    if as_json:
        say_json({"unfinished": [claim.model_dump(mode="json", exclude={"token"}) for claim in claims]})
        return
    for claim in claims:
        say(f"{claim.ticket_id}, {claim.at:%d %b %H:%M} UTC: {claim.summary}")
    remedy = f"Check what was done for each, then run {project.config.command('unfinished', '--settle', 'TICKET_ID')}."
    say(remedy if claims else "Every route has finished.")


def api(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8400,
    address: Annotated[str, typer.Option(help="Other than loopback, put TLS in front of it.")] = "127.0.0.1",
    route_only: Annotated[bool, typer.Option("--route-only", help="Load no team: callers run their own.")] = False,
    team: TeamName = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Serve production over HTTP. Callers send the token in SECONDCHAIR_API_TOKEN."""
    serve_api(load_config(config), team, (address, port), say, route_only=route_only)


def audit(config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Import, check the live slices against people's new decisions, and renew or revoke each."""

    project = Project.load(config)
    with watching(project.config) as progress:
        project.audit(progress=progress)


def serve(config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Run the schedule: import, backtest, audit, renew or revoke, notify. Also serves the metrics."""

    loaded = load_config(config)
    if loaded.schedule:
        say(f"Metrics are at {serve_metrics(loaded.paths.config, loaded.schedule.metrics_port)}.")
    serve_schedule(loaded, say)


def metrics(config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Print readiness, team health and the permit in Prometheus's text format."""

    print(metrics_text(load_config(config).paths.config), end="")
