"""One version's outcomes, looked at more closely than a verdict does."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from secondchair.backtest.verdicts import standing
from secondchair.config import Config
from secondchair.readiness.patterns import Pattern, telltales
from secondchair.readiness.result import Readiness, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.records import Outcome
from secondchair.results.labels import SIDES
from secondchair.results.reviewing import Reviewing
from secondchair.warehouse import health, left_out, listings, screens
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.left_out import LeftOut
from secondchair.warehouse.listings import Listed, Listing
from secondchair.warehouse.selection import Selection
from secondchair.warehouse.ticket_detail import TeamRun, TicketDetail, live_run, ticket_detail

PATTERNS = 6


class Standing(NamedTuple):
    robustness: Robustness
    stability: Stability


@dataclass(frozen=True)
class VersionResults:
    config: Config
    warehouse: Warehouse
    version: str

    def health(self) -> health.Health:
        with self.warehouse.reading() as db:
            return health.health(db, self.version)

    def standing(self) -> Standing:
        """What readiness also holds, without the cost of a verdict."""
        with self.warehouse.reading() as db:
            robustness, stability = standing(db, self.version, self.config.policy)
            cutoffs = screens.scopes(db, self.version)
        return Standing(robustness.within(cutoffs) if cutoffs else robustness, stability)

    def examples(self, readiness: Readiness, number: int = 3) -> list[list[Listed]]:
        """Of the proposals that the ready slices would execute, and of those that they would leave to people."""
        selections = [Selection(scope=side, ready=readiness.ready_cutoffs, answered=True) for side in SIDES]
        with self.warehouse.reading() as db:
            return listings.examples(db, self.version, selections, number)

    def left_out(self) -> dict[LeftOut, int]:
        with self.warehouse.reading() as db:
            return left_out.counts(db, self.version)

    def tickets(self, selection: Selection) -> Listing:
        """One page of them."""
        with self.warehouse.reading() as db:
            return listings.page(db, self.version, selection)

    def ticket(self, ticket_id: str) -> TicketDetail | None:
        with self.warehouse.reading() as db:
            return ticket_detail(db, self.version, ticket_id)

    def live_run(self, ticket_id: str) -> TeamRun | None:
        with self.warehouse.reading() as db:
            return live_run(db, self.version, ticket_id)

    @property
    def reviewing(self) -> Reviewing:
        return Reviewing(self.config, self.warehouse, self.version)

    def patterns(self, readiness: Readiness) -> list[Pattern]:
        """The commonest kinds of disagreement."""
        sizes: Counter[tuple[str, str, str]] = Counter()
        for tally in readiness.tallies:
            if tally.outcome is Outcome.DISAGREE:
                sizes[tally.segment, tally.proposed or "", tally.human] += tally.tickets
        groups = dict(sizes.most_common(PATTERNS))
        with self.warehouse.reading() as db:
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
