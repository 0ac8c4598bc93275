"""Removes a ticket's text from everywhere that Secondchair keeps it."""

from secondchair.errors import SecondchairError
from secondchair.rollout import journal
from secondchair.stages.joining import join_routes
from secondchair.stages.listener import Listener
from secondchair.stages.replaying import only_backtest
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import forgetting


def forget(workspace: Workspace, ticket_ids: set[str]) -> bool:
    """Returns whether any was a precedent, which makes that team a new version."""
    with only_backtest(workspace, Listener()):  # or a replay in flight would store its text again
        join_routes(workspace)
        with workspace.transaction() as db:
            if strange := [f'"{name}"' for name in sorted(ticket_ids) if not forgetting.is_known(db, name)]:
                raise SecondchairError(
                    f"Nothing was removed: there is no ticket {', '.join(strange)}. Give ids as an export shows them."
                )
            precedents = [name for name in ticket_ids if forgetting.forget(db, name)]
        for file in workspace.route_log.glob("*.jsonl"):
            journal.blank(file, lambda entry: entry.get("ticket_id") in ticket_ids)
        workspace.warehouse.rewrite()
    return bool(precedents)
