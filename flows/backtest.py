"""The backtest flow: import, check, replay, score, publish."""

from urllib.parse import urlsplit

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import flow_run

from secondchair.flows.runtime import has_own_server
from secondchair.flows.stage import Caller
from secondchair.readiness.markdown import as_markdown
from secondchair.readiness.result import Readiness
from secondchair.stages.checking import Checked, check
from secondchair.stages.replaying import only_backtest, replay
from secondchair.stages.request import Request
from secondchair.stages.scoring import readiness_of
from secondchair.text import slug


@flow(name="secondchair-backtest", flow_run_name="backtest-{team}", persist_result=False)
def backtest(config: str, team: str, request: Request | None = None) -> str:
    """Replays what is pending for a team, and publishes its readiness. Returns the verdict."""
    caller, asked = Caller.of_this_run(config), request or Request()
    workspace, listener = caller.workspace, caller.listener
    with only_backtest(workspace, listener):
        checked = import_and_check(caller, team)
        caller.stage("replay", "Building the team", lambda: replay(workspace, checked, asked, listener, _page()))
    readiness = caller.result = caller.stage("score", "Scoring", lambda: readiness_of(workspace, team))
    caller.stage("publish", "Publishing", lambda: _publish(readiness))
    return readiness.verdict.value


def import_and_check(caller: Caller, team: str) -> Checked:
    caller.import_once()
    return caller.stage("check", "Checking the team", lambda: check(caller.workspace, team, caller.listener.note))


def _page() -> str | None:
    """A temporary server has no pages."""
    parts = urlsplit(flow_run.ui_url or "")
    return (
        parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if has_own_server() and parts.netloc else None
    )


def _publish(readiness: Readiness) -> None:
    key = f"readiness-{slug(readiness.team)}"
    create_markdown_artifact(as_markdown(readiness), key=key, description=readiness.headline)
