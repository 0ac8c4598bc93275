"""People's decisions against the team's: a matrix of a few decisions, or a row for each of many."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from math import sqrt

from markupsafe import Markup

from secondchair.formatting import percent
from secondchair.readiness.evidence import Tally
from secondchair.records import Outcome
from secondchair.results.html.elements import Link, table
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import OUTCOMES

MATRIX_DECISIONS = 4
CONFUSIONS_SHOWN = 3
UNDECIDED = (Outcome.UNKNOWN, Outcome.ERROR)

type Column = tuple[str | None, Outcome | None]
"""The team's decision, or else the outcome that it had."""


class Confusion:
    def __init__(self, tallies: Iterable[Tally], link: Link) -> None:
        self._link, found = link, defaultdict[str, Counter[Column]](Counter)
        for tally in tallies:
            if tally.outcome is not Outcome.PENDING:
                found[tally.human][tally.proposed, None if tally.proposed else tally.outcome] += tally.tickets
        self._by_human = found
        self.decisions = sorted(found, key=lambda human: (-found[human].total(), human))
        """People's, the commonest first."""
        proposed = {decision for row in found.values() for decision, _ in row if decision}
        self._columns = [*self.decisions, *sorted(proposed - found.keys())]

    @property
    def fits_a_matrix(self) -> bool:
        return len(self._columns) <= MATRIX_DECISIONS

    def matrix(self) -> Markup:
        seen = {column for row in self._by_human.values() for column in row}
        columns: list[Column] = [(decision, None) for decision in self._columns]
        columns += [(None, outcome) for outcome in UNDECIDED if (None, outcome) in seen]
        most = max(tickets for row in self._by_human.values() for tickets in row.values())

        def tile(human: str, decision: str | None, outcome: Outcome | None) -> str:
            if not (tickets := self._by_human[human][decision, outcome]):
                return ""
            tone = "plain" if outcome else "good" if decision == human else "bad"
            weight = 10 + 35 * sqrt(tickets / most)
            shown = self._link(tickets, human=human, decision=decision, outcome=outcome)
            return html(t'<span class="tile {tone}" style="--weight:{weight:.0f}%">{shown}</span>')

        headings = [
            "Team\xa0→ People\xa0↓",
            *(OUTCOMES[outcome] if outcome else decision or "" for decision, outcome in columns),
        ]
        return table(headings, ([human, *(tile(human, *c) for c in columns)] for human in self.decisions), "matrix")

    def rows(self, decisions: Sequence[str]) -> Markup:
        def row(human: str) -> list[str]:
            link, answers = partial(self._link, human=human), self._by_human[human]
            others = [(decision, n) for (decision, _), n in answers.most_common() if decision not in (None, human)]
            return [
                human,
                link(answers.total()),
                link(percent(answers[human, None] / answers.total(), 0), decision=human),
                joined((link(f"{name} ({n:,})", decision=name) for name, n in others[:CONFUSIONS_SHOWN]), ", "),
                link(answers[None, Outcome.UNKNOWN], outcome=Outcome.UNKNOWN),
            ]

        return table(
            ["People chose", "Tickets", "So did the team", "Its commonest others", "Not decided"], map(row, decisions)
        )
