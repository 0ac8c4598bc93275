"""A plain OpenAI client's requests skip its library. Nobody should be able to tell."""

import ssl
import threading

import pytest
import trustme

from secondchair import SecondchairError
from support.desk import Desk, rows
from support.replaying import replay
from support.standin import Reply, StandIn, answer
from support.teams import own

TEAM = """
import httpx2, pydantic
class Ruling(pydantic.BaseModel):
    decision: str

def build():
    mine = OpenAIChatCompletionClient(model="stand-in", base_url=URL, model_info=INFO, **dict(api_key="k") | dict({}))
    {}
    return AssistantAgent("judge", mine, reflect_on_tool_use=True, **dict({}))
"""
OWN_TRANSPORT = "http_client=httpx2.AsyncClient()"


def went_through_the_library(request):
    return "x-stainless-retry-count" in request.headers


@pytest.mark.parametrize(
    "settings",
    [
        "temperature=0.3, seed=1, stop=('END',), timeout=9, extra_body={'top_k': 3}",
        "organization='o', project='p', default_headers={'X-Route': 'eu', 'authorization': 'Basic 1'}",
    ],
)
def test_the_endpoint_gets_what_the_library_would_have_sent(desk, model, settings):
    model.script = lambda r: answer("deny") if r.tool_results else Reply(tool_calls=[("refund", {"order": "Ä"})])
    for transport in ("", OWN_TRANSPORT):
        code = TEAM.format(f"{settings}, {transport}", "", "tools=[refund]")
        (done,) = replay(own(desk, code, '[tools.refund]\nmode = "action"'), "Größe 大")
        assert done.proposal.decision == "deny"
    assert list(map(went_through_the_library, model.requests)) == [False, False, True, True]
    for ours, theirs in zip(model.requests[:2], model.requests[2:], strict=True):
        assert (ours.path, ours.body) == (theirs.path, theirs.body)
        stated = ("authorization", "x-route", "openai-organization", "openai-project", "content-type", "user-agent")
        assert list(map(ours.headers.get, stated)) == list(map(theirs.headers.get, stated))


@pytest.mark.parametrize(
    "parts",
    [
        ("default_query={'tenant': 'a'}", "", ""),
        ("timeout=httpx2.Timeout(9)", "", ""),
        ("", "calls = mine._client.chat.completions; real = calls.create; calls.create = lambda **r: real(**r)", ""),
        ("", "", "output_content_type=Ruling"),
    ],
)
def test_a_client_that_is_set_up_in_any_other_way_keeps_its_library(desk, model, parts):
    (done,) = replay(own(desk, TEAM.format(*parts)), "say:deny")
    assert done.proposal.decision == "deny" and went_through_the_library(model.requests[0])


def test_a_clients_own_timeout_ends_a_call_which_is_then_retried(desk, model):
    retried = threading.Event()
    model.script = lambda request: (retried.set() if model.requests[1:] else retried.wait(60)) or answer("deny")
    (done,) = replay(own(desk, TEAM.format("timeout=0.5", "", "")), "Ticket")
    assert done.proposal.decision == "deny" and retried.is_set()


def test_in_the_sandbox_an_https_endpoint_is_used_only_if_its_certificate_is_trusted(tmp_path, monkeypatch, prefect):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    with StandIn(tls=tls) as model:
        desk = Desk(tmp_path, model.url.replace("127.0.0.1", "localhost"))
        project = own(desk, TEAM.format("", "", ""), "[replay]\nretries = 0").export(rows(3)).project
        with pytest.raises(SecondchairError, match="CERTIFICATE_VERIFY_FAILED"):
            project.backtest()
        with authority.cert_pem.tempfile() as trusted:
            monkeypatch.setenv("SSL_CERT_FILE", trusted)
            assert project.backtest().agree == len(model.requests) == 3
