"""The sign-off document: one self-contained, printable HTML file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondchair.formatting import percent
from secondchair.gate.permit import Permit, now
from secondchair.readiness.impact import impact
from secondchair.readiness.result import Readiness
from secondchair.records import Outcome
from secondchair.results.version_results import VersionResults
from secondchair.rollout.descriptions import describe
from secondchair.warehouse.listings import Selection

PAGES = Environment(
    loader=PackageLoader("secondchair.results", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
PAGES.filters["percent"] = percent


def render_report(readiness: Readiness, results: VersionResults, permit: Permit | None, *, with_tickets: bool) -> str:
    """It holds no ticket text, nor any message that might quote one, unless `with_tickets`."""
    listed = results.tickets(Selection(outcome=Outcome.DISAGREE)).rows if with_tickets else []
    grants = permit.slices if permit and permit.version == readiness.version else ()
    return PAGES.get_template("report.html").render(
        r=readiness,
        impact=impact(readiness),
        grants=[(grant, describe(grant)) for grant in grants],
        cases=[(row, results.case(row.ticket_id)) for row in listed],
        with_tickets=with_tickets,
        written=now(),
        floor=min(
            [(readiness.policy.fixed_bar or 0.55) - 0.05, *(max(s.lower_bound or 0, 0.5) for s in readiness.slices)]
        ),
    )
