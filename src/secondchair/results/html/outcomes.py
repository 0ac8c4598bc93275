"""What a verdict means for the queue, as HTML: what is saved and risked, the parts, and what was not counted."""

from collections.abc import Iterator, Mapping
from functools import partial

from markupsafe import Markup

from secondchair.formatting import count, percent
from secondchair.intake.import_report import ImportReport
from secondchair.readiness.impact import Impact
from secondchair.readiness.result import Readiness
from secondchair.results.html.elements import Figure, Link, figures, number, table
from secondchair.results.html.markup import html
from secondchair.results.labels import LEFT_OUT, direction
from secondchair.warehouse.left_out import LeftOut

MISTAKES_SHOWN = 4


def stakes(found: Impact, link: Link) -> Markup:
    """Of every 1,000 tickets."""
    wrong = partial(link, scope="in", outcome="disagree")
    shown = [
        Figure(
            "Decided by the team", link(number(found.automated, ",.0f"), scope="in"), "People no longer handle these."
        ),
        Figure("Left to people", link(number(found.left, ",.0f"), scope="out"), "As today."),
        Figure(
            "Unlike a person's decision",
            wrong(number(found.wrong)),
            f"At most {found.wrong_at_most:.1f}, allowing for chance.",
        ),
    ]
    if found.money is not None:
        shown.append(Figure("Money at risk", wrong(number(found.money, ",.0f")), "The sums in those decisions."))
    return figures(shown)


def mistakes(found: Impact, link: Link) -> Markup:
    rows = (
        [
            direction(m.proposed, m.human),
            link(number(m.tickets), scope="in", outcome="disagree", decision=m.proposed, human=m.human),
            *[number(m.money, ",.0f")] * (found.money is not None),
        ]
        for m in found.mistakes[:MISTAKES_SHOWN]
    )
    return table(["The team chose", "Of 1,000 tickets", *["Money"] * (found.money is not None)], rows)


def rates(r: Readiness, link: Link) -> Markup:
    differ, undecided = link(r.disagree, outcome="disagree"), link(count(r.unknown, "ticket"), outcome="unknown")
    errors = link(count(r.error, "ticket"), outcome="error")
    shown = [
        Figure(
            "Agrees, in scope or not" if r.has_scope else "Agrees with people",
            link(percent(r.consistency), outcome="agree"),
            html(t"At least {percent(r.lower_bound)}. {differ} differ."),
        ),
        Figure(
            "Not decided (UNKNOWN)",
            percent(r.unknown_rate),
            html(t"{undecided}. Limit {percent(r.policy.max_unknown, 0)}."),
        ),
        Figure("Errors", percent(r.error_rate), html(t"{errors}. Limit {percent(r.policy.max_errors)}.")),
    ]
    if second := r.second_person:
        given = f" ({percent(second.agreement_where_given)} without {count(second.blank, 'blank')})" * bool(
            second.blank
        )
        about = f"On {count(second.tickets, 'ticket')}{given}. The team: {percent(second.team_agreement)}."
        shown.insert(
            1, Figure("People agree with each other", link(percent(second.agreement), second_differs=True), about)
        )
    return figures(shown)


def parts(r: Readiness, named: Mapping[str, object], link: Link) -> Markup:
    """`named` are the config's parts. One that never differed is listed too."""
    differing = [
        [
            part.name,
            link(part.differed, part=part.name, answered=True),
            f"{part.same_decision:,}",
            *(number(paid, ",.2f") for paid in (part.overpaid, part.underpaid)),
        ]
        for part in r.parts
    ]
    matching = ([name, "0", "0", "", ""] for name in named if all(part.name != name for part in r.parts))
    return table(["Part", "Differed", "With the same decision", "Overpaid", "Underpaid"], [*differing, *matching])


def counted(r: Readiness, left_out: Mapping[LeftOut, int], last_import: ImportReport | None, link: Link) -> Markup:
    def rows() -> Iterator[list[str]]:
        yield ["Replayed and counted", link(r.tickets)]
        if r.pending:
            yield ["Still to replay", link(r.pending, outcome="pending")]
        yield from ([LEFT_OUT[why], link(tickets, left_out=why)] for why, tickets in left_out.items())
        if last_import and last_import.undecided:
            yield ["Rows of the export with no decision, or excluded", f"{last_import.undecided:,}"]
        if last_import and last_import.rejected:
            yield ["Rows of the export that could not be used", f"{len(last_import.rejected):,}"]

    return table(["What became of them", "Tickets"], rows(), "pairs")
