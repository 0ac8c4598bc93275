"""What a backtest tells whoever is watching it."""

import sys
from typing import TYPE_CHECKING

from secondchair.intake.report import ImportReport
from secondchair.text import count

if TYPE_CHECKING:
    from secondchair.stages.auditing import Audit


class Listener:
    """Hears everything and does nothing. The terminal's progress display extends it."""

    def working(self, what: str) -> None:
        """A step of unknown length has begun."""

    def note(self, text: str) -> None:
        """Something that the user should read."""

    def imported(self, report: ImportReport) -> None:
        """The import is done."""

    def audited(self, audit: Audit) -> None:
        """The audit is done."""

    def replayed(self, done: int, planned: int) -> None:
        """So many tickets have come back."""


class Logger(Listener):
    """For a scheduled run, whose output is a service's log. It leaves out whatever could quote a ticket."""

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def imported(self, report: ImportReport) -> None:
        self.note(report.summary)

    def audited(self, audit: Audit) -> None:
        self.note(audit.summary)

    def replayed(self, done: int, planned: int) -> None:
        if done == planned:
            self.note(f"Replayed {count(done, 'ticket')}.")
