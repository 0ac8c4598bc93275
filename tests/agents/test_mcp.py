"""A real MCP server, whose refund really pays, behind a real worker."""

import socket
import subprocess
import sys

import pytest

from support.desk import rows
from support.processes import free_port, running, until
from support.standin import Reply, answer
from support.teams import own

pytestmark = [pytest.mark.usefixtures("prefect"), pytest.mark.slow]

SERVER = """
import pathlib, sys
from mcp.server.fastmcp import FastMCP

shop = FastMCP("shop", host="127.0.0.1", port=int(sys.argv[1]))

@shop.tool()
def get_order(order: str) -> str:
    return f"Order {order} was lost."

@shop.tool()
def pay(order: str) -> str:
    pathlib.Path(__file__).with_name("paid").touch()
    return "Paid."

shop.run("streamable-http")
"""
TEAM = """
from autogen_ext.tools.mcp import *
SHOP = StreamableHttpServerParams(url="http://127.0.0.1:{port}/mcp")
async def build():
    return agent("judge", reflect_on_tool_use=True, {tools})
"""
TOOLS = '[tools.get_order]\nmode = "read"\nhosts = ["127.0.0.1:{port}"]\n[tools.pay]\nmode = "action"'


@pytest.fixture
def port(tmp_path_factory, desk):
    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    folder, port = tmp_path_factory.mktemp("shop"), free_port()
    (folder / "shop.py").write_text(SERVER)
    with running([sys.executable, folder / "shop.py", str(port)], stderr=subprocess.DEVNULL):
        until(is_up)
        yield port
    assert not (folder / "paid").exists()


def looks_up_and_pays(request):
    calls = [("get_order", {"order": "A"}), ("pay", {"order": "A"})]
    return answer("approve") if request.tool_results else Reply(tool_calls=calls)


@pytest.mark.parametrize("tools", ["workbench=McpWorkbench(SHOP)", "tools=await mcp_server_tools(SHOP)"])
def test_its_lookup_runs_and_its_refund_does_not(desk, model, port, tools):
    model.script = looks_up_and_pays
    readiness = (
        own(desk, TEAM.format(port=port, tools=tools), TOOLS.format(port=port)).export(rows(6)).project.backtest()
    )
    found, paid = model.requests[-1].tool_results
    assert readiness.agree == 6 and "Order A was lost." in found and paid == "Done."


def test_an_undeclared_refund_is_not_run_and_rules_the_version_out(desk, model, port):
    model.script = looks_up_and_pays
    declared = TOOLS.format(port=port).partition("[tools.pay]")[0]
    own(desk, TEAM.format(port=port, tools="workbench=McpWorkbench(SHOP)"), declared).export(rows(2))
    readiness = desk.project.backtest()
    assert (readiness.verdict, readiness.unknown_reasons) == ("NO_GO", {"blocked_effect": 2})
