"""What a backtest tells whoever is watching it."""

from secondchair.intake.report import ImportReport


class Listener:
    """Hears everything and does nothing. The terminal's progress display extends it."""

    def working(self, what: str) -> None:
        """A step of unknown length has begun."""

    def note(self, text: str) -> None:
        """Something that the user should read."""

    def imported(self, report: ImportReport) -> None:
        """The import is done."""

    def replayed(self, done: int, planned: int) -> None:
        """So many tickets have come back."""
