"""One version's outcomes, looked at more closely than a verdict does."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from secondchair.backtest.score import standing
from secondchair.config import Config
from secondchair.errors import ConfigError
from secondchair.readiness import cutoffs, evalue
from secondchair.readiness.patterns import Pattern, telltales
from secondchair.readiness.result import Readiness, Slice, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.records import Outcome, Ruling
from secondchair.warehouse import attempts, health, imports, listings, reviews, screens
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.listings import Listed, Listing, Selection, TicketDetail
from secondchair.warehouse.reviews import Review

PATTERNS = 6
LONGEST_NOTE = 10_000


class Standing(NamedTuple):
    robustness: Robustness
    stability: Stability


@dataclass(frozen=True)
class VersionResults:
    config: Config
    warehouse: Warehouse
    version: str

    def trend(self) -> listings.Trend:
        with self.warehouse.transaction() as db:
            return listings.trend(db, self.version)

    def health(self) -> health.Health:
        with self.warehouse.transaction() as db:
            return health.health(db, self.version, listings.period(db))

    def standing(self) -> Standing:
        """What readiness also holds, without the cost of a verdict."""
        with self.warehouse.transaction() as db:
            robustness, stability = standing(db, self.version, self.config.policy)
            cutoffs = screens.scopes(db, self.version)
        return Standing(robustness.within(cutoffs) if cutoffs else robustness, stability)

    def examples(self, *, in_scope: bool, number: int = 3) -> list[Listed]:
        """Of the proposals that the ready slices would execute, or of those that they would leave to people."""
        with self.warehouse.transaction() as db:
            return listings.examples(db, self.version, number, in_scope=in_scope)

    def tickets(self, selection: Selection) -> Listing:
        """One page of them."""
        with self.warehouse.transaction() as db:
            return listings.page(db, self.version, selection)

    def case(self, ticket_id: str) -> TicketDetail | None:
        """One ticket with its transcript."""
        with self.warehouse.transaction() as db:
            return listings.case(db, self.version, ticket_id)

    def next_to_review(self, selection: Selection, skipped: list[str]) -> reviews.Queue:
        with self.warehouse.transaction() as db:
            return reviews.queue(db, self.version, selection, skipped)

    def review(self, ticket_id: str, *, by: str, ruling: Ruling | str, severe: bool = False, note: str = "") -> None:
        """Appends a review. It never alters the person's decision or the team's."""
        if not by.strip() or len(note) > LONGEST_NOTE or ruling not in list(Ruling):
            raise ConfigError(
                f"A review needs a name, one of {', '.join(Ruling)}, and a note under {LONGEST_NOTE:,} characters."
            )
        with self.warehouse.transaction() as db:
            if listings.case(db, self.version, ticket_id) is None:
                raise ConfigError(f'Version {self.version} has no outcome for the ticket "{ticket_id}".')
            reviews.add(db, self.version, ticket_id, Review(by.strip(), Ruling(ruling), severe, note.strip()))

    def reviews(self, ticket_id: str) -> list[Review]:
        with self.warehouse.transaction() as db:
            return reviews.of_ticket(db, self.version, ticket_id)

    def patterns(self, readiness: Readiness) -> list[Pattern]:
        """The commonest kinds of disagreement."""
        sizes: Counter[tuple[str, str, str]] = Counter()
        for tally in readiness.tallies:
            if tally.outcome is Outcome.DISAGREE:
                sizes[tally.segment, tally.proposed or "", tally.human] += tally.tickets
        groups = dict(sizes.most_common(PATTERNS))
        with self.warehouse.transaction() as db:
            texts = listings.sample_texts(db, self.version, list(groups))
        return [
            Pattern(
                segment=segment,
                proposed=proposed,
                human=human,
                tickets=tickets,
                share_of_slice=tickets / readiness.part(proposed, segment)[0].scope.proposed,
                terms=telltales(texts.get((segment, proposed, human), []), texts.get((segment, proposed, ""), [])),
            )
            for (segment, proposed, human), tickets in groups.items()
        ]

    def what_if(self, readiness: Readiness, part: Slice | None = None) -> list[cutoffs.Cutoff]:
        """For one slice, or for all that may be automated together."""
        if (bar := readiness.policy.fixed_bar) is None:
            raise ConfigError("Cut-offs can be tried only against a number in policy.min_consistency.")
        with self.warehouse.transaction() as db:
            bands, attempt = listings.bands(db, self.version), attempts.next_attempt(db)
            automatable = imports.decisions(db, self.config).automatable
        chosen = [b for b in bands if (b.segment, b.decision) == (part.segment, part.decision)] if part else None
        pooled = [band for band in bands if band.decision in automatable]
        level = evalue.level(readiness.levelled_slices, attempt)
        return cutoffs.curve(pooled if chosen is None else chosen, readiness.tickets, bar, level)
