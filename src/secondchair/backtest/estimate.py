"""What a backtest is expected to cost, before it starts."""

from collections.abc import Sequence

from secondchair.agents.adapters.interface import Usage
from secondchair.agents.adapters.registry import adapter_for
from secondchair.formatting import count, dollars
from secondchair.records import Ticket
from secondchair.versions.spec import TeamSpec
from secondchair.warehouse.health import Behaviour


def estimate(spec: TeamSpec, sample: Sequence[Ticket], planned: int, so_far: Behaviour) -> str | None:
    """From this version's own tickets if it has run some, or else from its adapter's guess."""
    adapter = adapter_for(spec.settings)
    if so_far.model_calls:
        usage: Usage | None = Usage(so_far.each("model_calls") or 0, so_far.each("tokens") or 0, so_far.each("cost"))
    else:
        usage = adapter.guess_usage(spec, sum(len(ticket.render()) for ticket in sample) / max(len(sample), 1))
    if usage is None:
        is_unknown = adapter.calls_models and not so_far.tickets
        first_look = "What this team costs is not known until it has run. Use --limit or --budget for a first look."
        return first_look if is_unknown else None
    money = "no price is known" if usage.cost is None else f"about {dollars(usage.cost * planned)}"
    return (
        f"Expect about {count(round(usage.calls * planned), 'model call')} and {usage.tokens * planned:,.0f} tokens "
        f"for {count(planned, 'ticket')}, less any that are cached: {money}."
    )
