"""What a backtest is expected to cost, before it starts."""

from collections.abc import Sequence

from secondchair.agents.worker import Budget
from secondchair.blueprint import Blueprint
from secondchair.blueprint.briefing import system_message
from secondchair.config.teams import ChatTeam, HttpTeam, PythonTeam
from secondchair.errors import ConfigError
from secondchair.prices import price_of
from secondchair.records import Ticket
from secondchair.text import count, dollars
from secondchair.warehouse.health import Behaviour

CHARACTERS_A_TOKEN = 4
REPLY_TOKENS = 150


def refuse_if_unkeepable(blueprint: Blueprint, budget: Budget) -> None:
    if isinstance(blueprint.team, HttpTeam):
        raise ConfigError("What a service spends cannot be seen, so a budget cannot be kept. Use --limit N.")
    for name, model in (
        blueprint.models.items() if isinstance(blueprint.team, ChatTeam) and not budget.in_tokens else ()
    ):
        if price_of(model.model, [model]) is None:
            raise ConfigError(
                f'No price is known for "{model.model}", so a budget in dollars cannot be kept. Use --budget-tokens N, '
                f"or give models.{name} a price = {{ input = 1.0, output = 4.0 }} in dollars a million tokens."
            )


def forecast(blueprint: Blueprint, sample: Sequence[Ticket], planned: int, so_far: Behaviour) -> str | None:
    """From this version's own tickets if it has run some, or else from the length of its prompts."""
    team = blueprint.team
    if so_far.model_calls:
        calls, tokens, cost = so_far.each("model_calls") or 0, so_far.each("tokens") or 0, so_far.each("cost")
    elif isinstance(team, ChatTeam) and sample:
        calls, tokens, cost = _guess(blueprint, team, sum(len(ticket.render()) for ticket in sample) / len(sample))
    elif isinstance(team, PythonTeam) and not so_far.tickets:
        return "What this team costs is not known until it has run. Use --limit or --budget for a first look."
    else:
        return None
    money = "no price is known" if cost is None else f"about {dollars(cost * planned)}"
    return (
        f"Expect about {count(round(calls * planned), 'model call')} and {tokens * planned:,.0f} tokens for "
        f"{count(planned, 'ticket')}, less any that are cached: {money}."
    )


def _guess(blueprint: Blueprint, team: ChatTeam, ticket_length: float) -> tuple[float, float, float | None]:
    calls, tokens, costs = 0, 0.0, []
    for turn, agent in enumerate(team.agents):
        brief = system_message(agent, team, blueprint.decisions, blueprint.policies)
        sent = (len(brief) + ticket_length) / CHARACTERS_A_TOKEN + turn * REPLY_TOKENS
        times = 1 + bool(agent.tools) + (team.kind == "selector")
        model = blueprint.models[agent.model or team.model]
        price = price_of(model.model, [model])
        calls, tokens = calls + times, tokens + times * (sent + REPLY_TOKENS)
        costs += [times * price.of(sent, REPLY_TOKENS)] if price else []
    return calls, tokens, sum(costs) if len(costs) == len(team.agents) else None
