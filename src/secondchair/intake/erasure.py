"""Removes a ticket's text from everywhere that Secondchair keeps it."""

from filelock import FileLock

from secondchair.config.paths import Paths
from secondchair.errors import SecondchairError
from secondchair.gate.route_log import RouteLog
from secondchair.intake.route_import import import_routes
from secondchair.warehouse import erasure
from secondchair.warehouse.connection import Warehouse


def forget(paths: Paths, warehouse: Warehouse, ticket_ids: set[str]) -> bool:
    """Returns whether any was a precedent, which makes that team a new version."""
    log = RouteLog(paths.route_log)
    with FileLock(paths.backtest_lock):  # or a replay in flight would store its text again
        import_routes(log, warehouse)
        with warehouse.transaction() as db:
            if strange := [f'"{name}"' for name in sorted(ticket_ids) if not erasure.is_known(db, name)]:
                raise SecondchairError(
                    f"Nothing was removed: there is no ticket {', '.join(strange)}. Give ids as an export shows them."
                )
            precedents = [name for name in ticket_ids if erasure.forget(db, name)]
        log.erase(ticket_ids)
        warehouse.rewrite()
    return bool(precedents)
