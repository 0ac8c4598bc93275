"""The adapter for teams that are written in the config: `kind = "round_robin"` or `"selector"`."""

from dataclasses import replace

from secondchair.agents.adapters.interface import Action, Adapter, Services, Usage
from secondchair.agents.models.budget import Budget
from secondchair.agents.models.prices import price_of
from secondchair.agents.runtime.team import Team
from secondchair.agents.tools.functions import declared_functions, shadow_functions
from secondchair.config import Config
from secondchair.config.teams import ChatTeam
from secondchair.encoding import decode
from secondchair.errors import ConfigError
from secondchair.hashing import digest
from secondchair.versions.keys import Key
from secondchair.versions.manifest import Manifest, stated
from secondchair.versions.prompts import system_message
from secondchair.versions.spec import TeamSpec
lazy from secondchair.agents.adapters.autogen.group_chat import GroupChat
lazy from secondchair.agents.adapters.autogen.hooks import install_hooks
lazy from secondchair.agents.adapters.autogen.tools import as_actions

CHARACTERS_A_TOKEN = 4
REPLY_TOKENS = 150


class ChatAdapter(Adapter[ChatTeam]):
    modules = (f"{__package__}.hooks", f"{__package__}.group_chat")
    likely_modules = (f"{__package__}.internals.openai_transport",)
    calls_models = True

    def complete_spec(self, spec: TeamSpec, config: Config) -> TeamSpec:
        team = self.settings
        return replace(
            spec,
            models={name: config.models[name] for name in team.model_names},
            tools={name: config.tools[name] for name in team.tool_names},
            policies={file: _read_policy(spec, file) for agent in team.members for file in agent.policies},
            max_tokens=team.max_tokens,
            min_evidence=team.min_evidence,
            avoid=team.avoid,
        )

    def manifest(self, spec: TeamSpec) -> Manifest:
        manifest: Manifest = {Key.AGENTS.of(): [agent.name for agent in self.settings.members]}
        for name, model in spec.models.items():
            manifest |= {Key.MODEL_SETTING.of(name, key): value for key, value in stated(model, "api_key_env", "price")}
        manifest |= {Key.POLICY.of(file): digest(text) for file, text in spec.policies.items()}
        for agent in self.settings.members:
            manifest |= {Key.AGENT_SETTING.of(key, agent.name): value for key, value in stated(agent, "name")}
            manifest[Key.PROMPT.of(agent.name)] = system_message(agent, self.settings, spec)
        return manifest

    def guess_usage(self, spec: TeamSpec, ticket_characters: float) -> Usage:
        team, calls, tokens, costs = self.settings, 0, 0.0, []
        for turn, agent in enumerate(team.agents):
            sent = (len(system_message(agent, team, spec)) + ticket_characters) / CHARACTERS_A_TOKEN
            sent += turn * REPLY_TOKENS
            times = 1 + bool(agent.tools) + (team.kind == "selector")
            model = spec.models[agent.model or team.model]
            calls, tokens = calls + times, tokens + times * (sent + REPLY_TOKENS)
            if price := price_of(model.model, [model]):
                costs.append(times * price.of(sent, REPLY_TOKENS))
        return Usage(calls, tokens, sum(costs) if len(costs) == len(team.agents) else None)

    def budget_problem(self, spec: TeamSpec, budget: Budget) -> str | None:
        for name, model in spec.models.items():
            if not budget.in_tokens and price_of(model.model, [model]) is None:
                return (
                    f'No price is known for "{model.model}", so a budget in dollars cannot be kept. Use '
                    "--budget-tokens "
                    f"N, or give models.{name} a price = {{ input = 1.0, output = 4.0 }} in dollars a million tokens."
                )
        return None

    def live_problem(self, spec: TeamSpec) -> str | None:
        for name, tool in spec.history_tools.items():
            if not tool.function:
                return f"tools.{name} must look up today's data for a live ticket. Give it a function."
        return None

    async def build(self, spec: TeamSpec, services: Services) -> Team:
        install_hooks(services.interceptor, services.gateway)
        shadow_functions(services.interceptor, services.files.own_modules)
        return GroupChat(spec, self.settings)

    async def actions(self, spec: TeamSpec) -> dict[str, Action]:
        return as_actions(declared_functions(spec.actions))


def _read_policy(spec: TeamSpec, file: str) -> str:
    try:
        return decode((spec.folder / file).read_bytes()).strip()
    except OSError, UnicodeDecodeError:
        raise ConfigError(
            f'teams.{spec.name}: the policy "{file}" is not a text file in {spec.folder}. Correct its path.'
        ) from None
