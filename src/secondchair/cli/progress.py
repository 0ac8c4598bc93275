"""A backtest's progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar

from secondchair.backtest.progress import Progress
from secondchair.cli.terminal import err, say, warn
from secondchair.formatting import count
from secondchair.intake.import_report import ImportReport
lazy from secondchair.config import Config

LISTED_ROWS = 5
LOG_SECONDS = 10
"""Where there is no terminal to draw a bar on, a line is printed this often."""


class TerminalProgress(Progress):
    def __init__(self, config: Config, progress: ProgressBar) -> None:
        self._config, self._progress = config, progress
        self._task = progress.add_task("", total=None)
        self._logged = time.monotonic()

    def working(self, what: str) -> None:
        self._progress.remove_task(self._task)
        self._task, self._logged = self._progress.add_task(what, total=None), time.monotonic()

    def note(self, text: str) -> None:
        warn(text)

    def imported(self, report: ImportReport) -> None:
        if report.imported or report.updated:
            show_import(report, self._config, warn)
        else:  # not the same rejected rows at every command
            warn(report.summary)

    def result(self, text: str) -> None:
        say(text)

    def replayed(self, done: int, planned: int) -> None:
        line = f"Replayed {done:,} of {count(planned, 'ticket')}"
        self._progress.update(self._task, description=line, completed=done, total=planned)
        if done == planned or (not err.is_terminal and time.monotonic() > self._logged + LOG_SECONDS):
            self._logged = time.monotonic()
            warn(f"{line}.")


@contextmanager
def watching(config: Config) -> Iterator[Progress]:
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}"),
        BarColumn(),
        TimeRemainingColumn(compact=True),
    )
    progress = ProgressBar(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False)
    try:
        with progress:
            yield TerminalProgress(config, progress)
    except KeyboardInterrupt:
        warn("Stopped. Finished tickets are kept: run the same command to resume.")
        raise typer.Exit(130) from None


def show_import(report: ImportReport, config: Config, write: Callable[[str], None]) -> None:
    write(report.summary)
    kinds = {"rejected": report.rejected, "not listed": report.unlisted, "repeated with differences": report.conflicts}
    for kind, notes in kinds.items():
        for note in notes[:LISTED_ROWS]:
            write(f"  {note}")
        if len(notes) > LISTED_ROWS:
            listing = config.command("import", "--json")
            write(f"  ... and {len(notes) - LISTED_ROWS:,} more {kind}; {listing} lists them all.")
