"""What a reader of a verdict is told first: the share of the queue that is safe, and the one next step."""

from typing import Literal, NamedTuple

from secondchair.config import Config
from secondchair.formatting import count, percent
from secondchair.gate.permit import MAX_SHARE, Permit
from secondchair.readiness.criteria import Check, Verdict
from secondchair.readiness.result import Readiness, Slice


class Step(NamedTuple):
    text: str
    page: Literal["Review", "Rollout", "Team health"] | None = None


def lead(readiness: Readiness) -> str:
    if readiness.promise or not readiness.tickets:
        return readiness.headline
    if readiness.ready:
        return f"{percent(readiness.coverage, 0)} of the queue is proved safe to automate."
    return "No part of the queue is proved safe to automate."


def next_step(readiness: Readiness, permit: Permit | None, config: Config) -> Step:
    def run(command: str) -> str:
        return f"Have an engineer run {config.command(command, team=readiness.team)}"

    if readiness.stale:
        return Step(f"{run('readiness')}, since the config has changed.")
    if not readiness.tickets or (readiness.pending and not readiness.ready):
        return Step(
            f"{run('backtest')}{f' on the {count(readiness.pending, "ticket")} waiting' * bool(readiness.pending)}."
        )
    if not readiness.ready:
        return _towards_a_go(readiness, config)
    if not readiness.robustness.results:
        return Step(f"{run('probe')}, which tries to mislead the team. An approval needs its score.")
    if not readiness.robustness.passed:
        return Step(f"Have the team made harder to mislead. {readiness.robustness.headline}", "Team health")
    grants = permit.grants if permit and permit.version == readiness.version else {}
    live = {key: grant for key, grant in grants.items() if not grant.has_lapsed}
    if waiting := [part for part in readiness.ready if part.key not in live]:
        if (misses := sum(part.counts.disagree for part in waiting)) and not any(part.reviewed for part in waiting):
            which = f"a ready slice{' that is not live' * bool(live)}"
            return Step(
                f"Look at some of the {count(misses, 'ticket')} on which {which} differs from people.", "Review"
            )
        return Step(f"Approve the {count(len(waiting), 'ready slice')}{' not yet live' * bool(live)}.", "Rollout")
    can_grow = any(live[part.key].share < min(MAX_SHARE, readiness.highest_share(part)) for part in readiness.ready)
    return Step(f"Watch the live traffic{', and raise the share once the audit holds' * can_grow}.", "Rollout")


def _towards_a_go(readiness: Readiness, config: Config) -> Step:
    """For the slice that is nearest to it."""
    if not (slices := [part for part in readiness.slices if part.automate]):
        return Step(f"Have an engineer look at the team. {readiness.reasons[0]}", "Team health")
    part: Slice = max(slices, key=lambda part: (part.verdict is not Verdict.NO_GO, part.answered))
    blocker = part.blockers[0]
    why = f"In {part.name}: {blocker.finding}"
    if blocker.check is Check.CONSISTENCY and blocker.verdict is Verdict.NO_GO:
        scope = " With [practice] in the config, the part of it that is safe can be proved." * (not config.practice)
        return Step(f"Find out where the team goes wrong. {why}{scope}", "Review")
    is_for_data = blocker.verdict is Verdict.NEED_MORE_DATA and not blocker.is_lasting
    return Step(f"{'Export more tickets' if is_for_data else 'Take this to an engineer'}. {why}")
