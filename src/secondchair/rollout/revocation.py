"""A person withdraws slices."""

from contextlib import suppress

from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.gate.permit import Grant
from secondchair.gate.store import PermitStore
from secondchair.rollout.choice import Choice
from secondchair.rollout.notifications import deliver, tell_revoked
from secondchair.warehouse import live_periods
from secondchair.warehouse.connection import Warehouse


def revoke(config: Config, by: str, reason: str, choice: Choice) -> list[Grant]:
    """It stops production before it touches the warehouse, which may be busy or broken."""
    store = PermitStore(config.paths.permit)
    with store.locked() as standing:
        if standing is None or not standing.slices:
            return []
        withdrawn = choice.among(standing.slices)
        store.withdraw(standing, by, [(grant, reason) for grant in withdrawn])
    with suppress(SecondchairError):  # unrecorded, the slice only seems to have been live for longer than it was
        warehouse = Warehouse(config.paths.warehouse)
        with warehouse.transaction() as db:
            live_periods.end(db, withdrawn)
            tell_revoked(db, standing, by, [(grant, "") for grant in withdrawn])
        deliver(warehouse, config.rollout.webhook_env)
    return withdrawn
