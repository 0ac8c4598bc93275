import pytest

from secondchair.warehouse.selection import Selection
from support.desk import rows

TEXTS = {
    "ZD-48213": ("My kettle broke. I want a refund.", "C-1"),
    "ZD-7": ("A refund for the toaster, as with 48213.", 'The "Café" Ltd'),
    "ZD-71": ("Your customer service is slow.", "C-2"),
}


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("refund  KETTLE", ["ZD-48213"]),
        ("#821", ["ZD-48213", "ZD-7"]),
        ("zd-7", ["ZD-7", "ZD-71"]),
        ("customer", ["ZD-71"]),
        ("café toaster", ["ZD-7"]),
        ("c-2", ["ZD-71"]),
        ("%", []),
    ],
)
def test_a_search_finds_each_word_in_ids_texts_and_the_values_of_fields(desk, search, found):
    table = [
        row | {"Id": name, "Text": f"{text} say:approve", "Customer": customer, "Sum": 9 - at}
        for at, (row, (name, (text, customer))) in enumerate(zip(rows(3), TEXTS.items(), strict=True))
    ]
    desk.configure('fields = ["Customer"]\namount = "Sum"').export(table).seed()
    assert [row.ticket_id for row in desk.project.results().tickets(Selection(search=search)).rows] == found


def test_every_imported_ticket_is_counted_pending_or_left_out_for_a_reason_and_can_be_listed(desk):
    team = '[teams.baseline]\nkind = "precedent"\n'
    desk.configure(team=team).export(
        rows(100, Type="retail") + rows(7, start=500, Type="wholesale")
    ).project.import_tickets()
    desk.configure('since = 2026-01-10\nexclude = { Type = "wholesale" }', team=team)
    readiness, results = desk.seed(lambda planned: planned[:30]), desk.project.results()
    assert results.left_out() == {"precedent": 45, "before_since": 10, "excluded": 7}
    assert (readiness.tickets, readiness.pending) == (30, 15)
    assert results.tickets(Selection(outcome="pending")).total == 15
    (cited,) = results.tickets(Selection(search="T-20", left_out="any")).rows
    assert cited.reason == results.ticket("T-20").left_out == "precedent"
