"""Joins production's route log to the tickets that people have since decided."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from secondchair.rollout import journal
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import exposure, routes
from secondchair.warehouse.routes import Routed

CHUNK = 5000
ROUTED = TypeAdapter(Routed)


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
            is_route = entry and (entry.get("format"), entry.get("event")) == (1, "routed")
            yield end, ROUTED.validate_python(entry) if is_route else None
        except ValidationError:
            yield end, None
