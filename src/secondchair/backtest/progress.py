"""What a backtest tells whoever is watching it."""

from secondchair.intake.import_report import ImportReport


class Progress:
    """Ignores everything. The terminal's display and Prefect's run log extend it."""

    def working(self, what: str) -> None:
        """A step of unknown length has begun."""

    def note(self, text: str) -> None:
        """Something that the user should read. It never quotes a ticket."""

    def result(self, text: str) -> None:
        """What the user came for, where it must be told even if a later step fails."""

    def imported(self, report: ImportReport) -> None:
        """The import is done."""

    def replayed(self, done: int, planned: int) -> None:
        """So many tickets have come back."""
