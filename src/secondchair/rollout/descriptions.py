"""A grant in the words that its signer reads."""

from collections.abc import Iterator, Sequence

from secondchair.formatting import count, percent, shorten
from secondchair.gate.limits import Limits, Span, ValueRule
from secondchair.gate.permit import Grant, Proof, now
from secondchair.readiness.arguments import MOST_FIXED_VALUES


def describe(grant: Grant) -> str:
    """What a signer must have seen."""
    seen = grant.evidence
    cap = "" if grant.max_amount is None else f", up to an amount of {grant.max_amount:,.2f}"
    does = f"Carries out {tools}. " if (tools := actions_named(grant)) else ""
    if grant.scope and seen.proposed:
        does += f"Only within its scope, which held {percent(seen.answered / seen.proposed, 0)} of its proposals. "
    does += f"At most {daily_named(grant)} a day. " if grant.daily else ""
    terms = f"{grant.name} at {grant.share * 100:g}% of its tickets{cap}. {does}"
    return terms + " ".join([evidence_named(seen, grant.pooled), *limits_named(grant.limits)])


def evidence_named(seen: Proof, pooled: bool | None) -> str:
    days = seen.newest_ticket and count(max(0, (now() - seen.newest_ticket).days), "day")
    bound = f"at least {percent(seen.lower_bound)}"
    together = f"Proved together with other decisions, which as a whole agree on {bound}. By itself it agreed on"
    figures = (
        f"{f'{together} {seen.agree:,}' if pooled else f'Agrees on {bound}'} of {count(seen.answered, 'ticket')} "
        f"(UNKNOWN {percent(seen.unknown_rate)}; {f'the newest is {days} old' if days else 'undated'}). "
        f"{seen.reviewed:,} of {count(seen.answered - seen.agree, 'disagreement')} reviewed."
    )
    return " ".join([figures, *(seen.findings or ())])


def daily_named(grant: Grant) -> str:
    if grant.daily is None:
        return "none"
    money = "" if grant.daily.amount is None else f" and {grant.daily.amount:,.2f}"
    return count(grant.daily.executions, "ticket") + money


def limits_named(limits: Limits | None) -> Iterator[str]:
    if limits is None:
        return
    for tool, own in limits.tools.items():
        if own.arguments:
            rules = "; ".join(f"{path} {_rule(rule)}" for path, rule in own.arguments.items())
            yield f"At most {count(own.most_calls, 'call')} to {tool}, in which {rules}."
    yield from (f"In the answer, {path} {_rule(rule)}." for path, rule in limits.answer.items() if rule)
    spans = (f"{field} is not from {_span(span)}" for field, span in limits.fields.items())
    excluded = (f"{column} is {_listed(patterns)}" for column, patterns in limits.exclusions.items())
    if left := [*excluded, *spans]:
        yield f"A ticket stays with people if its {', or its '.join(left)}."


def _rule(rule: ValueRule) -> str:
    said = {
        "part": f"is the part {rule.part}",
        "same_as": f"equals {rule.source}",
        "free": "is text that nothing checks",
        "fixed": f"is {_listed(rule.values or ())}",
    }[rule.kind]
    if rule.quantity and rule.kind != "fixed":
        said += (
            f", from {_span(rule.quantity.span)}" + " and never over the ticket's amount" * rule.quantity.within_amount
        )
    return said


def _listed(values: Sequence[str]) -> str:
    more = f" or one of {len(values) - MOST_FIXED_VALUES:,} more" if len(values) > MOST_FIXED_VALUES else ""
    return " or ".join(f'"{shorten(value)}"' for value in values[:MOST_FIXED_VALUES]) + more


def _span(span: Span) -> str:
    return " to ".join(f"{end:,.10g}" for end in span)


def actions_named(grant: Grant) -> str:
    return ", ".join([*grant.actions, *(f"{name} (if called)" for name in grant.optional_actions)])
