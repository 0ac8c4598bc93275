"""Follows the permit's log, so that the warehouse knows what was live and what the audit revoked.

The log is the record. So nothing is lost if a command is killed halfway, or if the warehouse is deleted and made anew.
"""

from datetime import datetime

from secondchair.config import Config
from secondchair.gate.permits import AUDITOR, PermitEvent, grant_of
from secondchair.gate.stores import all_stores
from secondchair.hashing import digest
from secondchair.warehouse import live_periods, notices
from secondchair.warehouse.connection import Warehouse


def follow_permit_log(config: Config, warehouse: Warehouse) -> None:
    entries = [entry for store in all_stores(config.paths) for entry in store.permit_log()]
    if not entries:
        return
    with warehouse.transaction() as db:
        seen, has_old_entries = live_periods.followed(db)
        for entry in entries:
            if (name := entry.get("id") or digest(entry)) in seen or (has_old_entries and "id" not in entry):
                continue
            grant = grant_of(entry)
            at, is_older = datetime.fromisoformat(entry["at"]), live_periods.predates_warehouse(db, grant)
            if entry["event"] == PermitEvent.APPROVED:
                live_periods.begin(db, entry["version"], grant, by_id=config.tickets.id is not None)
            else:
                live_periods.set_end(db, grant, grant.expires_at if entry["event"] == PermitEvent.RENEWED else at)
            if entry["event"] == PermitEvent.REVOKED:
                why = entry["reason"] if entry["by"] == AUDITOR else ""  # a person's own words may quote a ticket
                if why:
                    live_periods.latch(db, entry["version"], grant, why, on_all_stored=is_older and not seen)
                text = f"{grant.name} of {entry['team']} was revoked by {entry['by']}, and goes to people again. {why}"
                if not (is_older and not seen):
                    notices.add_if_changed(db, f"revocation of {grant.key}", name, text.strip())
            live_periods.mark_followed(db, name)
