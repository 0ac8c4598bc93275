"""A live record is read as the import reads it."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondchair import Live, SecondchairError
from secondchair.config import Config
from secondchair.intake.mapping import map_rows
from secondchair.intake.single_row import RowReader
from secondchair.intake.sources.structured import table_of
from support.shop import history, open_shop, ticket

COLUMNS = {"id": "key", "text": ["f.title", "f.body"], "fields": ["f.tags.name", "f.size"], "segment": "f.queue.name"}
CONFIG = Config.model_validate({"tickets": COLUMNS | {"decision": "outcome", "amount": "sum"}})
TEXT = st.text('ab é\u0301\xa0\n\r\t\0"', max_size=8)
RECORD = st.fixed_dictionaries(
    {
        "KEY": st.integers(0, 10**20) | TEXT,
        "outcome": st.just("approve"),
        "sum": st.none() | st.integers(-999, 10**6) | st.sampled_from([19.99, "$20.50", "(3)", "n/a", "lots"]),
        "f": st.fixed_dictionaries(
            {
                "title": TEXT,
                "body": st.none() | TEXT,
                "size": st.booleans() | st.floats(0, 99) | st.none(),
                "tags": st.lists(st.fixed_dictionaries({"name": TEXT}), max_size=2),
                "queue": st.none() | st.fixed_dictionaries({"name": TEXT}),
            }
        ),
    }
)


@settings(max_examples=100)
@given(RECORD)
def test_a_nested_record_gives_the_ticket_that_an_import_would(record):
    (imported,) = map_rows(table_of([(1, record)], "-", CONFIG.tickets.columns), CONFIG.tickets).to_dict("records")
    if imported["problem"]:
        with pytest.raises(SecondchairError):
            RowReader(CONFIG).read(record, None)
        return
    live, amount, _ = RowReader(CONFIG).read(record, None)
    assert (live.id, live.text, live.segment) == (imported["ticket_id"], imported["text"], imported["segment"])
    assert (live.fields, amount) == (json.loads(imported["fields"]), imported["amount"])


def test_an_amount_takes_the_decimal_mark_that_the_import_found(desk):
    record = {"key": 1, "sum": "1,250", "f": {"title": "Hi", "body": "", "tags": [], "size": 1, "queue": None}}
    assert [RowReader(CONFIG).read(record, mark).amount for mark in ".,"] == [1250, Decimal("1.25")]
    table = [row | {"Amount": f"${row['Amount'] * 10:,.2f}"} for row in history()]
    with Live.load(open_shop(desk, table=table, max_amount=2000).config) as live:
        assert live.decide(ticket(Amount="$1,250")).route.code == "execute"
