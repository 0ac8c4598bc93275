"""What production has done, up to this moment. It imports nothing."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from secondchair.config import Config
from secondchair.config.paths import Paths
from secondchair.gate.permit import Grant, now
from secondchair.gate.route_log import Ended, Routed, read_entry
from secondchair.gate.store import DailyUse
from secondchair.gate.stores import all_stores, store_of
from secondchair.warehouse import routes
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.traffic import EXECUTED, UNFINISHED, ListedRoute, RouteCount, RouteSelection, Traffic


class Routes(NamedTuple):
    counts: list[RouteCount]
    rows: list[ListedRoute]
    """One page of them, if the selection names one."""

    @property
    def total(self) -> int:
        return sum(row.tickets for row in self.counts)

    @property
    def executed(self) -> RouteCount:
        return next((row for row in self.counts if row.result == EXECUTED), RouteCount(EXECUTED, 0, None))

    @property
    def to_people(self) -> list[RouteCount]:
        return [row for row in self.counts if row.result not in (EXECUTED, UNFINISHED)]


@dataclass(frozen=True)
class LiveTraffic:
    config: Config
    warehouse: Warehouse

    def routes(self, selection: RouteSelection) -> Routes:
        with self.warehouse.reading() as db:
            imported = frozendict(routes.offsets(db))
        unimported = _log_after(self.config.paths, imported).read()
        with self.warehouse.reading() as db:
            traffic = Traffic(db, unimported, selection)
            return Routes(traffic.counts(), traffic.page() if selection.page else [])

    def used_today(self, grant: Grant) -> DailyUse:
        return store_of(self.config.paths).used(grant.spend_key, now().date())


class _UnimportedLog:
    """Each read adds only what is new. It keeps no transcript."""

    def __init__(self, paths: Paths, imported: Mapping[str, int]) -> None:
        self._paths, self._positions, self._lock = paths, dict(imported), threading.Lock()
        self._entries: dict[Routed | Ended, None] = {}

    def read(self) -> list[Routed | Ended]:
        with self._lock:
            for store in all_stores(self._paths):
                for page in store.read_log(dict(self._positions)):
                    brief = (read_entry(entry | {"replay": None}) for entry in page.entries)
                    self._entries.update(dict.fromkeys(filter(None, brief)))
                    self._positions[page.source] = page.position
            return list(self._entries)


_log_after = lru_cache(maxsize=1)(_UnimportedLog)
