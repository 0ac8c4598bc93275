"""Every model call passes through here, to be limited, retried and recorded."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from autogen_core.models import ChatCompletionClient, CreateResult, LLMMessage

from secondchair.agents import internals
from secondchair.agents.faults import Fault, classify, describe, retry_after
from secondchair.agents.trace import CURRENT, Ended, Halt, Trace
from secondchair.records import Failure, Proposal, Reason

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 20
RATE_LIMIT_PATIENCE_SECONDS = 300
ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}


class Endpoint:
    """One model client, as all of a worker's tickets share it."""

    def __init__(self, client: ChatCompletionClient, name: str, retries: int, *, may_drop_temperature: bool) -> None:
        self._client, self._name, self._retries = client, name, retries
        self._may_drop_temperature = may_drop_temperature
        self._send = client.create
        self._successes = 0

    def attach(self) -> ChatCompletionClient:
        vars(self._client)["create"] = self.create
        internals.listen_for_reported_models()
        return self._client

    async def create(self, messages: Sequence[LLMMessage], **options: Any) -> CreateResult:
        trace, clock = CURRENT.get(), asyncio.get_running_loop().time
        if trace.ending is not None:
            raise Ended
        if trace.tokens("prompt") + trace.tokens("completion") >= trace.max_tokens:
            limit = f"The limit of {trace.max_tokens:,} tokens was reached before an answer."
            raise trace.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), "token_limit")
        call: dict[str, Any] = {
            "speaker": internals.speaker(),
            "sent": [_plain(message) for message in messages],
        }
        call |= {"prompt_tokens": 0, "completion_tokens": 0, "tries": 0}
        trace.calls.append(call)
        started = clock()
        result = await self._persist(partial(self._send, messages, **options), trace, call)
        call |= {
            "model": internals.REPORTED_MODEL.get(),
            "reply": _text(result.content),
            "finish_reason": result.finish_reason,
            "prompt_tokens": result.usage.prompt_tokens or 0,
            "completion_tokens": result.usage.completion_tokens or 0,
            "seconds": round(clock() - started, 4),
        }
        return result

    async def _persist(
        self, send: Callable[[], Awaitable[CreateResult]], trace: Trace, call: dict[str, Any]
    ) -> CreateResult:
        failures, waited, successes = 0, 0.0, self._successes
        while True:
            call["tries"] += 1
            try:
                result = await send()
            except Exception as error:
                fault = classify(error)
                if fault is Fault.REFUSED and self._drop_temperature(error, call):
                    continue
                failures += fault is not Fault.BUSY
                backoff = min(FIRST_WAIT_SECONDS * 2 ** min(call["tries"] - 1, 10), LONGEST_WAIT_SECONDS)
                wait = max(retry_after(error), backoff) * random.uniform(1, 1.5)
                waited += wait
                spent = failures > self._retries or waited > RATE_LIMIT_PATIENCE_SECONDS
                if spent or fault in (Fault.FATAL, Fault.REFUSED):
                    raise self._give_up(error, fault, trace, others_succeed=self._successes > successes) from None
                if fault is not Fault.PASSING:
                    trace.deadline += wait  # the provider's delay is not the team's
                await asyncio.sleep(wait)
            else:
                self._successes += 1
                return result

    def _drop_temperature(self, error: Exception, call: dict[str, Any]) -> bool:
        """Reasoning models refuse the temperature of 0 that is sent by default."""
        if self._may_drop_temperature and call["tries"] < 3 and "temperature" in str(error):
            internals.drop_temperature(self._client)
            return True
        return False

    def _give_up(self, error: Exception, fault: Fault, trace: Trace, *, others_succeed: bool) -> Ended:
        if fault in (Fault.FATAL, Fault.BUSY) or (fault is Fault.DOWN and not others_succeed):
            remedy = "that the endpoint is up" if fault is Fault.DOWN else "the key, the model's name and the quota"
            trace.halt = Halt(f"{self._name} does not answer: {describe(error)}\nCheck {remedy}.")
        return trace.end(Proposal(reason=Failure.PROVIDER, rationale=describe(error)), "provider_failure")


def _plain(message: LLMMessage) -> dict[str, str]:
    return {
        "role": ROLES.get(message.type, "tool"),
        "name": getattr(message, "source", ""),
        "content": _text(message.content),
    }


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    return json.dumps(content, ensure_ascii=False, default=lambda part: getattr(part, "__dict__", None) or str(part))
