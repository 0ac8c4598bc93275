"""Which tickets a list holds. The fields are also the names in the dashboard's URLs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from secondchair.readiness.evidence import Second
from secondchair.records import Outcome
from secondchair.warehouse.left_out import WHY, LeftOut

LISTED = "ticket_key, segment, dated, amount, draw, human_decision, agent_decision, outcome, reason"
MOST_WORDS = 8
OF_REPLAYS = "ticket_key IN (SELECT ticket_key FROM replays WHERE version = $version AND repeat = 0 AND {})"
TESTS = {
    "outcome": "outcome = $outcome",
    "segment": "segment = $segment",
    "decision": "agent_decision = $decision",
    "human": "human_decision = $human",
    "reason": "reason = $reason",
    "score": "coalesce(score, 0) >= $score",
    "since": "dated >= $since",
    "until": "dated < $until",
    "after_import": "first_import > $after_import",
    "part": "ticket_key IN (SELECT ticket_key FROM differences WHERE version = $version AND name = $part)",
    "stop": OF_REPLAYS.format("left(stop_reason, 60) = $stop"),
}
FLAGS = {
    "fresh": "fresh",
    "answered": "agent_decision IS NOT NULL",
    "second_differs": f"second = {Second.DIFFERED:d}",
    "tool_failed": OF_REPLAYS.format("list_sum([s.tool_failures FOR s IN speakers]) > 0"),
}
READY = """
    SELECT unnest($segments::VARCHAR[]) AS segment, unnest($decisions::VARCHAR[]) AS agent_decision,
        unnest($cutoffs::DOUBLE[]) AS cutoff
"""
HAS_WORD = """
    CASE
        WHEN contains(lower(text), {0}) OR contains(lower(ticket_id), {0}) THEN true
        WHEN contains(lower(fields), {1}) THEN contains(lower(array_to_string(fields ->> '$.*', chr(10))), {0})
        ELSE false
    END
"""
LEFT_OUT = f"""
    SELECT ticket_key, segment, coalesce(decided_at, opened_at) AS dated, amount, draw, human_decision,
        NULL::VARCHAR AS agent_decision, 'left_out' AS outcome, {WHY} AS reason
    FROM tickets
"""


def ready_parameters(slices: Sequence[tuple[str, str, float]]) -> dict[str, object]:
    """For READY, from slices that each have the cut-off of their scope."""
    return {name: [part[at] for part in slices] for at, name in enumerate(("segments", "decisions", "cutoffs"))}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Counted outcomes that match all that is set."""

    outcome: Outcome | None = None
    """PENDING selects the tickets that are not counted yet."""
    segment: str | None = None
    decision: str | None = None
    human: str | None = None
    reason: str | None = None
    score: float | None = None
    """The least."""
    since: datetime | None = None
    until: datetime | None = None
    after_import: int | None = None
    part: str | None = None
    """One that differs."""
    stop: str | None = None
    fresh: bool = False
    answered: bool = False
    second_differs: bool = False
    tool_failed: bool = False
    scope: Literal["in", "out"] | None = None
    """Whether one of `ready` would decide it."""
    ready: tuple[tuple[str, str, float], ...] = ()
    """Slices, each with the cut-off of its scope."""
    left_out: LeftOut | Literal["any"] | None = None
    """Selects tickets that are no evidence instead, by only their segment, decision and words."""
    search: str = ""
    """Each of its words is in a ticket's id, its text or the value of a field."""
    page: int = 1

    def query(self, version: str, plan: str) -> tuple[str, dict[str, object]]:
        """It has the LISTED columns. `plan` is what `plan_of` gave."""
        given: dict[str, object] = {"version": version}
        names = [
            name for name in TESTS if getattr(self, name) not in (None, Outcome.PENDING if name == "outcome" else None)
        ]
        if self.left_out:
            source, tests = f"({LEFT_OUT})", ["reason = $left_out OR ($left_out = 'any' AND reason IS NOT NULL)"]
            names = [name for name in names if name in ("segment", "human")]
            given["left_out"] = str(self.left_out)
        else:
            source = plan
            tests = ["version = $version", "NOT counted" if self.outcome == Outcome.PENDING else "counted"]
            tests += [test for name, test in FLAGS.items() if getattr(self, name)]
            if self.scope:
                source += f" LEFT JOIN ({READY}) USING (segment, agent_decision)"
                tests.append(f"(coalesce(score, 0) >= cutoff) IS {'NOT' * (self.scope == 'out')} true")
                given |= ready_parameters(self.ready)
        given |= {name: getattr(self, name) for name in names}
        tests += [*(TESTS[name] for name in names), *self._search_tests(given)]
        return f"SELECT {LISTED} FROM {source} WHERE ({') AND ('.join(tests)})", given

    def _search_tests(self, given: dict[str, object]) -> Iterator[str]:
        """A field's value is looked at only where the JSON of all the fields holds the word."""
        tests = []
        for at, word in enumerate(self.search.lower().split()[:MOST_WORDS]):
            given[f"word{at}"] = word = word.strip("\"',;#") or word
            tests.append(HAS_WORD.format(f"$word{at}", f"$word{at}" if word.isalnum() else "''"))
        if tests:
            yield f"ticket_key IN (SELECT ticket_key FROM tickets WHERE {' AND '.join(tests)})"
