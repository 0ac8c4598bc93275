"""Readiness as a Prefect artifact. It holds no ticket text."""

lazy from prefect.artifacts import create_markdown_artifact

from secondchair.formatting import percent, slug
from secondchair.markdown import markdown
from secondchair.readiness.result import Readiness


def publish_readiness(readiness: Readiness) -> None:
    create_markdown_artifact(
        _as_markdown(readiness), key=f"readiness-{slug(readiness.team)}", description=readiness.headline
    )


def _as_markdown(readiness: Readiness) -> str:
    rows = [
        markdown(
            t"| {s.name} | {s.verdict} | {s.answered:,} | {percent(s.consistency)} | {percent(s.shown_bound)} | "
            t"{percent(s.unknown_rate)} |"
        )
        for s in readiness.slices
    ]
    return "\n".join(
        [
            f"# {readiness.verdict}: {readiness.headline}",
            markdown(t"\nTeam {readiness.team}, version {readiness.version}. {readiness.figures}\n"),
            "| Slice | Verdict | Answered | Consistency | At least | UNKNOWN in its segment |",
            "|---|---|--:|--:|--:|--:|",
            *rows,
        ]
    )
