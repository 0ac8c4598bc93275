"""The decisions that a project knows, and the spellings that stand for them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from secondchair.config.tickets import DecisionSettings
from secondchair.errors import ConfigError, suggest
from secondchair.names import decision_key, fold
from secondchair.records import UNKNOWN


class Decisions:
    def __init__(self, settings: Mapping[str, DecisionSettings]) -> None:
        self.settings = dict(sorted(settings.items()))
        self._names = {fold(s): name for name, d in self.settings.items() for s in (name, *d.aliases)}

    def __iter__(self) -> Iterator[str]:
        return iter(self.settings)

    def __len__(self) -> int:
        return len(self.settings)

    def find(self, spelling: str) -> str | None:
        """The decision that a spelling stands for."""
        return self._names.get(fold(spelling))

    def of_person(self, spelling: str) -> str | None:
        """The decision that a person meant, allowing for a stray full stop or the like."""
        alike = self._alike.get(decision_key(spelling), set())
        return self.find(spelling) or (min(alike) if len(alike) == 1 else None)

    @cached_property
    def _alike(self) -> defaultdict[str, set[str]]:
        found = defaultdict(set)
        for spelling, name in self._names.items():
            found[decision_key(spelling)].add(name)
        return found

    @property
    def look_alikes(self) -> list[list[str]]:
        """Groups of decisions whose spellings differ only in punctuation."""
        return [sorted(names) for names in self._alike.values() if len(names) > 1]

    def require(self, spelling: str, place: str) -> str:
        if (name := self.find(spelling)) is None:
            raise ConfigError(f'{place}: "{spelling}" is not a known decision. {suggest(spelling, self)}')
        return name

    @property
    def proposable(self) -> list[str]:
        """People may file a ticket under "Unknown"; from a team that word is no decision."""
        return [name for name in self if fold(name) != fold(UNKNOWN)]

    @property
    def automatable(self) -> frozenset[str]:
        return frozenset(name for name in self.proposable if self.settings[name].automate)
