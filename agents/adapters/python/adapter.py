"""The adapter for `kind = "python"`."""

from dataclasses import replace
from functools import partial

from secondchair.agents.adapters.autogen.adapter import ChatAdapter
from secondchair.agents.adapters.interface import Action, Adapter, Services
from secondchair.agents.runtime.team import Team
from secondchair.agents.sandbox.clock import inspecting
from secondchair.agents.tools.functions import declared_functions, shadow_functions
from secondchair.config import Config
from secondchair.config.teams import PythonTeam
from secondchair.versions.keys import Key
from secondchair.versions.manifest import Manifest
from secondchair.versions.spec import TeamSpec
lazy from secondchair.agents.adapters.autogen.hooks import install_hooks
lazy from secondchair.agents.adapters.autogen.tools import as_actions
lazy from secondchair.agents.adapters.python.code_team import CodeTeam
lazy from secondchair.agents.adapters.python.factory import Factory


class PythonAdapter(Adapter[PythonTeam]):
    """Even a plain function may use AutoGen inside, so AutoGen is always put in shadow."""

    modules = (f"{__package__}.code_team",)
    likely_modules = ChatAdapter.likely_modules
    calls_models = True
    runs_own_code = True

    def complete_spec(self, spec: TeamSpec, config: Config) -> TeamSpec:
        """What the user's code will reach for cannot be known, so it gets every declared model and tool."""
        team = self.settings
        return replace(
            spec,
            models=config.models,
            tools=config.tools,
            factory=team.factory,
            max_tokens=team.max_tokens,
            min_evidence=team.min_evidence,
            avoid=team.avoid,
            writable=team.writable,
            unversioned=team.unversioned,
        )

    def manifest(self, spec: TeamSpec) -> Manifest:
        return {Key.ENDPOINTS.of(): sorted({model.url for model in spec.models.values()})} if spec.models else {}

    async def build(self, spec: TeamSpec, services: Services) -> Team:
        install_hooks(services.interceptor, services.gateway)
        shadow = partial(shadow_functions, services.interceptor, services.files.own_modules)
        with inspecting() as clock:
            team = CodeTeam(spec, self.settings, Factory(spec, self.settings.factory, before_import=shadow))
            await team.inspect(services.files.own_modules, clock)
        return team

    async def actions(self, spec: TeamSpec) -> dict[str, Action]:
        components = await Factory(spec, self.settings.factory).build_components()
        own = {tool.name: tool for tool in components.tools if tool.name in spec.actions}
        return as_actions(declared_functions(spec.actions) | own)
