"""Removes a ticket's text from everywhere that Secondchair keeps it."""

from secondchair.errors import SecondchairError
from secondchair.rollout import journal
from secondchair.stages.joining import join_routes
from secondchair.stages.listener import Listener
from secondchair.stages.replaying import only_backtest
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import forgetting


def forget(workspace: Workspace, ticket_id: str) -> bool:
    """Returns whether it was a precedent, which makes that team a new version."""
    with only_backtest(workspace, Listener()):  # or a replay in flight would store its text again
        join_routes(workspace)
        with workspace.transaction() as db:
            if not forgetting.is_known(db, ticket_id):
                raise SecondchairError(f'There is no ticket "{ticket_id}". Give its id as an export shows it.')
            was_precedent = forgetting.forget(db, ticket_id)
        for file in workspace.route_log.glob("*.jsonl"):
            journal.blank(file, lambda entry: entry.get("ticket_id") == ticket_id)
        workspace.warehouse.rewrite()
    return was_precedent
