"""Imports production's route log, and joins it to the tickets that people have since decided."""

from secondchair.config import Config
from secondchair.gate.route_log import read_entry
from secondchair.gate.stores import all_stores
from secondchair.warehouse import live_periods, routes
from secondchair.warehouse.connection import Warehouse


def import_routes(config: Config, warehouse: Warehouse) -> None:
    """Reads on from where the last import stopped.

    A damaged entry is passed over. Its ticket is then replayed, or left out if it was within a live share.
    """
    with warehouse.transaction() as db:
        positions = routes.offsets(db)
    has_routes = bool(positions)
    for store in all_stores(config.paths):
        for page in store.read_log(positions):
            has_routes = True
            with warehouse.transaction() as db:
                routes.store(db, page.source, page.position, list(filter(None, map(read_entry, page.entries))))
    if has_routes:
        with warehouse.transaction() as db:
            routes.place_tickets(db)
            live_periods.mark_unblind(db)
            routes.adopt(db)
