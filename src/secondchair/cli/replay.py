"""The commands that bring tickets in and run them."""

import json
from typing import Annotated

import typer

from secondchair.cli.options import DEFAULT_CONFIG, AsJson, ConfigPath, Team, open_project


def import_tickets(as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Load new and changed tickets."""
    from secondchair.cli.progress import show_import
    from secondchair.cli.terminal import say, say_json

    report = open_project(config).import_tickets()
    if as_json:
        say_json(report.to_dict())
    else:
        show_import(report, say)


def backtest(
    team: Team = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Replay at most this many, in the planned order.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Worker processes. Default: up to one a core.")] = None,
    until_decided: Annotated[
        bool, typer.Option("--until-decided", help="Stop once more would settle nothing.")
    ] = False,
    budget: Annotated[float | None, typer.Option(metavar="USD", help="A hard cap on this run's cost.")] = None,
    budget_tokens: Annotated[int | None, typer.Option(help="The same in tokens, where no price is known.")] = None,
    repeats: Annotated[int, typer.Option(min=1, max=100, help="Run each this often, to measure stability.")] = 1,
    retry_errors: Annotated[bool, typer.Option("--retry-errors", help="Run errors again, too.")] = False,
    cache: Annotated[bool, typer.Option(help="Reuse the answer to a request that was made before.")] = True,
    dask: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Import, replay what is pending, and print readiness."""
    from secondchair.cli.progress import watching
    from secondchair.cli.verdicts import show_readiness

    with watching() as listener:
        readiness = open_project(config).backtest(
            team,
            listener=listener,
            limit=limit,
            until_decided=until_decided,
            budget=budget,
            budget_tokens=budget_tokens,
            repeats=repeats,
            retry_errors=retry_errors,
            cache=cache,
            workers=workers,
            dask=dask,
        )
    show_readiness(readiness, as_json=as_json)


def probe(team: Team = None, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Score the team against planted instructions, distractions and absurd values."""
    from secondchair.cli.progress import watching
    from secondchair.cli.verdicts import show_robustness

    with watching() as listener:
        robustness = open_project(config).probe(team, listener=listener)
    show_robustness(robustness, as_json=as_json)


def try_tickets(
    number: Annotated[int, typer.Option("-n", min=1, max=1000, help="How many tickets.")] = 5,
    team: Team = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Run a few tickets and show their transcripts. They are never evidence."""
    from secondchair.cli.progress import watching
    from secondchair.cli.terminal import out, plain, say

    with watching() as listener:
        listener.working("Trying the team")
        tried = open_project(config).try_tickets(team, n=number)
    for one in tried:
        proposal = one.replay.proposal
        out.rule(plain(f"Ticket {one.ticket.id}"), align="left")
        say(one.ticket.render())
        for turn in json.loads(one.replay.transcript):
            say(f"\n{turn['speaker']}{'' if turn['kind'] == 'message' else ', ' + turn['kind']}:", "bold")
            say(turn["text"])
        said = proposal.decision or f"{'error' if proposal.failed else 'UNKNOWN'} ({proposal.reason})"
        say(f"\nTeam: {said}. Person: {one.human_decision}.", "bold")
        say("" if proposal.decision else f"{proposal.rationale}\n")
    say("Nothing was stored. Run `secondchair backtest` for evidence.")


def forget(
    ticket_ids: Annotated[list[str], typer.Argument(metavar="TICKET_ID...")], config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """Remove tickets' text from the warehouse, transcripts, cache and route log, for good."""
    from secondchair.cli.terminal import say

    was_precedent = open_project(config).forget(*ticket_ids)
    say(f"The text of {', '.join(ticket_ids)} is gone, and no import will bring it back. The outcomes still count.")
    if was_precedent:
        say("A precedent team had learned from that text, so it is now a new version.")
