"""Removes a ticket's text from everywhere that Secondchair keeps it."""

from filelock import FileLock

from secondchair.config.schema import Config
from secondchair.errors import SecondchairError
from secondchair.gate.stores import all_stores
from secondchair.intake.route_import import import_routes
from secondchair.warehouse import erasure
from secondchair.warehouse.connection import Warehouse


def forget(config: Config, warehouse: Warehouse, ticket_ids: set[str]) -> bool:
    """Returns whether any was a precedent, which makes that team a new version."""
    with FileLock(config.paths.backtest_lock):  # or a replay in flight would store its text again
        import_routes(config, warehouse)
        with warehouse.transaction() as db:
            if strange := [f'"{name}"' for name in sorted(ticket_ids) if not erasure.is_known(db, name)]:
                raise SecondchairError(
                    f"Nothing was removed: there is no ticket {', '.join(strange)}. Give ids as an export shows them."
                )
        for store in all_stores(config.paths):
            store.erase(ticket_ids)
        with warehouse.erasing() as db:
            precedents = [name for name in ticket_ids if erasure.forget(db, name)]
            erasure.forget_row_notes(db)
    return bool(precedents)
