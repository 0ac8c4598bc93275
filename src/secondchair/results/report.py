"""The sign-off document: one self-contained, printable HTML file, with the Readiness page's own tables."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondchair.formatting import percent
from secondchair.gate.permit import Permit, now
from secondchair.readiness.impact import impact
from secondchair.readiness.result import Readiness
from secondchair.records import Outcome
from secondchair.results import summary
from secondchair.results.html import elements, outcomes, transcript
from secondchair.results.html.markup import with_code
from secondchair.results.html.verdicts import Verdicts, status_badge
from secondchair.results.labels import STATUSES
from secondchair.results.overview import Overview
from secondchair.results.version_results import VersionResults
from secondchair.rollout.descriptions import describe
from secondchair.warehouse.selection import Selection

QUOTED_TICKETS = 10
PAGES = Environment(
    loader=PackageLoader("secondchair.results", "html"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
PAGES.filters |= {"percent": percent, "with_code": with_code}
PAGES.globals |= {"elements": elements, "outcomes": outcomes, "transcript": transcript, "link": elements.no_link}


def render_report(readiness: Readiness, results: VersionResults, permit: Permit | None, *, with_tickets: bool) -> str:
    """It holds no ticket text, nor any message that might quote one, unless `with_tickets`."""
    listed = results.tickets(Selection(outcome=Outcome.DISAGREE)).rows[:QUOTED_TICKETS] if with_tickets else []
    grants = permit.slices if permit and permit.version == readiness.version else ()
    return PAGES.get_template("report.html").render(
        r=readiness,
        status=status_badge(STATUSES[readiness.verdict]),
        lead=summary.lead(readiness),
        step=summary.next_step(readiness, permit, results.config).text,
        impact=impact(readiness),
        verdicts=Verdicts(readiness, elements.no_link, may_quote=with_tickets, on_paper=True),
        parts=results.config.parts,
        left_out=results.left_out(),
        last_import=Overview(results.config, results.warehouse).last_import(),
        grants=[(grant, describe(grant)) for grant in grants],
        quoted=[results.ticket(row.ticket_id) for row in listed],
        with_tickets=with_tickets,
        written=now(),
    )
