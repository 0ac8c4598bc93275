"""The settings that say which outcomes count and which agree. They make no new version, and need no replay."""

from datetime import datetime

from pydantic import Field

from secondchair.config.parts import PartSettings
from secondchair.config.section import Section
from secondchair.records import Source


class Counting(Section):
    parts: dict[str, PartSettings] = Field(default_factory=dict)
    same_as: dict[str, dict[str, Source]] = Field(default_factory=dict)
    """By action and argument."""
    since: datetime | None = None
    """In UTC."""
    decimal: str | None = None

    @property
    def compares_more(self) -> bool:
        """Than the decision's name."""
        return bool(self.parts or self.same_as)

    @property
    def columns(self) -> dict[str, str]:
        """The columns that it reads, each with a key that names it."""
        sources = {f"tools.{tool}.same_as.{n}": s for tool, own in self.same_as.items() for n, s in own.items()}
        found = {source.field: key for key, source in sources.items() if source.lookup is None}
        return found | {part.column: f"parts.{name}.column" for name, part in self.parts.items()}
