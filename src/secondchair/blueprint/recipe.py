"""Everything that can change a decision, under the names that a message would give it.

Settings at their defaults are left out, so that a new setting changes no existing version.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from secondchair.blueprint.blueprint import Blueprint
from secondchair.blueprint.briefing import system_message
from secondchair.config.section import Section
from secondchair.config.teams import ChatTeam, PrecedentTeam
from secondchair.text import digest

PRECEDENT_METHOD = 1
"""Raised whenever the precedent team would decide differently, which makes it a new version."""
KEYS_AND_CACHES = (".env*", "*.env", "*.pem", "*.key", "*.crt", "*.pyc", "*secret*", "*credential*", "secondchair.toml")
Recipe = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    """What a worker found on building a team from the user's own code."""

    files: dict[str, str] = field(default_factory=dict)
    """Each file that it loaded or read, by a name that is the same on every machine, and its path."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Its model clients and prompts, wherever their settings came from."""


def recipe(blueprint: Blueprint, findings: Findings | None = None) -> Recipe:
    found = dict(_settings(blueprint))
    if findings:
        found |= findings.facts
        found |= {f"the file {name}": file_hash(blueprint.folder / path) for name, path in findings.files.items()}
    return found


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """What differs between two recipes. A prompt is named only if nothing that it is made from is."""
    differing = [key for key in dict.fromkeys([*new, *old]) if old.get(key) != new.get(key)]
    return [key for key in differing if not key.startswith("the prompt of")] or differing


def is_private(path: Path) -> bool:
    """Such a file is never part of a team."""
    return path.suffix != ".py" and any(fnmatch(path.name, pattern) for pattern in KEYS_AND_CACHES)


def file_hash(path: Path) -> str:
    """The same for a checkout with either kind of line end."""
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
    except OSError:
        return "missing"


def _settings(blueprint: Blueprint) -> Iterator[tuple[str, Any]]:
    tickets, team = blueprint.tickets, blueprint.team
    yield "tickets.text", list(tickets.text)
    yield "tickets.fields", list(tickets.fields)
    yield "tickets.segment", tickets.segment
    yield "the decision list", {name: d.description for name, d in blueprint.decisions.settings.items()}
    if blueprint.replay.mask:
        yield "replay.mask", True
    yield from _stated("the team's {}", team, "agents", "arbiter", "api_key_env")
    for name, tool in blueprint.tools.items():
        yield from _stated(f"tools.{name}.{{}}", tool)
    if isinstance(team, ChatTeam):
        yield from _chat(blueprint, team)
    elif blueprint.models:
        yield "the model endpoints", sorted({model.url for model in blueprint.models.values()})
    if isinstance(team, PrecedentTeam):
        yield "the precedent method", PRECEDENT_METHOD
        # Precedents are kept out of the score by id, so a change of ids must choose them anew.
        for key in ("id", "decision", "opened_at", "decided_at", "date_order", "time_zone"):
            yield f"tickets.{key}", getattr(tickets, key)


def _chat(blueprint: Blueprint, team: ChatTeam) -> Iterator[tuple[str, Any]]:
    yield "the list of agents", [agent.name for agent in team.members]
    for name, model in blueprint.models.items():
        yield from _stated(f"models.{name}.{{}}", model, "api_key_env", "price")
    for file, text in blueprint.policies.items():
        yield f"the policy {file}", digest(text)
    for agent in team.members:
        yield from _stated(f"the {{}} of {agent.name}", agent, "name")
        yield f"the prompt of {agent.name}", system_message(agent, team, blueprint.decisions, blueprint.policies)


def _stated(label: str, settings: Section, *but: str) -> Iterator[tuple[str, Any]]:
    for key, value in settings.model_dump(mode="json", exclude_defaults=True, exclude=set(but)).items():
        yield label.replace("{}", key), value
