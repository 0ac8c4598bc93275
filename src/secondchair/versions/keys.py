"""The keys of a manifest.

They read like English, but they are stored data: each is hashed into every version that uses it. Never reword one.
To change what a message calls it, edit LABELS in changes.py.
"""

import re
from enum import StrEnum


class Key(StrEnum):
    """Each {} stands for a name. Where a stored key fits two of these, the first is meant."""

    FILE = "the file {}"
    POLICY = "the policy {}"
    TEAM_SETTING = "the team's {}"
    TICKET_SETTING = "tickets.{}"
    TOOL_SETTING = "tools.{}.{}"
    MODEL_SETTING = "models.{}.{}"
    MASK = "replay.mask"
    DECISIONS = "the decision list"
    ENDPOINTS = "the model endpoints"
    CLIENTS = "the model clients' settings"
    PRECEDENT_METHOD = "the precedent method"
    AGENTS = "the list of agents"
    PROMPT = "the prompt of {}"
    AGENT_SETTING = "the {} of {}"

    def of(self, *names: str) -> str:
        return self.value.format(*names)


def parse_key(stored: str) -> tuple[Key | None, tuple[str, ...]]:
    """The kind of a stored key and the names in it. None for one that only a later release knows."""
    for key in Key:
        if found := re.fullmatch("(.*?)".join(map(re.escape, key.split("{}"))), stored, re.S):
            return key, found.groups()
    return None, ()
