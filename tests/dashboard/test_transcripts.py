"""A language-model team's long runs, against the stand-in, in Chromium."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from support.browsing import dashboard, follow, sees, visit
from support.desk import rows
from support.standin import Refusal, Reply, answer, as_marked

TEAM = """
[models.default]
model = "stand-in"
base_url = "{url}"

[teams.panel]
kind = "round_robin"
max_tokens = 1000000
agents = [
  {{ name = "clerk", instructions = "Find the facts.", tools = ["get_order"] }},
  {{ name = "judge", instructions = "Apply the policy.", tools = ["get_order"] }},
]

[tools.get_order]
mode = "read"
function = "orders:get_order"
"""
ORDERS = """
def get_order(order_id: str) -> str:
    if order_id == "bad":
        raise KeyError("no such order")
    return "shipped"
"""
CALLS = [("get_order", {"order_id": f"A-{number}"}) for number in range(120)]
LOOKUP_SECONDS = 0.4


@pytest.mark.slow
def test_both_versions_transcripts_stand_side_by_side_with_every_call(desk, model, browser):
    refused = set()

    def script(request):
        if "Find the facts" in request.text:
            if request.tool_results:
                return "It was shipped. " * 2000
            time.sleep(LOOKUP_SECONDS)
            return Reply(tool_calls=CALLS)
        if "strictly" not in request.text:
            return as_marked(request)
        if not request.tool_results:
            return Reply(tool_calls=[("get_order", {"order_id": "bad"})])
        if request.text not in refused:
            refused.add(request.text)
            return Refusal(500, "the server stumbled")
        return f"On balance, no.\n```json\n{json.dumps(json.loads(answer('deny')), indent=1)}\n```"

    model.script = script
    (desk.folder / "orders.py").write_text(ORDERS)
    desk.configure(rest="[practice]\nshare = 0.5\n", team=TEAM).export(rows(4) + rows(2, "deny", start=100, day=95))
    desk.project.practice()
    desk.edit("Apply the policy.", "Apply the policy strictly.").project.practice()
    with dashboard(desk, browser, "compare") as page:
        sees(page, "It fixed 0 and broke 3 of 3 practice tickets.")
        follow(page, page.locator(".tickets > a").first)
        old, new = (page.get_by_test_id("stColumn").filter(has_text=f"The {side} version") for side in ("old", "new"))
        assert old.bounding_box()["y"] == new.bounding_box()["y"]
        for side, decision in ((old, "approve"), (new, "deny")):
            expect(side.locator(".answer dd").first).to_have_text(decision)
            expect(side.get_by_text("looked something up")).to_have_count(len(CALLS))
        expect(new.locator(".turn.bad")).to_contain_text("no such order")
        assert '"confidence"' not in new.inner_text() and "```" not in new.inner_text()
        new.get_by_text("1 failed try").click()
        sees(page, "from the cache", "after 2 tries", "the server stumbled")
        whole = float(re.match(r"[\d.]+", new.locator("summary").inner_text())[0])
        calls = [float(seconds) for seconds in new.locator('[data-label="Seconds"]').all_inner_texts()]
        assert whole >= sum(calls) - 0.03 and calls[0] >= LOOKUP_SECONDS
        visit(page, "team-health")
