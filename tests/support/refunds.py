"""A desk whose team refunds each ticket's whole amount."""

from support.desk import rows
from support.rollout import DENIALS, acting, calling

REFUND = '[parts.refund]\ncolumn = "Paid"\nargument = "refund.amount"\nmatch = "number"\ntolerance = 0.01\n'


def refunds(number, paid=lambda i: 1, **more):
    """`paid` gives the share of each amount that people paid."""
    table = [
        row | {"Order": f"O-{i}", "Amount": f"{10 + i % 90}.50", "Paid": f"{(10.5 + i % 90) * paid(i):.2f}"}
        for i, row in enumerate(rows(number, **more))
    ]

    def arguments(row):
        note = f"Sorry about {row['Id']}"
        return {"order": row["Order"], "amount": float(row["Amount"]), "note": note, "currency": "EUR"}

    return calling("refund", 1, table, arguments)


def refund_desk(desk, table, parts="", **tool):
    acting(desk, refund="\n".join(f"{key} = {value}" for key, value in tool.items()))
    desk.edit("[tools.refund]", f"{parts}\n[tools.refund]")
    desk.edit('id = "Id"', 'id = "Id"\nfields = ["Order", "Amount"]\namount = "Amount"')
    refused = [row | {"Order": f"P-{i}", "Amount": f"{10 + i % 90}.50", "Paid": ""} for i, row in enumerate(DENIALS)]
    return desk.export(table + refused)
