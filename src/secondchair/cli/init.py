"""`init`: shows what was guessed about an export, lets the user correct it, and writes the config."""

from pathlib import Path

import typer

from secondchair.cli.terminal import plain, say
from secondchair.errors import ConfigError, suggest
from secondchair.formatting import count
from secondchair.intake.column_guess import ColumnGuesses
from secondchair.intake.config_template import NO_DATES, has_dates, pooling_advice, practice_advice, render_config
from secondchair.intake.sources.files import shown_name
from secondchair.intake.sources.formats import read_table
from secondchair.intake.sources.table import Table
from secondchair.names import fold
lazy from secondchair.config import load_config

KEYS = ("id", "text", "decision", "opened_at", "decided_at", "segment", "amount")


def write_config(file: Path, config: Path, given: dict[str, list[str]], *, ask: bool, force: bool) -> None:
    if config.exists() and not force:
        raise ConfigError(f"{config} already exists. Edit it, or pass --force to replace it.")
    table = read_table(file, str(file), {})
    settled = {key: _columns(table, key, names) for key, names in given.items()}
    say(f"{file} has {count(len(table.cells), 'row')} and the columns {', '.join(table.cells.columns)}.")
    profile = ColumnGuesses(table, settled)
    _show(profile)
    if ask and not typer.confirm("Is that right?", default=True):
        profile = ColumnGuesses(table, settled | {key: _ask(table, key, profile) for key in KEYS})
    for key in ("text", "decision"):
        if key not in profile.guesses or not profile.guesses[key].columns:
            raise ConfigError(f"{file}: no column looks like the {key}. Name it with --{key} COLUMN.")
    name = shown_name(file.resolve(), config.resolve().parent)
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(render_config(name, profile, {"sheet": table.sheet} if table.sheet else {}), "utf-8")
    if profile.paid:
        say(f'"{profile.paid}" looks like the sum paid. The config proposes it as a part, and the team never sees it.')
    for advice in filter(None, (practice_advice(profile), pooling_advice(profile))):
        say(advice)
    if not has_dates(profile):
        say(f"{NO_DATES}: min_days is set to 0.")
    say(f"Wrote {config}. Check it, then run {load_config(config).command('backtest')}.")


def _show(profile: ColumnGuesses) -> None:
    for key in KEYS:
        guess = profile.guesses.get(key)
        say(
            f"  {key:<11} {', '.join(guess.columns)}  ({guess.why})" if guess and guess.columns else f"  {key:<11} none"
        )


def _ask(table: Table, key: str, profile: ColumnGuesses) -> tuple[str, ...]:
    guessed = " + ".join(profile.guesses[key].columns) if key in profile.guesses else ""
    while True:
        hint = "join several with ' + '" if key == "text" else "- for none"
        answer = typer.prompt(f"{key} ({hint})", default=plain(guessed).plain or "-")
        try:
            return _columns(table, key, [] if answer == "-" else answer.split(" + "))
        except ConfigError as error:
            say(str(error))


def _columns(table: Table, key: str, names: list[str]) -> tuple[str, ...]:
    known = {fold(column): column for column in table.cells.columns}
    for name in names:
        if fold(name) not in known:
            raise ConfigError(f'{table.file} has no column "{name}" for the {key}. {suggest(name, known.values())}')
    return tuple(known[fold(name)] for name in names)
