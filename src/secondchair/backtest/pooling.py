"""Which decisions may be proved together."""

from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.policy import Policy
from secondchair.config.tools import ActionTool
from secondchair.readiness.arguments import Given, arguments_of
from secondchair.warehouse import whole_decisions
from secondchair.warehouse.connection import Connection

SAMPLE = 200


def pooled_decisions(
    db: Connection, config: Config, version: str, policy: Policy, decisions: Decisions
) -> frozenset[str]:
    """One that carries a number, or is in a critical pair, does too much harm to lean on the others' record."""
    if policy.prove == "each":
        return frozenset()
    alone = {name for pair in policy.critical for name in (pair.team, pair.person)}
    keys = [part.answer for part in config.parts.values() if part.answer]
    tools = [name for name, tool in config.tools.items() if isinstance(tool, ActionTool)]
    sampled = (
        whole_decisions.sample(db, version, SAMPLE, agreeing=False, with_answer=bool(keys)) if keys or tools else {}
    )
    for (_, decision), wholes in sampled.items():
        given = [
            *(one for tool in tools for one in arguments_of(tool, wholes)),
            *(Given.of(None, key, wholes) for key in keys),
        ]
        if any(one.is_quantity for one in given):
            alone.add(decision)
    return decisions.automatable - alone
