"""Lists the commands, and turns failures into a message and an exit code."""

import gc
import sys

import typer

from secondchair.cli import backtest, results, rollout, setup, tickets
from secondchair.errors import SecondchairError
lazy from secondchair.cli.terminal import warn

app = typer.Typer(
    help="Find out which decisions an agent team may make on its own.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which hold tickets and keys
    rich_markup_mode=None,
)
app.command("demo")(setup.demo)
app.command("init")(setup.init)
app.command("import")(tickets.import_tickets)
app.command("try")(backtest.try_tickets)
app.command("backtest")(backtest.backtest)
app.command("probe")(backtest.probe)
app.command("readiness")(results.readiness)
app.command("sample")(tickets.sample)
app.command("gate")(results.gate)
app.command("export")(results.export)
app.command("compare")(results.compare)
app.command("report")(results.report)
app.command("dashboard")(results.dashboard)
app.command("approve")(rollout.approve)
app.command("revoke")(rollout.revoke)
app.command("api")(rollout.api)
app.command("unfinished")(rollout.unfinished)
app.command("audit")(rollout.audit)
app.command("serve")(rollout.serve)
app.command("metrics")(rollout.metrics)
app.command("forget")(tickets.forget)
app.command("version")(results.version)


def main() -> None:
    gc.set_threshold(50_000, 20, 20)  # or the collector keeps rescanning the libraries as they load
    try:
        app(prog_name="secondchair")
    except (SecondchairError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(getattr(error, "exit_code", 1))
    finally:
        gc.freeze()  # and again, for half a second, on the way out
