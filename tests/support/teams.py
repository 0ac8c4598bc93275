"""Teams of the user's own code, written into a desk."""

import textwrap

PRELUDE = """
from autogen_agentchat.agents import *
from autogen_agentchat.conditions import *
from autogen_agentchat.teams import *
from autogen_agentchat.tools import *
from autogen_core.tools import *
from autogen_ext.models.openai import OpenAIChatCompletionClient

URL = "{url}"
INFO = dict(vision=False, function_calling=True, json_output=True, structured_output=True, family="unknown")
client = OpenAIChatCompletionClient(model="stand-in", base_url=URL, api_key="none", model_info=INFO)

def agent(name, **options):
    return AssistantAgent(name, client, system_message=f"You are the {{name}}.", **options)

def refund(order: str) -> str:
    raise SystemExit("it really ran")
"""


def own(desk, code, settings="", factory="team:build"):
    (desk.folder / "team.py").write_text(PRELUDE.format(url=desk.url) + textwrap.dedent(code))
    return desk.configure(team=f'[teams.ours]\nkind = "python"\nfactory = "{factory}"\n', rest=settings)
