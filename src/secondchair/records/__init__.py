"""What passes between the warehouse and a team: a ticket in, a proposal and its trace out."""

from secondchair.records.outcome import Outcome, Ruling
from secondchair.records.proposal import UNKNOWN, Failure, Proposal, Reason, is_confident
from secondchair.records.replay import (
    ActionCall,
    CachedAnswer,
    Message,
    ModelCall,
    Replay,
    StopReason,
    ToolCall,
    ToolStatus,
    Turn,
    TurnKind,
)
from secondchair.records.ticket import DecidedTicket, Ticket

__all__ = [
    "UNKNOWN",
    "ActionCall",
    "CachedAnswer",
    "DecidedTicket",
    "Failure",
    "Message",
    "ModelCall",
    "Outcome",
    "Proposal",
    "Reason",
    "Replay",
    "Ruling",
    "StopReason",
    "Ticket",
    "ToolCall",
    "ToolStatus",
    "Turn",
    "TurnKind",
    "is_confident",
]
