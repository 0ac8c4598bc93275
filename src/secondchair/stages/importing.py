"""The import stage: loads new and changed tickets, all or nothing."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from secondchair.intake.files import Exports, checksum, find_files, shown_name
from secondchair.intake.report import ImportReport
from secondchair.stages.joining import join_routes
from secondchair.stages.workspace import Workspace
from secondchair.text import digest
from secondchair.warehouse import imports


def import_tickets(workspace: Workspace, frame: Any = None) -> ImportReport:
    files, fingerprint = _exports(workspace)
    if frame is not None:
        files, fingerprint = replace(files, frame=frame), "with a DataFrame"
    if frame is not None or (report := _unchanged(workspace, fingerprint)) is None:
        from secondchair.stages.loading import load  # pandas is slow to import, and often none is needed

        report = load(workspace, files, fingerprint)
    join_routes(workspace)
    return report


def _exports(workspace: Workspace) -> tuple[Exports, str]:
    folder, tools = workspace.folder, workspace.history_tools

    def named(patterns: Iterable[str], key: str) -> dict[str, Path]:
        return {shown_name(path, folder): path for path in find_files(folder, patterns, key)}

    tickets = named(workspace.config.tickets.files, "tickets.files")
    histories = {name: named([tool.file], f"tools.{name}.file") for name, tool in tools.items()}
    contents = [(name, checksum(path)) for files in (tickets, *histories.values()) for name, path in files.items()]
    settings = [workspace.mapping(), {name: tool.model_dump(exclude_defaults=True) for name, tool in tools.items()}]
    return Exports(tickets, histories, dict(contents)), digest([settings, contents])


def _unchanged(workspace: Workspace, fingerprint: str) -> ImportReport | None:
    if workspace.config.tickets.sql:
        return None
    with workspace.transaction() as db:
        last = imports.latest(db)
    return ImportReport.from_dict(last.report).again() if last and last.fingerprint == fingerprint else None
