"""Imports production's route log, and joins it to the tickets that people have since decided."""

from itertools import batched

from secondchair.gate.route_log import RouteLog, read_routes
from secondchair.warehouse import live_periods, routes
from secondchair.warehouse.connection import Warehouse

CHUNK = 5000


def import_routes(log: RouteLog, warehouse: Warehouse) -> None:
    """Reads each file on from where the last import stopped.

    A damaged line is passed over. Its ticket is then replayed, or left out if it was within a live share.
    """
    with warehouse.transaction() as db:
        offsets = routes.offsets(db)
    for file in (files := log.files()):
        for chunk in batched(read_routes(file, offsets.get(file.name, 0)), CHUNK, strict=False):
            with warehouse.transaction() as db:
                routes.store(db, file.name, chunk[-1][0], [routed for _, routed in chunk if routed])
    if files or offsets:
        with warehouse.transaction() as db:
            live_periods.mark_unblind(db)
            routes.adopt(db)
