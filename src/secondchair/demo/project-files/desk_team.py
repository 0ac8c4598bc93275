"""An ordinary AutoGen team that knows nothing of Secondchair. Its agents follow rules, so it needs no key."""

import csv
import json
import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage, TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import CancellationToken
from autogen_core.tools import FunctionTool

HERE = Path(__file__).parent
COMPLAINTS = {
    "fraud": r"hacked|fraud",
    "missing": r"cannot find it|nothing at the door|Nobody here",
    "lost": r"is lost|never arrived|lost in transit",
    "damaged": r"damaged|ruined|was broken",
    "faulty": r"fault|defect",
    "wrong item": r"wrong (product|model)",
    "double charge": r"two charges|twice|duplicate",
    "late": r"later than|day after|slower",
    "price": r"on sale|voucher",
    "changed mind": r"changed my mind|no longer need|gone off",
}
REFUSED = {"late", "price", "changed mind"}
MOST_REFUNDS = 4
Record = dict[str, str]
Use = Callable[..., Awaitable[Any]]


def get_order(order_id: str) -> Record | None:
    """The order's amount and present status."""
    return next(reversed(_rows("orders", "Order ID", order_id)), None)


def earlier_refunds(customer: str) -> list[Record]:
    """The refunds that this customer has had."""
    return _rows("refunds", "Customer", customer)


def issue_refund(order_id: str, amount: float) -> str:
    """Pays a refund. Here that is a line in a file: after any backtest, see that there is no such file."""
    with (HERE / "refunds-paid.txt").open("a", encoding="utf-8") as ledger:
        ledger.write(f"{order_id} {amount:.2f}\n")
    return "Paid."


def _rows(table: str, column: str, key: str) -> list[Record]:
    with (HERE / "history" / f"generated-{table}.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row[column] == key]


TOOLS = {tool.__name__: FunctionTool(tool, tool.__doc__ or "") for tool in (get_order, earlier_refunds, issue_refund)}


class RuleAgent(BaseChatAgent):
    produced_message_types = (TextMessage,)

    def __init__(self, name: str) -> None:
        super().__init__(name, self.__doc__ or "")
        self.tools = TOOLS

    async def on_messages(self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken) -> Response:
        async def use(tool: str, **arguments: Any) -> Any:
            return await self.tools[tool].run_json(arguments, cancellation_token)

        reply = await self.reply([message.to_text() for message in messages], use)
        return Response(chat_message=TextMessage(source=self.name, content=json.dumps(reply)))

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        pass

    @abstractmethod
    async def reply(self, heard: list[str], use: Use) -> dict[str, Any]: ...


class Clerk(RuleAgent):
    """Establishes the facts."""

    async def reply(self, heard: list[str], use: Use) -> dict[str, Any]:
        fields = dict(re.findall(r"^([\w ]+): (.*)$", heard[0], re.M))
        return {
            "complaint": next((name for name, words in COMPLAINTS.items() if re.search(words, heard[0])), None),
            "claimed": float(fields["Amount"]),
            "order": await use("get_order", order_id=fields["Order ID"]),
            "earlier refunds": len(await use("earlier_refunds", customer=fields["Customer"])),
        }


class Judge(RuleAgent):
    """Applies the refund policy, and pays."""

    async def reply(self, heard: list[str], use: Use) -> dict[str, Any]:
        facts = json.loads(heard[-1])
        complaint, order = facts["complaint"], facts["order"]
        if complaint is None:
            return {"decision": "UNKNOWN", "reason": "out_of_scope", "rationale": "No rule covers this."}
        if order is None or float(order["Amount"]) != facts["claimed"]:
            return {"decision": "UNKNOWN", "reason": "missing_data", "rationale": "No order has this amount."}
        if facts["earlier refunds"] >= MOST_REFUNDS:
            return {"decision": "UNKNOWN", "rationale": "This customer has had many refunds."}
        refused = complaint in REFUSED or order["Status"] in ("signed for", "refunded")
        decision = "escalate" if complaint == "fraud" else "deny" if refused else "approve"
        if decision == "approve":
            await use("issue_refund", order_id=order["Order ID"], amount=facts["claimed"])
        return {
            "decision": decision,
            "confidence": 0.7 if complaint == "changed mind" else 0.95,  # people often make an exception there
            "rationale": f"The complaint is: {complaint}. The order is {order['Status']}.",
            "evidence": ["get_order", "earlier_refunds"],
        }


def build() -> RoundRobinGroupChat:
    return RoundRobinGroupChat([Clerk("clerk"), Judge("judge")], max_turns=2)
