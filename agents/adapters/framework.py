"""What Secondchair asks of an agent framework, for a team of the user's own code. Each has one subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from secondchair.agents.adapters.interface import Action
from secondchair.agents.models.gateway import Gateway
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.tools.interceptor import Interceptor

UNNAMED = "agent"
"""The speaker, for an agent that has no name."""


class AgentInfo(NamedTuple):
    name: str
    prompt: str = ""


@dataclass(frozen=True)
class ToolInfo:
    name: str
    function: Callable[..., Any] | None = None
    """The plain function behind it, unless that needs something from a running agent."""
    action: Action | None = None
    """How to really run it, where calling `function` is not the way."""


class Framework(ABC):
    """`agent`, `tool`, `settings`, `refusal` and `remembers` are asked of every object that a team holds."""

    @abstractmethod
    def install(self, interceptor: Interceptor, gateway: Gateway) -> None:
        """Sends every tool call to the interceptor, and switches trace export off. It is called once, in a worker."""

    @abstractmethod
    def can_run(self, built: object) -> bool: ...

    @abstractmethod
    async def run(self, built: Any, task: Any, run: TicketRun, turns: int) -> Any:
        """Returns the framework's own result. `task` is the ticket's text, or the dict that `input` asks for."""

    @abstractmethod
    def output(self, result: Any, run: TicketRun) -> Any:
        """The answer in a result of this framework. Anything else is returned as it is."""

    @abstractmethod
    def agent(self, item: object) -> AgentInfo | None: ...

    @abstractmethod
    def tool(self, item: object) -> ToolInfo | None:
        """None for one that needs no declaration, such as a handoff."""

    def settings(self, item: object) -> object:
        """Of a model, for the version. They must be the same on every machine, and hold no key."""
        return None

    def refusal(self, item: object) -> str | None:
        """Why a team that holds it cannot be replayed safely. The gateway refuses providers' own tools anyway."""
        return None

    def remembers(self, item: object) -> bool:
        """Whether it keeps something of one run for the next."""
        return False

    def versioned(self, built: object, held: Sequence[object]) -> Sequence[object]:
        """The objects whose prompts and settings are part of the version."""
        return held if self.can_run(built) else ()

    def speaker(self) -> str | None:
        """The agent at work, unless `install` keeps SPEAKER up to date."""
        return None
