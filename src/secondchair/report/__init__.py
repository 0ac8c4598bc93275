"""The sign-off document: one self-contained, printable HTML file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondchair.project import Project
from secondchair.readiness.impact import impact
from secondchair.records import Outcome
from secondchair.rollout.permit import now
from secondchair.stages.approving import describe
from secondchair.text import percent
from secondchair.warehouse.browsing import Selection

PAGES = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
PAGES.filters["percent"] = percent


def render(project: Project, team: str | None = None, *, with_tickets: bool = False) -> str:
    """It holds no ticket text, nor any message that might quote one, unless `with_tickets`."""
    readiness, permit = project.readiness(team), project.permit()
    insight = project.insight(readiness.version)
    listed = insight.tickets(Selection(outcome=Outcome.DISAGREE)).rows if with_tickets else []
    grants = permit.slices if permit and permit.version == readiness.version else ()
    return PAGES.get_template("report.html").render(
        r=readiness,
        impact=impact(readiness),
        grants=[(grant, describe(grant)) for grant in grants],
        cases=[(row, insight.case(row.ticket_id)) for row in listed],
        with_tickets=with_tickets,
        written=now(),
        floor=min([readiness.policy.min_consistency - 0.05, *(max(s.lower_bound or 0, 0.5) for s in readiness.slices)]),
    )
