"""The commonest kinds of disagreement, and the words that set each apart."""

from functools import partial

from markupsafe import Markup

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.readiness.patterns import Pattern, Term
from secondchair.results.html.elements import quiet, table
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import direction


def patterns(view: View) -> None:
    readiness = view.readiness
    if not (found := view.remembered("patterns", partial(view.results.patterns, readiness))):
        show(quiet("The team has not differed from people."))
        return
    show(
        table(
            ["The team chose", "Segment", "Tickets", "Of its slice", "Tell-tale words"],
            (_row(view, one) for one in found),
        ),
        quiet("After each word: how many of these tickets have it, against how many of the slice's agreements."),
    )
    if percent(readiness.adjudicated) != percent(readiness.consistency):
        show(
            f"Counting the disagreements that reviewers excused, it would agree on {percent(readiness.adjudicated)} "
            f"rather than {percent(readiness.consistency)} (UNKNOWN {percent(readiness.unknown_rate)}). That is "
            "optimistic, since mostly disagreements get a second look, so no verdict uses it."
        )


def _row(view: View, found: Pattern) -> list[str]:
    link = partial(view.link, outcome="disagree", segment=found.segment, decision=found.proposed, human=found.human)

    def named(term: Term) -> Markup:
        return html(
            t"{link(term.text, search=term.text)} ({percent(term.in_misses, 0)} against {percent(term.in_hits, 0)})"
        )

    words = joined(map(named, found.terms), "; ") or "None stands out"
    return [
        direction(found.proposed, found.human),
        found.segment,
        link(found.tickets),
        percent(found.share_of_slice),
        words,
    ]
