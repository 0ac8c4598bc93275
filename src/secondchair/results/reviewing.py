"""People's second look at one version's tickets: their rulings on its outcomes, and their blind second decisions."""

from collections.abc import Collection
from dataclasses import dataclass

from secondchair.config import Config
from secondchair.errors import ConfigError
from secondchair.names import fold
from secondchair.readiness.criteria import Check
from secondchair.readiness.evidence import OVERTURN_DAYS
from secondchair.readiness.result import Readiness
from secondchair.records import Ruling
from secondchair.warehouse import imports, reviews, second_sample
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.reviews import Queue, Review, Reviews, ReviewSelection
from secondchair.warehouse.second_sample import Sample
from secondchair.warehouse.selection import Selection
from secondchair.warehouse.ticket_detail import ticket_detail

LONGEST_NOTE = 10_000


@dataclass(frozen=True)
class Reviewing:
    config: Config
    warehouse: Warehouse
    version: str

    def queue(self, selection: Selection, passed_over: Collection[str] = ()) -> Queue:
        with self.warehouse.reading() as db:
            return reviews.queue(db, self.version, selection, passed_over)

    def rule(self, ticket_id: str, *, by: str, ruling: Ruling | str, severe: bool = False, note: str = "") -> None:
        """It replaces that reviewer's earlier ruling, and never alters the person's decision or the team's."""
        if not by.strip() or len(note) > LONGEST_NOTE or ruling not in list(Ruling):
            raise ConfigError(
                f"A review needs a name, one of {', '.join(Ruling)}, and a note under {LONGEST_NOTE:,} characters."
            )
        with self.warehouse.transaction() as db:
            if not ((found := ticket_detail(db, self.version, ticket_id)) and found.run):
                raise ConfigError(f'Version {self.version} has no outcome for the ticket "{ticket_id}".')
            reviews.add(db, self.version, ticket_id, Review(_known(db, by), Ruling(ruling), severe, note.strip()))

    def of_ticket(self, ticket_id: str) -> list[Review]:
        with self.warehouse.reading() as db:
            return reviews.of_ticket(db, self.version, ticket_id)

    def rulings(self, selection: ReviewSelection) -> Reviews:
        with self.warehouse.reading() as db:
            return reviews.page(db, self.version, selection)

    def reviewers(self) -> list[str]:
        with self.warehouse.reading() as db:
            return reviews.reviewers(db)

    def effect_of_severe(self, ticket_id: str, readiness: Readiness) -> str:
        """Whether a severe flag on this disagreement counts as an overturn, and if not, why."""
        with self.warehouse.reading() as db:
            own = reviews.standing(db, self.version, ticket_id)
        if not (own and (parts := readiness.part(own.decision, own.segment))):
            return "It does not count: this ticket is not part of the evidence."
        if not (overturns := next((c for c in parts[0].criteria if c.check is Check.OVERTURNS), None)):
            return "It does not count: this decision always stays with people."
        if not own.is_recent:
            return f"It does not count: the ticket is older than its slice's latest {OVERTURN_DAYS} days."
        if own.score < parts[0].scope.cutoff:
            return "It does not count: the ticket is outside its slice's scope, so it would go to a person."
        return f"It counts against {parts[0].name}: {overturns.finding}"

    def sample(self, by: str, passed_over: Collection[str] = ()) -> Sample:
        with self.warehouse.reading() as db:
            return second_sample.waiting(db, _known(db, by), passed_over)

    def draw_sample(self, size: int, *, fresh: bool = False) -> int:
        """Returns how many tickets are out. Those that are still unanswered count towards the size."""
        with self.warehouse.transaction() as db:
            return len(second_sample.draw(db, size, self.version, fresh=fresh))

    def decide_second(self, ticket_id: str, decision: str, *, by: str) -> None:
        """A ticket's first answer is the one that stands."""
        with self.warehouse.transaction() as db:
            if second_sample.drawn(db).get(ticket_id) == "":
                listed = imports.decisions(db, self.config).require(decision, "A second decision")
                second_sample.take_back(db, {ticket_id: listed}, _known(db, by))


def _known(db: Connection, name: str) -> str:
    """A reviewer's name as they first typed it."""
    return next((known for known in reviews.reviewers(db) if fold(known) == fold(name)), name.strip())
