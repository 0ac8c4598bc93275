"""What a team has said and called on one ticket, so far."""

from dataclasses import dataclass, field

from secondchair.records import ModelCall, ToolCall, Turn, TurnKind


@dataclass(slots=True)
class Trace:
    transcript: list[Turn] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    tools: list[ToolCall] = field(default_factory=list)
    turns: int = 0
    stop_reason: str = ""

    def say(self, speaker: str, text: str, kind: TurnKind = TurnKind.MESSAGE) -> None:
        self.transcript.append(Turn(speaker, kind, text))

    @property
    def tokens(self) -> int:
        return sum(call.prompt_tokens + call.completion_tokens for call in self.calls)
