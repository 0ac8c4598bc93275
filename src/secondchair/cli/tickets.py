"""The commands that add tickets to the warehouse and remove them."""

from typing import Annotated

import typer

from secondchair.cli.shared_options import DEFAULT_CONFIG, AsJson, ConfigPath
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
