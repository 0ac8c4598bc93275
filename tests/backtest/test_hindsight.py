"""A team knows nothing that it could not have known when the ticket arrived."""

import json
import random

import pytest

from secondchair import ConfigError, SecondchairError
from secondchair.backtest.preflight import preflight
from secondchair.backtest.progress import Progress
from support.desk import rows
from support.needs import shared
from support.standin import Reply, answer

AS_OF = '[tools.get_order]\nmode = "as_of"\nfile = "orders.csv"\nkey = "Order ID"\nvalid_from = "Updated"\n'
ORDERS = """Order ID,Status,Updated,Until
007,LATER-refunded,2026-03-02 09:00,
007,placed,2026-02-01 09:00,2026-02-20 09:00
007,shipped,2026-02-20 09:00,2026-03-02 09:00
8,LATER-created,2026-03-01 12:01,
9,LATER-same-day,2026-03-01,
9,packed,2026-02-28,
"""


def with_history(desk, orders=ORDERS, more=""):
    (desk.folder / "orders.csv").write_text(orders)
    table = [row | {"Opened": "2026-03-01 12:00", "Note": "HIDDEN", "Outcome": "PAIDOUT"} for row in rows(3)]
    desk.export([row | {"Text": f"order:{order}"} for row, order in zip(table, ("007", "8", "9"), strict=True)])
    decisions = '[decisions]\napprove = { aliases = ["PAIDOUT"] }\ndeny = {}\n'
    return desk.configure('opened_at = "Opened"', decisions + AS_OF + more).edit(
        'policy."', 'policy.", tools = ["get_order"]'
    )


@pytest.mark.parametrize(
    ("more", "shown"),
    [
        ('valid_to = "Until"', ["shipped", None, "packed"]),
        ('many = true\ncolumns = ["Status"]', ["placed shipped", "", "packed"]),
    ],
)
def test_the_model_is_sent_no_later_history_no_hidden_column_and_no_decision(desk, model, prefect, more, shown):
    def script(request):
        order = request.text.split("order:")[1]
        return answer("deny") if request.tool_results else Reply(tool_calls=[("get_order", {"Order_ID": order})])

    model.script = script
    assert with_history(desk, more=more).project.backtest().disagree == 3
    results = [json.loads(row["tools"][0]["result"] or "null") for row in desk.outcomes().values()]
    statuses = [
        " ".join(r["Status"] for r in found) if isinstance(found, list) else found and found["Status"]
        for found in results
    ]
    assert statuses == shown
    log = json.dumps([request.body for request in model.requests])
    assert [word for word in ("LATER", "HIDDEN", "PAIDOUT", "2026-03-02") if word in log] == []


def test_history_needs_arrival_times_and_whole_rows(desk):
    with pytest.raises(ConfigError, match=r"tickets\.opened_at"):
        desk.configure(rest=AS_OF).project.import_tickets()
    with pytest.raises(SecondchairError, match=r"orders\.csv, line 8: has no date in Updated"):
        with_history(desk, ORDERS + "10,odd,,\n").project.import_tickets()


def checked(desk):
    desk.project.import_tickets()
    return preflight(desk.project.config, desk.project.warehouse, None, Progress())


def tickets(column=None, text=lambda decision, rng: "A ticket"):
    rng = random.Random(0)
    table = rows(300) + rows(100, "deny", start=1000)
    return [
        row | {"Text": text(row["Outcome"], rng), "Extra": column(row["Outcome"], rng) if column else ""}
        for row in table
    ]


@pytest.mark.parametrize(
    "column",
    [
        lambda decision, rng: {"approve": 10, "deny": 20}[decision],
        lambda decision, rng: decision if rng.random() < 0.985 else "deny",
        lambda decision, rng: f"{rng.uniform(1, 900):.2f}" if decision == "approve" else "",
    ],
    ids=["a code", "all but equal", "the amount refunded"],
)
def test_a_field_that_gives_the_decision_away_stops_the_backtest_until_it_is_accepted(desk, column):
    with pytest.raises(ConfigError, match=r'(?s)The field "Extra".*accept_leaks = \["Extra"\]'):
        checked(desk.configure('fields = ["Extra"]').export(tickets(column)))
    checked(desk.configure('fields = ["Extra"]\naccept_leaks = ["extra"]'))
    assert "may give the decision away: extra" in desk.project.readiness().notes[-1]


@pytest.mark.parametrize(
    "column",
    [
        lambda decision, rng: rng.getrandbits(40),
        lambda decision, rng: decision if rng.random() < 0.8 else "other",
        lambda *_: "same",
    ],
    ids=["unique", "merely predictive", "constant"],
)
def test_other_fields_do_not(desk, column):
    assert checked(desk.configure('fields = ["Extra"]').export(tickets(column))).stored


@pytest.mark.parametrize(
    "text",
    [
        lambda decision, rng: f"It broke.\nResolution: {'refunded' if decision == 'approve' else 'not refunded'}",
        lambda decision, rng: "It broke." + f" Agent note - {decision}" * (rng.random() < 0.2),
        lambda decision, rng: "It broke." + " This ticket was closed as rejected." * (decision == "deny"),
    ],
)
def test_a_fixed_template_in_the_text_stops_it_too(desk, text):
    with pytest.raises(ConfigError, match="The text gives the decision away"):
        checked(desk.export(tickets(text=text)))


def test_a_text_that_merely_mentions_the_decision_does_not(desk):
    assert checked(desk.export(tickets(text=lambda decision, rng: f"Status: open. Please {decision} this."))).stored


def test_in_the_injury_reports_the_code_is_a_leak_and_a_hurt_finger_is_not(desk):
    settings = f'[tickets]\nfiles = ["{shared("data/injury-reports/msha.xlsx")}"]\ntext = "NARRATIVE"\n'
    settings += 'decision = "INJ_BODY_PART"\nfields = ["MINE_ID", "INJ_BODY_PART_CD", "FIPS_STATE_CD"]\n'
    desk.config.write_text(settings + '[teams.baseline]\nkind = "precedent"')
    with pytest.raises(ConfigError) as refusal:
        checked(desk)
    assert str(refusal.value).count("gives the decision away") == 1 and '"INJ_BODY_PART_CD"' in str(refusal.value)
