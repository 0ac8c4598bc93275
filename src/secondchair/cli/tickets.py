"""The commands that add tickets to the warehouse and remove them."""

from pathlib import Path
from typing import Annotated

import typer

from secondchair.cli.shared_options import DEFAULT_CONFIG, AsJson, ConfigPath, TeamName
from secondchair.errors import ConfigError
from secondchair.formatting import count
lazy from secondchair.cli.progress import show_import
lazy from secondchair.cli.terminal import say, say_json
lazy from secondchair.project import Project


def import_tickets(as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Load new and changed tickets."""

    project = Project.load(config)
    report = project.import_tickets()
    if as_json:
        say_json(report.to_dict())
    else:
        show_import(report, project.config, say)


def forget(
    ticket_ids: Annotated[list[str], typer.Argument(metavar="TICKET_ID...")], config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """Remove tickets' text from the warehouse, transcripts, cache and route log, for good."""

    was_precedent = Project.load(config).forget(*ticket_ids)
    say(f"The text of {', '.join(ticket_ids)} is gone, and no import will bring it back. The outcomes still count.")
    if was_precedent:
        say("A precedent team had learned from that text, so it is now a new version.")


def sample(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a sample to this .csv file.")] = None,
    answers: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Take this filled-in file back.")
    ] = None,
    number: Annotated[int, typer.Option("-n", min=1, help="How many tickets.")] = 500,
    fresh: Annotated[bool, typer.Option("--fresh", help="Draw only fresh tickets.")] = False,
    team: TeamName = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Hand a blind random sample of tickets to a second person, or take their decisions back."""
    project = Project.load(config)
    if output and not answers:
        drawn = project.hand_out_sample(output, team, n=number, fresh=fresh)
        say(f"Wrote {count(drawn, 'ticket')} to {output}. Give it to someone who has not seen their decisions.")
        say(f"When it is filled in, run {project.config.command('sample', '--answers', str(output))}.")
    elif answers and not output:
        say(project.take_back_sample(answers).summary)
        say(f"Run {project.config.command('readiness', team=team)} to see both rates.")
    else:
        raise ConfigError("Give either --output FILE, to draw a sample, or --answers FILE, to take one back.")
