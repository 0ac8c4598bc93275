"""The commands that read results. None calls a model."""

from pathlib import Path
from typing import Annotated

import typer

from secondchair.cli.shared_options import DEFAULT_CONFIG, AsJson, ConfigPath, Port
lazy from secondchair.cli.display import show_comparison, show_readiness
lazy from secondchair.cli.shared_options import TeamName
lazy from secondchair.cli.terminal import say, warn
lazy from secondchair.dashboard.launch import launch
lazy from secondchair.errors import ConfigError
lazy from secondchair.formatting import count
lazy from secondchair.project import Project

GATE_EXIT_CODES = {"GO": 0, "NO_GO": 3, "NEED_MORE_DATA": 4}


def readiness(team: TeamName = None, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Print the verdict again."""

    project = Project.load(config)
    show_readiness(project.readiness(team), project, as_json=as_json)


def gate(
    team: TeamName = None,
    decision: Annotated[str | None, typer.Option(help="Judge only this decision's slices.")] = None,
    segment: Annotated[str | None, typer.Option(help="With --decision: only in this segment.")] = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """For CI: exit 0 on GO, 3 on NO_GO, 4 on NEED_MORE_DATA."""

    verdict, reasons = Project.load(config).gate(team, decision=decision, segment=segment)
    say("\n  - ".join([f"{verdict}: {reasons[0]}", *reasons[1:]]))
    raise typer.Exit(GATE_EXIT_CODES[verdict])


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv, .jsonl or .parquet file.")],
    team: TeamName = None,
    transcripts: Annotated[bool, typer.Option("--transcripts", help="Add transcripts and model calls.")] = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Write the outcomes to a file, one row each."""

    project = Project.load(config)
    rows = project.export(output, team, transcripts=transcripts)
    if stale := project.staleness(team):
        warn(stale)
    say(f"Wrote {count(rows, 'outcome')} to {output}.")


def compare(
    old: Annotated[str, typer.Argument(metavar="A", help="The old one: a team, or the start of a version.")],
    new: Annotated[str, typer.Argument(metavar="B", help="The new one.")],
    practice: Annotated[bool, typer.Option("--practice", help="On the practice tickets.")] = False,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Compare two versions on the same tickets."""

    show_comparison(Project.load(config).compare(old, new, practice=practice), as_json=as_json)


def report(
    output: Annotated[Path, typer.Option("--output", "-o", help="An .html file.")],
    team: TeamName = None,
    with_tickets: Annotated[bool, typer.Option("--with-tickets", help="Quote the largest disagreements.")] = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Write the sign-off document."""

    if output.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"{output}: the name must end in .html.")
    output.write_text(Project.load(config).report(team, with_tickets=with_tickets), "utf-8")
    say(f"Wrote {output}.")


def dashboard(
    port: Port = None,
    config: ConfigPath = DEFAULT_CONFIG,
    address: Annotated[
        str | None, typer.Option("--address", "--host", help="Other than loopback, it needs sign-in.")
    ] = None,
) -> None:
    """Open the readiness review in a browser."""

    launch(Project.load(config), address, port)


def version(team: TeamName = None, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Print the team's version: a hash of all that can change its decisions."""
    print(Project.load(config).version(team))
