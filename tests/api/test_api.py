"""Production over HTTP, through the command."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from secondchair.api.guard import MAX_BODY_BYTES
from support.needs import ROOT, need
from support.processes import answers, until
from support.shop import TOKEN, api, ledger, open_shop, paid, release, ticket


def proposed(row, version, **arguments):
    call = {"tool": "refund", "arguments": {"order": row["Order"], "amount": 20, "note": "Sorry"} | arguments}
    record = {name: row[name] for name in ("Id", "Order", "Amount")}
    return {
        "ticket": record,
        "version": version,
        "proposal": {"decision": "approve", "confidence": 0.9, "model": "", "actions": [call]},
    }


def test_it_refuses_to_start_without_a_token(desk):
    done = desk.run("api")
    assert done.returncode == 2 and "SECONDCHAIR_API_TOKEN" in done.stderr


def test_it_decides_routes_and_is_told_how_actions_ended(desk, store_setting):
    shop = open_shop(desk, store_setting)
    version, (ours, theirs, failing) = shop.project.permit().version, (ticket() for _ in range(3))
    with api(shop) as client:

        def post(path, body):
            return client.post(path, json=body).raise_for_status().json()

        assert client.base_url.host == "127.0.0.1"
        first, again = (post("/v1/decide", {"ticket": ours}) for _ in range(2))
        assert (first["execute"], first["code"], first["decision"], first["answer"]["mood"]) == (
            True,
            "execute",
            "approve",
            "calm",
        )
        assert (again["execute"], again["code"], again["state"], paid(shop)) == (
            False,
            "already_routed",
            "done",
            [ours["Id"]],
        )
        assert post("/v1/decide", {"ticket": {"Id": "no text"}})["code"] == "bad_input"

        assert post("/v1/route", proposed(ours, version))["code"] == "already_routed"
        assert post("/v1/route", proposed(ticket(), version, amount=199))["code"] == "arguments"
        assert post("/v1/route", proposed(ticket(), "another"))["code"] == "other_version"
        assert [post("/v1/route", proposed(row, version))["code"] for row in (theirs, failing, theirs)] == [
            "execute",
            "execute",
            "unfinished",
        ]
        assert len(shop.project.unfinished()) == 2
        assert [post("/v1/done", {"ticket_id": theirs["Id"], "ok": ok})["state"] for ok in (True, False)] == [
            "done"
        ] * 2
        assert post("/v1/done", {"ticket_id": failing["Id"], "ok": False, "error": "No funds"})["state"] == "failed"
        assert client.post("/v1/done", json={"ticket_id": "never", "ok": True}).status_code == 404

        metrics = client.get("/metrics").text
        assert 'secondchair_routes_total{code="execute",endpoint="route"} 2.0' in metrics
        assert "secondchair_unfinished_routes 1.0" in metrics
    shop.project.import_tickets()
    assert shop.sql("SELECT count() FROM routes WHERE executed") == [(3,)]


def test_it_turns_bad_requests_away_and_says_when_it_cannot_decide(desk):
    shop = open_shop(desk)
    with api(shop) as client:
        body = {"ticket": ticket()}
        for header in ("", "Bearer wrong-token", TOKEN):
            assert client.post("/v1/decide", json=body, headers={"Authorization": header}).status_code == 401
        big = json.dumps({"ticket": {"Text": "x" * MAX_BODY_BYTES}}).encode()
        as_json = {"Content-Type": "application/json"}
        for path in ("/v1/decide", "/v1/route"):
            assert {client.post(path, content=c, headers=as_json).status_code for c in (big, iter([big]))} == {413}
            for wrong in (b"", b"{", b"[]", b'{"tickets": {"Text": "PRIVATE"}}', b'{"ticket": NaN}'):
                refused = client.post(path, content=wrong, headers=as_json)
                assert refused.status_code == 422 and "PRIVATE" not in refused.text
        routed = json.dumps(body | {"version": "v", "proposal": {"decision": "deny"}})
        assert client.post("/v1/route", content=routed, headers={"Content-Type": "text/plain"}).status_code == 422
        assert paid(shop) == []

        with httpx2.Client(base_url=client.base_url, trust_env=False) as stranger:
            assert stranger.get("/metrics").status_code == 401 and stranger.get("/healthz").status_code == 200
            assert {"/v1/decide", "/v1/route", "/v1/done", "/healthz"} < stranger.get("/openapi.json").json()[
                "paths"
            ].keys()
            shop.edit("calm", "cross", "shop.py")
            assert stranger.get("/healthz").status_code == 503


def test_a_caller_that_hangs_up_stops_its_action_and_a_stop_lets_the_others_finish(desk):
    shop, paying = open_shop(desk), ticket({"note": "hold"})
    with api(shop) as client, ThreadPoolExecutor(1) as caller:
        with pytest.raises(httpx2.ReadTimeout):
            client.post("/v1/decide", json={"ticket": ticket(marks="think:2")}, timeout=0.3)
        waiting = caller.submit(client.post, "/v1/decide", json={"ticket": paying})
        until(lambda: ledger(shop, "begun"))
        client.server.terminate()
        until(lambda: not answers(f"{client.base_url}/healthz"))
        release(shop)
        assert waiting.result().json()["execute"] and client.server.wait(60) == 0
    assert paid(shop, "begun") == [paying["Id"]] and shop.project.unfinished() == []


def test_the_typescript_example_routes_acts_and_reports(desk):
    node, shop, row = need(shutil.which("node"), "Node.js"), open_shop(desk), ticket()
    with api(shop, "--route-only") as client:
        settings = {"SECONDCHAIR_URL": str(client.base_url), "SECONDCHAIR_API_TOKEN": TOKEN}
        command = [
            node,
            ROOT / "examples/typescript/caller.ts",
            json.dumps(proposed(row, shop.project.permit().version)),
        ]
        said = [subprocess.check_output(command, env=os.environ | settings, text=True) for _ in range(2)]
        assert client.post("/v1/decide", json={"ticket": row}).status_code == 404
    assert said[0].startswith("Carrying out refund") and "Executed: approve" in said[0]
    assert said[1].startswith("Already routed") and shop.project.unfinished() == []
