"""A user's own team. It is built afresh for every ticket, since what it remembers cannot be known."""

from collections.abc import Callable
from functools import partial

from secondchair.agents.adapters.autogen.components import Components
from secondchair.agents.adapters.autogen.conversation import converse
from secondchair.agents.adapters.autogen.hooks import needs_declaring, refusal
from secondchair.agents.adapters.autogen.internals.chat_agents import current_speaker
from secondchair.agents.adapters.autogen.internals.speedups import share_trusted_certificates
from secondchair.agents.adapters.autogen.user_teams import as_conversation
from secondchair.agents.adapters.python.factory import Factory
from secondchair.agents.adapters.python.function import TicketFunction, read_result
from secondchair.agents.runtime.answer import read_own_answer
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.rendering import describe_error
from secondchair.agents.runtime.team import Team
from secondchair.agents.sandbox.clock import Inspection
from secondchair.agents.tools.interceptor import declaration
from secondchair.config.teams import PythonTeam
from secondchair.errors import ConfigError, suggest
from secondchair.records import Proposal
from secondchair.versions.spec import TeamSpec


class CodeTeam(Team):
    def __init__(self, spec: TeamSpec, settings: PythonTeam, factory: Factory) -> None:
        self._spec, self._settings, self._factory = spec, settings, factory
        self._read = partial(read_own_answer, decisions=spec.decisions)

    async def inspect(self, own_modules: Callable[[], list[str]], clock: Inspection) -> None:
        """Builds it twice, with no ticket, and refuses what cannot be replayed safely."""
        factory = self._factory
        try:
            first, first_reads = await factory.build_components(), clock.reads
            again = await factory.build_components()
            keeps_the_date = first_reads > clock.reads - first_reads  # it read the clock once, as it was imported
            if keeps_the_date or first.shares_state_with(again):
                factory.reimported = own_modules() or [self._settings.factory.partition(":")[0]]
                again = await factory.build_components()
        except ConfigError:
            raise
        except (Exception, SystemExit) as error:
            raise ConfigError(t"{factory.key} failed: {describe_error(error):private}") from None
        if first.shares_state_with(again):
            raise ConfigError(f"{factory.key} returns the same agents each time. Create them inside the factory.")
        self._check(first)
        share_trusted_certificates()
        self.tool_names = {tool.name for tool in first.tools}
        self.facts = {name: fact for name, fact in first.facts().items() if again.facts().get(name) == fact}

    async def decide(self, run: TicketRun) -> Proposal:
        built = await self._factory.build()
        if not isinstance(built, TicketFunction):
            return (await converse(built, run, self._settings.turns)).proposal(self._read, self._settings.decider)
        result = await built.call(run.ticket)
        if conversation := as_conversation(result, run):
            return conversation.proposal(self._read, self._settings.decider)
        return read_result(result, run, self._spec.decisions)

    def speaker(self) -> str:
        return current_speaker()

    def _check(self, components: Components) -> None:
        if refusals := list(filter(None, map(refusal, components.agents))):
            raise ConfigError("\n".join(refusals))
        names = {tool.name for tool in components.tools if needs_declaring(tool)}
        if undeclared := sorted(names - self._spec.tools.keys()):
            raise ConfigError(f"teams.{self._spec.name} has undeclared tools. {declaration(undeclared)}")
        agents = [agent.name for agent in components.agents]
        for name in filter(None, (self._settings.decider, *self._settings.avoid)) if agents else ():
            if name not in agents:
                raise ConfigError(f'teams.{self._spec.name} has no agent "{name}". {suggest(name, agents)}')
