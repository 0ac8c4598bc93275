"""A backtest's progress, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeRemainingColumn

from secondchair.cli.terminal import err, say, warn
from secondchair.intake.report import ImportReport
from secondchair.stages.listener import Listener
from secondchair.text import count

if TYPE_CHECKING:
    from secondchair.stages.auditing import Audit

LISTED_ROWS = 5
LOG_SECONDS = 10
"""Where there is no terminal to draw a bar on, a line is printed this often."""


class TerminalListener(Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("", total=None)
        self._logged = time.monotonic()

    def working(self, what: str) -> None:
        self._progress.remove_task(self._task)
        self._task, self._logged = self._progress.add_task(what, total=None), time.monotonic()

    def note(self, text: str) -> None:
        warn(text)

    def imported(self, report: ImportReport) -> None:
        if report.imported or report.updated:
            show_import(report, warn)
        else:  # not the same rejected rows at every command
            warn(report.summary)

    def audited(self, audit: Audit) -> None:
        say(audit.summary)

    def replayed(self, done: int, planned: int) -> None:
        line = f"Replayed {done:,} of {count(planned, 'ticket')}"
        self._progress.update(self._task, description=line, completed=done, total=planned)
        if done == planned or (not err.is_terminal and time.monotonic() > self._logged + LOG_SECONDS):
            self._logged = time.monotonic()
            warn(f"{line}.")


@contextmanager
def watching() -> Iterator[Listener]:
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}"),
        BarColumn(),
        TimeRemainingColumn(compact=True),
    )
    progress = Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False)
    try:
        with progress:
            yield TerminalListener(progress)
    except KeyboardInterrupt:
        warn("Stopped. Finished tickets are kept: run the same command to resume.")
        raise typer.Exit(130) from None


def show_import(report: ImportReport, write: Callable[[str], None]) -> None:
    write(report.summary)
    for notes, kind in ((report.rejected, "rejected"), (report.conflicts, "repeated with differences")):
        for note in notes[:LISTED_ROWS]:
            write(f"  {note}")
        if len(notes) > LISTED_ROWS:
            write(f"  ... and {len(notes) - LISTED_ROWS:,} more {kind}; `secondchair import --json` lists them all.")
