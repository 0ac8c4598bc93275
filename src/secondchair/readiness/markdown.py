"""Readiness as Markdown, for Prefect's artifact. It holds no ticket text."""

from secondchair.readiness.result import Readiness
from secondchair.text import literal, percent


def as_markdown(readiness: Readiness) -> str:
    rows = [
        f"| {literal(s.name)} | {s.verdict} | {s.answered:,} | {percent(s.consistency)} "
        f"| {percent(s.lower_bound)} | {percent(s.unknown_rate)} |"
        for s in readiness.slices
    ]
    return "\n".join(
        [
            f"# {readiness.verdict}: {readiness.headline}",
            f"\nTeam {literal(readiness.team)}, version {readiness.version}. {readiness.figures}\n",
            "| Slice | Verdict | Answered | Consistency | At least | UNKNOWN in its segment |",
            "|---|---|--:|--:|--:|--:|",
            *rows,
        ]
    )
