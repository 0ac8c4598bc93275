"""Verdicts as HTML: the table of slices, and the checklist behind each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from secondchair.formatting import percent
from secondchair.readiness.criteria import Criterion
from secondchair.readiness.result import Judged, Readiness, Slice
from secondchair.results.html.elements import Link, Row, badge, disclosure, table
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import STATUSES, Status, in_brief, status_of


def status_badge(status: Status) -> Markup:
    return badge(f"{status.mark} {status.word}", status.tone)


@dataclass(frozen=True)
class Verdicts:
    readiness: Readiness
    link: Link
    may_quote: bool = True
    """Whether an example that may quote a ticket is shown."""
    on_paper: bool = False
    """What is otherwise behind a click is then open, and holds only what is not met."""

    def checklist(self, judged: Judged) -> Markup:
        return self._checks(judged.criteria, ())

    def slices(self, slices: Sequence[Slice]) -> Markup:
        has_second = any(part.second_person for part in self.readiness.slices)
        headings = ["Slice", "Verdict", "Answered", "Differ", "Agrees", "Against the bar"]
        headings += [*["People agree"] * has_second, *["Why"] * (not self.on_paper)]
        return table(headings, (self._row(part, has_second) for part in slices))

    def _row(self, part: Slice, has_second: bool) -> Row:
        whole = partial(self.link, segment=part.segment, decision=part.decision)
        link, second = partial(whole, score=part.scope.cutoff or None), part.second_person
        of_all = html(t"<small>of {whole(part.scope.proposed)}</small>") if part.scope.rung else ""
        together = " together" * (part.scope.pool > 1)
        is_bounded = part.shown_bound is not None
        bound = html(t"<small>at least {percent(part.lower_bound)}{together}</small>") if is_bounded else ""
        why = in_brief(part.blockers[0]) if part.blockers else "Every check is met"
        criteria = part.blockers if self.on_paper else part.criteria
        more = (
            self._checks(criteria, part.findings)
            if part.automate
            else self._checks((), [*part.reasons, *part.findings])
        )
        cells = [
            part.name,
            status_badge(status_of(part)),
            html(t"{link(part.answered)}{of_all}"),
            link(part.counts.disagree, outcome="disagree"),
            html(t"{percent(part.consistency)}{bound}"),
            link(self._range(part)) if is_bounded and part.automate else "",
            *[link(percent(second.agreement), second_differs=True) if second else "n/a"] * has_second,
            *[disclosure(why)] * (not self.on_paper),
        ]
        return Row(cells, more if part.blockers or part.findings or not self.on_paper else "")

    def _checks(self, criteria: Iterable[Criterion], findings: Iterable[str]) -> Markup:
        def item(status: Status | None, text: str) -> Markup:
            mark, tone, word = (status.mark, status.tone, status.word) if status else ("•", "plain", "")
            return html(t'<li><span class="mark {tone}" title="{word}">{mark}</span>{text}</li>')

        checks = [
            item(STATUSES[c.verdict], html(t"<b>{c.name}.</b> {c.detail if self.may_quote else c.finding}"))
            for c in criteria
        ]
        more = (item(None, text) for text in findings if not any(html(t"{text}") in check for check in checks))
        return html(t'<ul class="checks">{joined([*checks, *more])}</ul>')

    def _range(self, part: Slice) -> str:
        """Where its true rate lies. To be ready, the whole line must clear the dashed bar."""
        fixed = self.readiness.policy.fixed_bar
        bar = fixed or (part.second_person and part.second_person.agreement)
        floor = max(0.0, min(1 - 3 * (1 - fixed), fixed - 0.1) if fixed else 0.5)

        def at(rate: float | None) -> float:
            return 100 * max(0.0, (rate or 0) - floor) / (1 - floor)

        low, high = at(part.lower_bound), at(part.upper_bound)
        marks = [
            html(t'<span class="bar" style="left:{at(bar):.1f}%"></span>') if bar else "",
            html(t'<span class="span" style="left:{low:.1f}%;width:{high - low:.1f}%"></span>'),
            html(t'<span class="rate" style="left:{at(part.consistency):.1f}%"></span>'),
        ]
        about = f"From {percent(part.lower_bound)} to {percent(part.upper_bound)}"
        tone = status_of(part).tone
        return html(t'<span class="range {tone}" role="img" aria-label="{about}">{joined(marks)}</span>')
