"""A person withdraws slices."""

from contextlib import suppress

from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.gate.permit import Grant
from secondchair.gate.permits import Permits
from secondchair.gate.stores import store_of
from secondchair.rollout.choice import Choice
lazy from secondchair.intake.permit_import import follow_permit_log
lazy from secondchair.rollout.notifications import deliver
lazy from secondchair.warehouse.connection import Warehouse


def revoke(config: Config, by: str, reason: str, choice: Choice) -> list[Grant]:
    """It waits on nothing. If the warehouse is busy or broken, the next import or audit tells the webhook."""
    gone = Permits(store_of(config.paths)).withdraw(
        by, lambda permit: [(g, reason) for g in choice.among(permit.slices)]
    )
    if gone and config.paths.has_writable_warehouse:
        with suppress(SecondchairError):
            follow_permit_log(config, warehouse := Warehouse(config.paths.warehouse, wait_seconds=0))
            deliver(warehouse, config.rollout.webhook_env)
    return gone
