"""Shows a task's progress in Prefect: as run logs, and as a progress artifact."""

import time
from contextlib import suppress
from typing import cast
from uuid import UUID

lazy from prefect import get_run_logger
lazy from prefect.artifacts import create_progress_artifact, update_progress_artifact

from secondchair.backtest.progress import Progress
from secondchair.formatting import count
from secondchair.intake.import_report import ImportReport

UPDATE_SECONDS = 5


class RunLog(Progress):
    """It passes everything on to the caller's own Progress too."""

    def __init__(self, caller: Progress) -> None:
        self._caller, self._logger = caller, get_run_logger()
        self._artifact: UUID | None = None
        self._due = 0.0

    def working(self, what: str) -> None:
        self._caller.working(what)

    def note(self, text: str) -> None:
        self._caller.note(text)
        self._logger.info(text)

    def result(self, text: str) -> None:
        self._caller.result(text)
        self._logger.info(text)

    def imported(self, report: ImportReport) -> None:
        self._caller.imported(report)
        self._logger.info(report.summary)

    def replayed(self, done: int, planned: int) -> None:
        self._caller.replayed(done, planned)
        if done < planned and time.monotonic() < self._due:
            return
        self._due = time.monotonic() + UPDATE_SECONDS
        about = f"Replayed {done:,} of {count(planned, 'ticket')}."
        if done == planned:
            self._logger.info(about)
        with suppress(Exception):  # a progress bar is not worth stopping a run for
            if self._artifact:
                update_progress_artifact(self._artifact, 100 * done / planned, about)
            else:
                self._artifact = cast(UUID, create_progress_artifact(100 * done / planned, description=about))
