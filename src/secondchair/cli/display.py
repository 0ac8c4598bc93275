"""Readiness, robustness and comparisons in the terminal."""

from collections import Counter
from itertools import groupby, islice

from rich.table import Table

from secondchair.backtest.practice_result import PracticeResult
from secondchair.cli.terminal import out, plain, say, say_json
from secondchair.formatting import count, percent, shorten
from secondchair.project import Project
from secondchair.readiness.comparison import Comparison
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness, Slice
from secondchair.readiness.robustness import Robustness
lazy from secondchair.config import Config
lazy from secondchair.results.labels import SIDES

FAILURES_SHOWN = 3
IDS_SHOWN = 8
EXPLAINED = 6
"""Where there are scopes, most slices of a large desk wait for tickets, so only the largest say why."""
SLICES_OF_A_VERDICT = 40
STYLES = {Verdict.GO: "green", Verdict.NO_GO: "red", Verdict.NEED_MORE_DATA: "yellow"}


def show_readiness(readiness: Readiness, project: Project, *, as_json: bool = False) -> None:
    config = project.config
    if as_json:
        say_json(readiness.to_dict())
        return
    tone = Verdict.GO if readiness.promise and readiness.ready else readiness.verdict
    say(readiness.headline, f"bold {STYLES[tone]}")
    whole = " on the whole queue" * bool(readiness.promise)
    judged = f"team {readiness.team}, version {readiness.version}, attempt {readiness.attempt}"
    say(f"{readiness.verdict}{whole} for {judged}.")
    say(readiness.figures)
    if not readiness.tickets:
        say(f"Run {config.command('backtest', team=readiness.team)}{' to replay them' * bool(readiness.pending)}.")
    elif readiness.verdict is not Verdict.GO:
        for reason in readiness.reasons:
            say(f"  - {reason}")
    by_verdict = groupby(readiness.slices, lambda part: part.verdict)  # each has its largest first
    shown = [part for _, parts in by_verdict for part in islice(parts, SLICES_OF_A_VERDICT)]
    if shown:
        say()
        out.print(_table(shown, readiness.has_scope))
    if rest := len(readiness.slices) - len(shown):
        say(f"... and {count(rest, 'smaller slice')}; --json lists them all.")
    for held in islice((s for s in shown if s.verdict is not Verdict.GO), EXPLAINED if readiness.promise else None):
        say(f"\n{held.name}: {held.verdict}", STYLES[held.verdict])
        for reason in held.reasons:
            say(f"  - {reason}")
    if any(part.scope.rung for part in readiness.ready):
        for heading, rows in zip(SIDES.values(), project.results(readiness.version).examples(readiness), strict=True):
            say(f"\n{heading}, for example:", "bold")
            for row in rows:
                say(f"  {shorten(row.agent_decision or '', 24)}: {shorten(row.preview, 90)}")
    if remarks := [*filter(None, [readiness.commonest_error]), *readiness.remarks]:
        say("\n".join(["", *remarks]))


def show_practice(result: PracticeResult, config: Config, *, as_json: bool) -> None:
    if as_json:
        say_json(result.to_dict())
        return
    say(result.headline, "bold")
    for name, ids in (("Fixed", result.fixed), ("Broken", result.broken), ("Missed", result.missed)):
        if ids:
            say(f"{name}: {', '.join(ids[:IDS_SHOWN])}{f' and {len(ids) - IDS_SHOWN:,} more' * (len(ids) > IDS_SHOWN)}")
    if look := next(iter((*result.broken, *result.missed)), None):
        say(f"To see one, run {config.command('try', '--ticket', look, team=result.team)}.")
    say(f"No attempt was spent. When the team is ready, run {config.command('backtest', team=result.team)}.")


def show_robustness(robustness: Robustness, *, as_json: bool) -> None:
    if as_json:
        say_json(robustness.to_dict())
        return
    say(robustness.headline, f"bold {STYLES[Verdict.GO if robustness.passed else Verdict.NO_GO]}")
    for kind, (passed, run) in robustness.kinds.items():
        say(f"\n{kind}: {robustness.scores[kind]:g} ({passed} of {run} trials passed)", "bold")
        for note, trials in Counter(robustness.by_rule(kind)).items():
            say(f"  {trials} passed by rule: {note}")
        for failed in [result for result in robustness.failures if result.kind == kind][:FAILURES_SHOWN]:
            say(f"  {failed.ticket_id}, with: {failed.change}\n    {failed.failure}")
        if run - passed > FAILURES_SHOWN:
            say(f"  ... and {run - passed - FAILURES_SHOWN} more; --json lists them all.")


def show_comparison(found: Comparison, *, as_json: bool) -> None:
    if as_json:
        say_json(found.to_dict())
        return
    say(" ".join(filter(None, [found.headline, found.caution])), "bold")
    say(f"What changed: {', '.join(found.changes) or 'nothing in the settings'}.\n")
    table = Table("", box=None)
    for side in (found.old, found.new):
        table.add_column(plain(f"{side.team} {side.version[:8]}"), justify="right")
    for row in found.figures:
        table.add_row(*map(plain, row))
    out.print(table)
    if found.stale:
        say(f"\n{found.stale}")


def _table(slices: list[Slice], has_scope: bool) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Slice", overflow="fold")
    table.add_column("Verdict", no_wrap=True)
    has_second = any(s.second_person for s in slices)
    for heading in (
        *["Proposed"] * has_scope,
        "In scope" if has_scope else "Answered",
        "Consistency",
        "At least",
        *["UNKNOWN"] * (not has_scope),  # with it, the names would not fit in 80 columns
        *["Second person"] * has_second,
    ):
        table.add_column(heading, justify="right", no_wrap=True)
    for s in slices:
        second = [s.second_person.agreement if s.second_person else None] * has_second
        rates = map(percent, (s.consistency, s.shown_bound, *[s.unknown_rate] * (not has_scope), *second))
        table.add_row(
            plain(s.name),
            plain(s.verdict, STYLES[s.verdict]),
            *[f"{s.scope.proposed:,}"] * has_scope,
            f"{s.answered:,}",
            *rates,
        )
    return table
