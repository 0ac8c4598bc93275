"""One verdict for CI: of the whole queue, a decision in every segment, or one slice."""

from secondchair.config.decisions import Decisions
from secondchair.errors import ConfigError, suggest
from secondchair.names import segment_key
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness


def ci_verdict(
    readiness: Readiness, decisions: Decisions, decision: str | None, segment: str | None
) -> tuple[Verdict, list[str]]:
    """With its reasons."""
    if decision is None and segment is not None:
        raise ConfigError("--segment names a slice only together with --decision.")
    if decision is None or not readiness.tickets:
        return readiness.verdict, [readiness.headline, *readiness.reasons]
    segments = {tally.segment for tally in readiness.tallies}
    if segment is not None and segment_key(segment) not in map(segment_key, segments):
        raise ConfigError(f'--segment: no ticket is in "{segment}". {suggest(segment, sorted(segments))}')
    slices = readiness.part(decisions.require(decision, "--decision"), segment)
    reasons = [f"{s.name}: {reason}" for s in slices for reason in s.reasons]
    return Verdict.of_all(s.verdict for s in slices), reasons or [f"The team has not proposed {decision} there."]
