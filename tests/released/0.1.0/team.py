from pathlib import Path

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient

INFO = dict(vision=False, function_calling=True, json_output=False, structured_output=False, family="unknown")
client = OpenAIChatCompletionClient(model="stand-in", base_url="http://127.0.0.1:43695/v1", api_key="none", model_info=INFO)
POLICY = Path("policy.md").read_text()


def note(text: str) -> str:
    raise SystemExit("it really ran")


def build():
    return AssistantAgent("clerk", client, system_message=POLICY, tools=[note], reflect_on_tool_use=True)
