"""A grant in the words that its signer reads."""

from secondchair.formatting import count, percent
from secondchair.gate.permit import Grant, now


def describe(grant: Grant) -> str:
    """What a signer must have seen."""
    seen = grant.evidence
    age = (
        f"the newest is {count(max(0, (now() - seen.newest_ticket).days), 'day')} old"
        if seen.newest_ticket
        else "undated"
    )
    cap = "" if grant.max_amount is None else f", up to an amount of {grant.max_amount:,.2f}"
    does = f"Carries out {tools}. " if (tools := actions_named(grant)) else ""
    return (
        f"{grant.name} at {grant.share * 100:g}% of its tickets{cap}. {does}"
        f"Agrees on at least {percent(seen.lower_bound)} "
        f"of {count(seen.answered, 'ticket')} (UNKNOWN {percent(seen.unknown_rate)}; {age}). "
        f"{seen.reviewed:,} of {count(seen.answered - seen.agree, 'disagreement')} reviewed."
    )


def actions_named(grant: Grant) -> str:
    return ", ".join([*grant.actions, *(f"{name} (if called)" for name in grant.optional_actions)])
