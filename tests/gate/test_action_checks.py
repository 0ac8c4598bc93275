from decimal import Decimal

import pytest

from secondchair.gate.action_checks import at_stake


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([], 10),
        ([("pay", {"Amount": "-30"}), ("mail", {"amount": 30})], 30),
        ([("pay", {"order": "A", "amount": 30}), ("pay", {"order": "B", "amount": 30})], 60),
        ([("pay", {"lines": [{"amount": 20}, {"amount": 25}]})], 45),
        *(([("pay", {"amount": odd})], None) for odd in ("nan", "all of it", None, {"value": 900}, 10**400)),
    ],
)
def test_the_cap_is_held_against_all_that_a_tool_would_pay(calls, expected):
    assert at_stake(Decimal(10), [{"tool": tool, "arguments": given} for tool, given in calls]) == expected
