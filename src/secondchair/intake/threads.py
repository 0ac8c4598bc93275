"""A ticket's conversation, cut where the team would have stepped in. Imports and production both use it."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from secondchair.cells import cell_text
from secondchair.config.tickets import ThreadSettings, TicketSettings
from secondchair.field_shapes import single_value
from secondchair.html_text import plain_text
from secondchair.intake.dates import is_day_first, parse_date
from secondchair.names import fold

ABSENT = object()
RECORD = (dict, Mapping)
"""The test for a dict is far quicker than that for any mapping."""
_folded = lru_cache(maxsize=4096)(fold)
type Written = tuple[str, str, str]
"""A message's time, role and text, as exported."""


class Message(NamedTuple):
    at: datetime | None
    is_customers: bool
    role: str
    text: str


def find(record: Any, path: str) -> Any:
    """The value at a dotted path, or ABSENT."""
    if not isinstance(record, RECORD):
        return None if record is None else ABSENT
    if path in record:
        return record[path]
    first, _, rest = path.partition(".")
    if first in record:
        return find(record[first], rest)
    keys = {_folded(str(key)): key for key in record}
    if (whole := _folded(path)) in keys:
        return record[keys[whole]]
    return find(record[keys[_folded(first)]], rest) if rest and _folded(first) in keys else ABSENT


def messages_in(cell: Any, thread: ThreadSettings) -> list[Written]:
    """Of a list, or of one of Jira's comment cells. Raises ValueError if a message has no such keys."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(ValueError):
            cell = json.loads(cell)
    items = cell if isinstance(cell, list | tuple) else [cell] if cell else []
    return [_written(item, thread) for item in items if item]


def _written(message: Any, thread: ThreadSettings) -> Written:
    if not isinstance(message, RECORD):
        parts = cell_text(message).split(";", 2)
        return (parts[0], parts[1], parts[2]) if len(parts) == 3 else ("", "", cell_text(message))
    if (text := find(message, thread.text)) is ABSENT:
        raise ValueError(f'has a message with no "{thread.text}". Name its text in tickets.thread.text.')
    if not isinstance(text, str) and isinstance(text, Mapping) and (text := single_value(text)) is None:
        raise ValueError(f'has a message whose "{thread.text}" is a structure. Name a field inside it.')
    at, role = thread.at and find(message, thread.at), thread.role and find(message, thread.role)
    if at is ABSENT:
        raise ValueError(f'has a message with no "{thread.at}". Name its time in tickets.thread.at.')
    return cell_text(at), "" if role is ABSENT else cell_text(role), cell_text(text)


class ThreadCutter:
    def __init__(self, settings: TicketSettings, thread: ThreadSettings, times: Iterable[str]) -> None:
        """`times` are all that it will be asked to read. Raises Ambiguous if they do not show the order of a date."""
        day_first = settings.date_order == "day_first" if settings.date_order else is_day_first(times)
        self._until, self._customers = thread.until, set(map(fold, thread.customer))
        self._names_roles = not thread.requester
        self.parse: Callable[[str], datetime | None] = partial(
            parse_date, day_first=day_first, zone=ZoneInfo(settings.time_zone)
        )

    def read(self, written: Iterable[Written], requester: str) -> list[Message]:
        """In order of time. Raises ValueError for a time that is none."""
        customers = self._customers | ({fold(requester)} - {""})
        try:
            messages = [
                Message(self.parse(at.strip()), _folded(role) in customers, role, text) for at, role, text in written
            ]
        except ValueError as error:
            raise ValueError(f"has a message whose time {error}") from None
        return sorted(messages, key=lambda m: m.at or datetime.min) if all(m.at for m in messages) else messages

    def seen(self, messages: list[Message], text: str, decided_at: datetime | None, *, is_open: bool = False) -> str:
        """What a team may read, less any message that `text` holds already."""
        staff = [index for index, message in enumerate(messages) if not message.is_customers]
        if self._until == "first_reply":
            end = min(staff, default=len(messages))
        elif is_open or not (decided_at and all(message.at for message in messages)):
            end = len(messages) if is_open else max(staff, default=len(messages))
        else:  # the staff's message nearest to the decision is the one that announces it
            end = min(staff, key=lambda i: abs((messages[i].at or decided_at) - decided_at), default=len(messages))
        kept = (m for m in messages[:end] if not (decided_at and m.at and m.at >= decided_at))
        bodies = ((m, plain_text(m.text.replace("\xa0", " ").replace("\0", "").strip())) for m in kept)
        return "\n\n".join(
            f"{self._heading(m)}: {body}" for m, body in bodies if body and f"\n{body}\n" not in f"\n{text}\n"
        )

    def _heading(self, message: Message) -> str:
        who = "Customer" if message.is_customers else "Staff"
        role = f" ({message.role})" if self._names_roles and _folded(message.role) not in ("", "true", "false") else ""
        return f"{who}{role}, {message.at:%Y-%m-%d %H:%M} UTC" if message.at else f"{who}{role}"
