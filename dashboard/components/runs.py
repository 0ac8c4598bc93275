"""The latest backtests, as they run."""

import streamlit as st

from secondchair.dashboard.components.layout import errors_shown, show
from secondchair.project import Project
from secondchair.results.html.elements import quiet, table
from secondchair.results.html.markup import html
from secondchair.warehouse.runs import Run

REFRESH_SECONDS = 3


@st.fragment(run_every=REFRESH_SECONDS)
def runs(project: Project) -> None:
    with errors_shown():
        if not (latest := project.overview.runs()):
            show(quiet("No backtest has run yet."))
            return
        if (run := latest[0]).running:
            st.progress(min(1, run.done / max(run.planned, 1)), f"Running: {run.done:,} of {run.planned:,} tickets")
        show(table(["Started (UTC)", "Team", "Tickets", "State"], map(_row, latest)))


def _row(run: Run) -> list[str]:
    state = "Running" if run.running else "Finished" if run.finished_at else "Stopped early"
    prefect = html(t' <a href="{run.url}" target="_blank">Open in Prefect</a>') if run.url else ""
    return [
        f"{run.started_at:%-d %b %H:%M}",
        f"{run.team} ({run.version[:8]})",
        f"{run.done:,} of {run.planned:,}",
        html(t"{state}{prefect}"),
    ]
