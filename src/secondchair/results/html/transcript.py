"""What a team did on one ticket, as HTML."""

from collections.abc import Iterator

from markupsafe import Markup

from secondchair.agents.runtime.answer import json_objects
from secondchair.cells import cell_text
from secondchair.formatting import count, percent
from secondchair.records import FinishReason, ModelCall, Outcome, ToolStatus, Turn, TurnKind
from secondchair.results.html.elements import Tone, badge, bullets, disclosure, number, quiet, table, verbatim
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import OUTCOMES, REASONS
from secondchair.values import leaves
from secondchair.warehouse.ticket_detail import TeamRun

TURNS: dict[TurnKind, tuple[str, Tone]] = {
    TurnKind.MESSAGE: ("said", "plain"),
    TurnKind.THOUGHT: ("thought", "plain"),
    TurnKind.TOOL: ("looked something up", "plain"),
    TurnKind.ACTION: ("asked for an action, which was only recorded here", "open"),
    TurnKind.HANDOFF: ("handed over", "plain"),
    TurnKind.BLOCKED: ("was stopped", "bad"),
    TurnKind.ROLE_DRIFT: ("strayed from its role", "open"),
}
FAILED_TOOL: tuple[str, Tone] = ("called a tool, which failed", "bad")
TONES: dict[Outcome, Tone] = {Outcome.AGREE: "good", Outcome.DISAGREE: "bad", Outcome.ERROR: "open"}
ENDINGS: dict[str | None, str] = {None: "No answer", FinishReason.LENGTH: "Cut off", FinishReason.REFUSED: "Refused"}


def conclusion(run: TeamRun) -> Markup:
    said = run.decision or REASONS.get(run.reason or "", "No decision")
    sure = f", {percent(run.confidence, 0)} sure" if run.decision and run.confidence is not None else ""
    outcome = badge(OUTCOMES[run.outcome], TONES.get(run.outcome, "plain")) if run.outcome else ""
    differences = bullets(f"Its {difference}." for difference in run.differences) if run.differences else ""
    return html(t"<p><b>{said}</b>{sure} {outcome}</p>{differences}{verbatim(run.rationale)}")


def transcript(run: TeamRun) -> Markup:
    return joined([conclusion(run), _calls(run), *map(_turn, run.transcript)])


def _turn(turn: Turn) -> Markup:
    has_failed = turn.kind in (TurnKind.TOOL, TurnKind.ACTION) and f") → {ToolStatus.FAILED}" in turn.text
    did, tone = FAILED_TOOL if has_failed else TURNS[turn.kind]
    body = joined(_readable(turn.text)) if turn.kind is TurnKind.MESSAGE else verbatim(turn.text)
    return html(t'<div class="turn {tone}"><small><b>{turn.speaker}</b> {did}</small>{body}</div>')


def _readable(text: str) -> Iterator[Markup]:
    """A JSON object that stands on lines of its own becomes a list of its keys and values."""
    done = 0
    for found in json_objects(text):
        if found.on_own_lines:
            yield from _prose(text[done : found.start])
            pairs = (
                html(t"<dt>{path}</dt><dd>{verbatim(cell_text(value))}</dd>") for path, value in leaves(found.answer)
            )
            yield html(t'<dl class="answer">{joined(pairs)}</dl>')
            done = found.end
    yield from _prose(text[done:]) if done else [verbatim(text)]


def _prose(text: str) -> list[Markup]:
    """What stands beside an object, without the fence around that."""
    bare = text.strip().removeprefix("```").removesuffix("```json").removesuffix("```").strip()
    return [verbatim(bare)] if bare else []


def _calls(run: TeamRun) -> Markup:
    if not run.calls:
        return quiet(f"{run.seconds:,.2f} s")
    failures = sum(len(call.failures) for call in run.calls)
    summary = (
        f"{run.seconds:,.2f} s, {count(len(run.calls), 'model call')}"
        + f", {count(failures, 'failed try', 'failed tries')}" * bool(failures)
    )
    return disclosure(summary, table(["Agent", "Tokens", "Seconds", "Result"], map(_call, run.calls), "pairs"))


def _call(call: ModelCall) -> list[str]:
    ending = ENDINGS.get(call.finish_reason or (None if call.reply is None else ""), "Answered")
    how = ", from the cache" if call.cached else f", after {call.tries} tries" if call.tries > 1 else ""
    return [
        html(t"{call.speaker}<small>{call.model or ''}</small>"),
        f"{call.prompt_tokens + call.completion_tokens:,}",
        number(call.seconds, ",.2f"),
        joined([ending + how, *(html(t"<small>Failed: {why}</small>") for why in call.failures)]),
    ]
