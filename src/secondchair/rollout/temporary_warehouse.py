"""Lets a production host work out a team's version without the project's warehouse."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from secondchair.config import Config
from secondchair.config.paths import WAREHOUSE_FILE
from secondchair.gate.permits import Permits
from secondchair.gate.stores import store_of
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Warehouse


@contextmanager
def own_or_temporary_warehouse(config: Config) -> Iterator[Warehouse]:
    """The project's own, or else a temporary one that knows only what the permit knows."""
    if config.paths.has_writable_warehouse:
        yield Warehouse(config.paths.warehouse)
        return
    with tempfile.TemporaryDirectory(prefix="secondchair-") as folder:
        temporary = Warehouse(Path(folder, WAREHOUSE_FILE))
        if permit := Permits(store_of(config.paths)).read():
            with temporary.transaction() as db:
                imports.pin_decisions(db, config.tickets.decision, list(permit.identity.decisions))
                versions.assume(db, permit)
        yield temporary
