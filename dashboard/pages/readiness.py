"""The readiness page: the answer and the next step, then what it would save and risk, then what it rests on."""

from functools import partial

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.breakdown import breakdown
from secondchair.dashboard.components.filters import ROWS, one_page, pagination
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ticket_list import ticket_rows
from secondchair.dashboard.view import View
from secondchair.formatting import slug
from secondchair.readiness import evalue
from secondchair.readiness.impact import impact
from secondchair.readiness.trend import trend
from secondchair.results.html import outcomes
from secondchair.results.html.confusion import Confusion
from secondchair.results.html.elements import badge, bullets, disclosure, notice, quiet
from secondchair.results.html.markup import html, joined, with_code
from secondchair.results.html.verdicts import Verdicts, status_badge
from secondchair.results.labels import SIDES, STATUSES
from secondchair.results.summary import lead, next_step

NAMED_SLICES = 8


def readiness_page(view: View) -> None:
    readiness = view.readiness
    _lead(view)
    if readiness.tickets:
        _stakes(view)
        breakdown(view)
        _whole_queue(view)
        _scope(view)
        _history(view)
    _counted(view)
    show(quiet(f"Team {readiness.team}, version {readiness.version}, attempt {readiness.attempt}."))


def _lead(view: View) -> None:
    readiness = view.readiness
    st.title(lead(readiness), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        named = [badge(f"✓ {part.name}", "good") for part in readiness.ready[:NAMED_SLICES]]
        more = f" and {rest} more" if (rest := len(readiness.ready[NAMED_SLICES:])) else ""
        show(html(t"Ready: {joined(named, ' ')}{more}") if named else status_badge(STATUSES[readiness.verdict]))
        st.download_button(
            "Sign-off report",
            lambda: view.project.report(view.team),
            f"readiness-{slug(view.team)}.html",
            "text/html",
            icon=":material/download:",
            on_click="ignore",
        )
    step = next_step(readiness, view.project.permit(), view.project.config)
    scope = "in" if step.page == "Review" and readiness.ready else None
    way = view.link_to(slug(step.page), f"Open {step.page}", scope=scope) if step.page else ""
    show(notice(html(t"<b>Next step.</b> {with_code(step.text)} {way}")))


def _stakes(view: View) -> None:
    if found := impact(view.readiness):
        st.subheader("Of every 1,000 tickets, if the ready slices were automated", anchor=False)
        mistakes = disclosure("Which mistakes", outcomes.mistakes(found, view.link)) if found.mistakes else ""
        show(outcomes.stakes(found, view.link), html(t"<p></p>{mistakes}"))


def _whole_queue(view: View) -> None:
    readiness, parts = view.readiness, view.project.config.parts
    with st.card("The whole queue"):
        verdict = html(t"{status_badge(STATUSES[readiness.verdict])} for all of it at once. See why")
        show(
            outcomes.rates(readiness, view.link),
            html(t"<p></p>"),
            disclosure(verdict, Verdicts(readiness, view.link).checklist(readiness)),
        )
    if parts or readiness.parts:
        with st.card("Sums, codes and labels", caption="A ticket agrees only if these match the person's too."):
            show(outcomes.parts(readiness, parts, view.link))


def _scope(view: View) -> None:
    if not any(part.scope.rung for part in view.readiness.ready):
        return
    about = "Learned from the practice tickets: the part of the queue on which people can be expected to agree."
    with st.card("The scope", caption=about):
        examples = view.remembered("examples", partial(view.results.examples, view.readiness))
        sides = (
            html(t"<div><p><b>{heading}</b> ({view.link('see all', scope=side)})</p>{ticket_rows(view, rows)}</div>")
            for (side, heading), rows in zip(SIDES.items(), examples, strict=True)
        )
        show(html(t'<div class="sides">{joined(sides)}</div>'))


def _history(view: View) -> None:
    confusion, parts = Confusion(view.readiness.tallies, view.link), view.project.config.parts
    times, decided = st.columns([6, 5]) if confusion.fits_a_matrix else (st.container(), st.container())
    with times:
        _over_time(view)
    with decided.card("Who decided what", caption="By the decision alone, without sums or codes." if parts else None):
        if confusion.fits_a_matrix:
            show(confusion.matrix())
        else:
            show(confusion.rows(one_page(confusion.decisions, "decisions_page")))
            pagination(len(confusion.decisions), ROWS, "decisions_page")


def _over_time(view: View) -> None:
    readiness, (period, counts) = view.readiness, trend(view.readiness.days)
    about = f"By {period.name}, with the range that chance allows. A hollow point has too few tickets to go by."
    with st.card("Over time", caption=about if counts else "These tickets have no dates."):
        bar = readiness.policy.fixed_bar or (second.agreement if (second := readiness.second_person) else None)
        for title, outcome, total, limit in (
            ("Agrees with people", "agree", "answered", bar),
            ("Not decided", "unknown", "tickets", readiness.policy.max_unknown),
        ):
            shares = {start: (getattr(c, outcome), getattr(c, total)) for start, c in counts.items()}
            listed = "disagree" if outcome == "agree" else outcome
            periods = [
                charts.Point(
                    start,
                    k / n,
                    n,
                    view.url("tickets", outcome=listed, since=start, until=start + period.length),
                    evalue.lower_bound(k, n, evalue.ALPHA),
                    evalue.upper_bound(k, n),
                )
                for start, (k, n) in shares.items()
                if n
            ]
            if periods:
                charts.over_time(periods, title, "%", limit)


def _counted(view: View) -> None:
    readiness = view.readiness
    left_out, last = view.remembered("left out", lambda: (view.results.left_out(), view.project.overview.last_import()))
    with st.card("What was counted"):
        remarks = [*readiness.disclosures, *readiness.notes, *filter(None, [readiness.commonest_error])]
        show(outcomes.counted(readiness, left_out, last, view.link), bullets(map(with_code, remarks)))
