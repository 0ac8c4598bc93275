"""[practice]: the oldest tickets, set aside to learn from and iterate on."""

from pydantic import Field

from secondchair.config.section import Section


class PracticeSettings(Section):
    share: float = Field(default=0.5, gt=0, lt=1)
