"""[schedule]: when `secondchair serve` runs."""

from typing import Self

from pydantic import Field, model_validator

from secondchair.config.section import Name, Names, Section, TimeZone


class ScheduleSettings(Section):
    cron: Name | None = None
    every_seconds: int | None = Field(default=None, gt=0)
    time_zone: TimeZone = "UTC"
    teams: Names = ()
    """Unset: the default team. The permit's team is always included."""
    prefect_port: int | None = Field(default=None, gt=0, lt=65536)
    metrics_port: int | None = Field(default=None, gt=0, lt=65536)

    @model_validator(mode="after")
    def _says_when(self) -> Self:
        if (self.cron is None) == (self.every_seconds is None):
            raise ValueError('say when to run with one of cron, such as cron = "0 2 * * *", and every_seconds.')
        return self
