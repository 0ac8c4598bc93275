"""One ticket's text, and what reviewers made of it."""

from collections.abc import Sequence

from markupsafe import Markup

from secondchair.dashboard.components.ticket_list import facts
from secondchair.results.html.elements import bullets, quiet, verbatim
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import RULINGS
from secondchair.warehouse.reviews import Review
from secondchair.warehouse.ticket_detail import TicketDetail


def ticket_text(found: TicketDetail) -> Markup:
    about = joined([found.ticket.id, *facts(found.dated, found.amount)], " · ")
    return joined([quiet(about), verbatim(found.ticket.render() or "Its text has been erased.")])


def rulings(reviews: Sequence[Review]) -> Markup:
    def said(review: Review) -> Markup:
        severe = ", and it is severe" * review.severe
        return html(
            t"<b>{review.by}</b>, {review.at:%-d %b %Y}: {RULINGS[review.ruling].lower()}{severe}. {review.note}"
        )

    return bullets(map(said, reviews))
