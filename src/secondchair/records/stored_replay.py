"""A replay as the warehouse and the route log store it: flat, with its lists as JSON text."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from pydantic import ConfigDict, TypeAdapter

from secondchair.records.proposal import Proposal
from secondchair.records.replay import CachedAnswer, ModelCall, Replay, ToolCall, ToolStatus, Turn, TurnKind, total_cost

MODEL_SEPARATOR = ", "
"""Between the names in the stored `model`, for a team that used several."""

_ON_FIRST_USE = ConfigDict(defer_build=True)
TRANSCRIPT = TypeAdapter(list[Turn], config=_ON_FIRST_USE)
MODEL_CALLS = TypeAdapter(list[ModelCall], config=_ON_FIRST_USE)
TOOL_CALLS = TypeAdapter(list[ToolCall], config=_ON_FIRST_USE)
ANSWERS = TypeAdapter(dict[str, CachedAnswer], config=_ON_FIRST_USE)


@dataclass(frozen=True, kw_only=True)
class StoredReplay:
    """Its field names are the warehouse's columns and the route log's keys."""

    proposal: Proposal
    transcript: str
    calls: str
    tools: str
    answers: str
    speakers: str
    """Each agent's totals, so that they can be summed without reading transcripts."""
    turns: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    paid: float | None
    seconds: float
    stop_reason: str
    model: str | None

    @classmethod
    def of(cls, replay: Replay) -> Self:
        return cls(
            proposal=replay.proposal,
            transcript=TRANSCRIPT.dump_json(replay.transcript).decode(),
            calls=MODEL_CALLS.dump_json(replay.calls).decode(),
            tools=TOOL_CALLS.dump_json(replay.tools).decode(),
            answers=ANSWERS.dump_json(replay.answers).decode(),
            speakers=json.dumps(_totals_by_speaker(replay), ensure_ascii=False),
            turns=replay.turns,
            prompt_tokens=replay.prompt_tokens,
            completion_tokens=replay.completion_tokens,
            cost=replay.cost,
            paid=replay.paid,
            seconds=replay.seconds,
            stop_reason=str(replay.stop_reason),
            model=MODEL_SEPARATOR.join(replay.models) or None,
        )


def _totals_by_speaker(replay: Replay) -> list[dict[str, object]]:
    kinds: defaultdict[str, list[TurnKind]] = defaultdict(list)
    calls: defaultdict[str, list[ModelCall]] = defaultdict(list)
    statuses: defaultdict[str, list[ToolStatus]] = defaultdict(list)
    for turn in replay.transcript:
        kinds[turn.speaker].append(turn.kind)
    for call in replay.calls:
        calls[call.speaker].append(call)
    for tool in replay.tools:
        statuses[tool.speaker].append(tool.status)
    return [
        {
            "speaker": speaker,
            "turns": kinds[speaker].count(TurnKind.MESSAGE),
            "role_drifts": kinds[speaker].count(TurnKind.ROLE_DRIFT),
            "model_calls": len(calls[speaker]),
            "prompt_tokens": sum(call.prompt_tokens for call in calls[speaker]),
            "completion_tokens": sum(call.completion_tokens for call in calls[speaker]),
            "seconds": sum(call.seconds or 0 for call in calls[speaker]),
            "cost": total_cost(calls[speaker]),
            "tool_calls": len(statuses[speaker]),
            "tool_failures": statuses[speaker].count(ToolStatus.FAILED),
        }
        for speaker in dict.fromkeys([*kinds, *calls, *statuses])
    ]
