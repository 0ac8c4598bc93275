import random

import pytest

from secondchair import SecondchairError
from secondchair.records import DecidedTicket, Ticket
from support.desk import rows
from support.replaying import replay

BASELINE = '[teams.baseline]\nkind = "precedent"'


def history(wording, number=200):
    rng = random.Random(0)
    picks = (rng.choice(wording) for _ in range(number))
    return [
        DecidedTicket(Ticket(f"P-{i}", f"{text} {rng.choice('abc')}"), decision)
        for i, (text, decision) in enumerate(picks)
    ]


@pytest.mark.parametrize(
    "wording", [("the parcel was broken", "I changed my mind"), ("商品在运输途中损坏", "无理由退货")]
)
def test_it_decides_like_its_precedents_and_cites_them(desk, wording):
    precedents = history(list(zip(wording, ("approve", "deny"), strict=True)))
    first, second, strange = replay(
        desk.configure(team=BASELINE), *(w + " a" for w in wording), "zzz", precedents=precedents
    )
    assert (first.proposal.decision, second.proposal.decision, first.turns) == ("approve", "deny", 3)
    assert "such as P-" in first.proposal.rationale
    assert strange.proposal.reason == "insufficient_evidence"


def test_where_people_decide_at_random_it_says_unknown(desk):
    precedents = history([("please refund me", "approve"), ("please refund me", "deny")])
    assert (
        replay(desk.configure(team=BASELINE), "please refund me a", precedents=precedents)[0].proposal.decision is None
    )


def test_too_little_to_learn_from_is_said_plainly(desk):
    with pytest.raises(SecondchairError, match="cannot learn from 3 earlier tickets"):
        replay(desk.configure(team=BASELINE), precedents=history([("broken", "approve")], 3))


def test_it_learns_from_the_older_half_is_never_scored_on_it_and_later_imports_change_nothing(desk):
    desk.configure(team=BASELINE).export(rows(100)).project.import_tickets()
    foreseen = desk.project.version()
    assert (desk.project.readiness().pending, desk.seed().version) == (50, foreseen)
    assert set(desk.outcomes()) == {f"T-{i}" for i in range(50, 100)}
    later = desk.export(rows(60, start=100, day=100), "exports/later.csv").seed()
    assert (later.version, later.tickets) == (foreseen, 110)


def test_without_dates_it_learns_from_a_hashed_share(desk):
    desk.configure(team=BASELINE + "\nlearn_from = 0.25").edit('decided_at = "Solved"', "").export(rows(100)).seed()
    learned = [int(name[2:]) for (name,) in desk.sql("SELECT ticket_id FROM precedents")]
    assert len(learned) == 25 and min(learned) < 25 < 75 < max(learned)
