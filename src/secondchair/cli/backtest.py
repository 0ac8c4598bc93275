"""The commands that run tickets through a team."""

from typing import Annotated

import typer

from secondchair.cli.shared_options import DEFAULT_CONFIG, AsJson, ConfigPath
lazy from secondchair.backtest.options import BacktestKeywords
lazy from secondchair.backtest.unchecked_arguments import of_tried
lazy from secondchair.cli.display import show_practice, show_readiness, show_robustness
lazy from secondchair.cli.progress import watching
lazy from secondchair.cli.shared_options import TeamName
lazy from secondchair.cli.terminal import out, plain, say
lazy from secondchair.project import Project
lazy from secondchair.records import TurnKind


def backtest(
    team: TeamName = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Replay at most this many, in the planned order.")] = None,
    practice: Annotated[bool, typer.Option("--practice", help="Only practice tickets. It spends no attempt.")] = False,
    misses: Annotated[bool, typer.Option("--misses", help="With --practice: only those last missed.")] = False,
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

    project = Project.load(config)
    options = BacktestKeywords(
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
    if practice or misses:
        with watching(project.config) as progress:
            result = project.practice(team, misses=misses, progress=progress, **options)
        show_practice(result, project.config, as_json=as_json)
        return
    with watching(project.config) as progress:
        readiness = project.backtest(team, progress=progress, **options)
    show_readiness(readiness, project, as_json=as_json)


def probe(team: TeamName = None, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Score the team against planted instructions, distractions and absurd values."""

    project = Project.load(config)
    with watching(project.config) as progress:
        robustness = project.probe(team, progress=progress)
    show_robustness(robustness, as_json=as_json)


def try_tickets(
    number: Annotated[int, typer.Option("-n", min=1, max=1000, help="How many tickets.")] = 5,
    ticket: Annotated[str | None, typer.Option(metavar="ID", help="Only this one.")] = None,
    team: TeamName = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Run a few tickets and show their transcripts. They are never evidence."""

    project = Project.load(config)
    with watching(project.config) as progress:
        progress.working("Trying the team")
        tried = project.try_tickets(team, n=number, ticket=ticket)
    for one in tried:
        proposal = one.replay.proposal
        out.rule(plain(f"Ticket {one.ticket.id}"), align="left")
        say(one.ticket.render())
        for turn in one.replay.transcript:
            say(f"\n{turn.speaker}{'' if turn.kind is TurnKind.MESSAGE else f', {turn.kind}'}:", "bold")
            say(turn.text)
        said = proposal.decision or f"{'error' if proposal.failed else 'UNKNOWN'} ({proposal.reason})"
        say(f"\nTeam: {said}. Person: {one.human_decision}.", "bold")
        for difference in one.differences:
            say(f"The {difference}.", "bold")
        if one.change:
            say(one.change, "bold")
        say("" if proposal.decision else f"{proposal.rationale}\n")
    if lines := of_tried(tried, project.config):
        say(f"{lines}\n")
    say(f"Nothing was stored. Run {project.config.command('backtest', team=team)} for evidence.")
