"""The commands that read results. None calls a model."""

from pathlib import Path
from typing import Annotated

import typer

from secondchair.cli.options import DEFAULT_CONFIG, AsJson, ConfigPath, Port, Team, open_project

GATE_EXIT_CODES = {"GO": 0, "NO_GO": 3, "NEED_MORE_DATA": 4}


def readiness(team: Team = None, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Print the verdict again."""
    from secondchair.cli.verdicts import show_readiness

    show_readiness(open_project(config).readiness(team), as_json=as_json)


def gate(
    team: Team = None,
    decision: Annotated[str | None, typer.Option(help="Judge only this decision's slices.")] = None,
    segment: Annotated[str | None, typer.Option(help="With --decision: only in this segment.")] = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """For CI: exit 0 on GO, 3 on NO_GO, 4 on NEED_MORE_DATA."""
    from secondchair.cli.terminal import say

    verdict, reasons = open_project(config).gate(team, decision=decision, segment=segment)
    say("\n  - ".join([f"{verdict}: {reasons[0]}", *reasons[1:]]))
    raise typer.Exit(GATE_EXIT_CODES[verdict])


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv, .jsonl or .parquet file.")],
    team: Team = None,
    transcripts: Annotated[bool, typer.Option("--transcripts", help="Add transcripts and model calls.")] = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Write the outcomes to a file, one row each."""
    from secondchair.cli.terminal import say
    from secondchair.text import count

    rows = open_project(config).export(output, team, transcripts=transcripts)
    say(f"Wrote {count(rows, 'outcome')} to {output}.")


def dashboard(port: Port = None, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Open the readiness review in a browser."""
    from secondchair.cli.terminal import say
    from secondchair.dashboard.launch import launch

    launch(open_project(config).config_path, port, say)


def version(team: Team = None, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Print the team's version: a hash of all that can change its decisions."""
    print(open_project(config).version(team))
