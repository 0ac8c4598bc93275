"""The AutoGen team that every harness is given. A benchmark project has a copy, and the team.json that it reads.

It has one shared model client and is built anew for every ticket, as AutoGen's and the harnesses' docs advise.
"""

import json
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

SETTINGS = json.loads(Path("team.json").read_text())
INFO = {"vision": False, "function_calling": True, "json_output": False, "structured_output": False}
CLIENT = OpenAIChatCompletionClient(
    model="stand-in", base_url=SETTINGS["url"], api_key="none", model_info=INFO | {"family": "unknown"}, temperature=0
)


def build():
    agents = [AssistantAgent(name, CLIENT, system_message=prompt) for name, prompt in SETTINGS["prompts"].items()]
    return RoundRobinGroupChat(agents, max_turns=len(agents))
