"""The range of each visible field that holds a quantity. Production hands a ticket outside it to a person."""

from secondchair.config.tickets import TicketSettings
from secondchair.gate.limits import Span
from secondchair.names import fold, names_an_id
from secondchair.readiness.arguments import is_serial
from secondchair.warehouse import field_ranges
from secondchair.warehouse.connection import Connection

SERIAL_ROOM = 10
"""A running number keeps rising, so its span is widened by this factor."""


def field_spans(db: Connection, settings: TicketSettings) -> dict[str, Span]:
    spans = {}
    for field in settings.fields:
        if not names_an_id(field) and (found := field_ranges.numbers(db, field, settings.decimal or ".")):
            is_running = is_serial(*found) and fold(field) != fold(settings.amount or "")
            spans[field] = (0.0, found[1] * SERIAL_ROOM) if is_running else found[:2]
    return spans
