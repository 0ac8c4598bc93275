"""Routes whose actions did not finish. A person checks what was done, and settles each."""

from secondchair.config import Config
from secondchair.errors import ConfigError
from secondchair.gate.claims import Claim, State
from secondchair.gate.stores import store_of


def unfinished(config: Config) -> list[Claim]:
    """Oldest first, with any that are under way at this moment."""
    return sorted(store_of(config.paths).unfinished(), key=lambda claim: (claim.at, claim.ticket_id))


def settle(config: Config, ticket_id: str, by: str) -> None:
    """It leaves the list, and stays claimed."""
    store = store_of(config.paths)
    if not by.strip():
        raise ConfigError("Settling a route needs the name of the person who checked it.")
    if (claim := store.find(ticket_id.strip())) is None or not claim.is_unfinished:
        raise ConfigError(
            f'The ticket "{ticket_id}" has no unfinished route. {config.command("unfinished")} lists them.'
        )
    store.update(claim.then(State.SETTLED, detail=f"Settled by {by.strip()}."))
