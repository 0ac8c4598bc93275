"""Each provider's real client library, against a stand-in that speaks its protocol."""

import pytest

from secondchair import ConfigError
from support.replaying import replay
from support.standin import REPORTED_MODEL, Refusal, answer


def use(desk, settings):
    return desk.edit("[models.default]", f"[models.default]\n{settings}")


@pytest.mark.parametrize(
    ("provider", "path", "header", "limit"),
    [
        ("openai", "/v1/chat/completions", "authorization", "max_tokens"),
        ("azure", "/v1/openai/deployments/stand-in/chat/completions?api-version=1", "api-key", "max_completion_tokens"),
        ("anthropic", "/v1/messages", "authorization", "max_tokens"),
        ("ollama", "/api/chat", None, "num_predict"),
    ],
)
def test_every_provider_is_called_at_temperature_zero_and_recorded(
    desk, model, monkeypatch, provider, path, header, limit
):
    monkeypatch.setenv("MINE", "sk-mine")
    settings = 'api_version = "1"\napi_key_env = "MINE"\nmax_tokens = 77\nparameters = { top_k = 3 }'
    (done,) = replay(use(desk, f'provider = "{provider}"\n{settings}'), "say:deny")
    assert (done.proposal.decision, *done.models, done.prompt_tokens) == ("deny", REPORTED_MODEL, 100)
    (request,) = model.requests
    sent = request.body.get("options", request.body)
    assert (request.path, sent["temperature"], sent[limit], sent["top_k"]) == (path, 0, 77, 3)
    assert header is None or "sk-mine" in request.headers[header]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_model_that_refuses_a_temperature_is_called_without_one(desk, model, provider):
    model.script = lambda r: Refusal(400, "temperature is not supported") if "temperature" in r.body else answer("deny")
    done = replay(use(desk, f'provider = "{provider}"'), "One", "Two")
    assert ([d.proposal.decision for d in done], len(model.requests)) == (["deny", "deny"], 3)


def test_the_usual_key_is_not_sent_to_another_endpoint(desk, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    replay(desk, "Ticket")
    assert "sk-for" not in str(model.requests[0].headers)


def test_a_missing_key_is_named_before_any_call(desk, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ConfigError, match="OPENAI_API_KEY is not set"):
        replay(desk.edit(f'base_url = "{desk.url}"', ""))
