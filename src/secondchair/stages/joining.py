"""Joins production's route log to the tickets that people have since decided."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from secondchair.records import Replay
from secondchair.rollout import journal
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import exposure, routes
from secondchair.warehouse.routes import Routed

CHUNK = 5000


class _Logged(BaseModel):
    format: Literal[1]
    event: Literal["routed"]
    at: AwareDatetime
    ticket_id: str
    version: str
    segment: str
    execute: bool
    code: str
    replay: Replay


def join_routes(workspace: Workspace) -> None:
    """Reads each file on from where the last import stopped."""
    with workspace.transaction() as db:
        offsets = routes.offsets(db)
    files = sorted(workspace.route_log.glob("*.jsonl"))
    for file in files:
        entries = _entries(file, offsets.get(file.name, 0))
        while chunk := list(islice(entries, CHUNK)):
            with workspace.transaction() as db:
                routes.store(db, file.name, chunk[-1][0], [routed for _, routed in chunk if routed])
    if files or offsets:
        with workspace.transaction() as db:
            exposure.mark_unblind(db)
            routes.adopt(db)


def _entries(file: Path, start: int) -> Iterator[tuple[int, Routed | None]]:
    """A damaged line is passed over. Its ticket is then replayed, or left out if it was within a live share."""
    for end, entry in journal.read(file, start):
        try:
            logged = _Logged.model_validate(entry)
        except ValidationError:
            yield end, None
        else:
            yield end, Routed(**{name: getattr(logged, name) for name in Routed._fields})
