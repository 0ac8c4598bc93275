"""Reads secondchair.toml, and words its mistakes."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from secondchair.command_line import spelled_out
from secondchair.config.paths import CONFIG_NAME
from secondchair.config.schema import Config
from secondchair.encoding import decode
from secondchair.errors import ConfigError, suggest

TAGS = {"teams": ("kind", "round_robin"), "tools": ("mode", "action")}
ROLLOUT_TABLE = re.compile(r"^[ \t]*\[rollout\].*?(?=^[ \t]*\[|\Z)", re.M | re.S)
ROLLOUT_KEY = re.compile(r"^[^#\n]*\b(rollout|permit|store_url_env)\b", re.M)
EXPECTED = {
    "tuple_type": 'must be a list, such as ["a", "b"].',
    "model_type": "must be a table: {} or a [section] of its own.",
    "model_attributes_type": "must be a table: {} or a [section] of its own.",
    "dict_type": "must be a table: {} or a [section] of its own.",
    "string_type": "must be text in quotes.",
    "too_short": "must not be empty.",
    "string_too_short": "must not be empty. Fill it in, or remove the line.",
    "missing": "is missing. Add it.",
}


def load_config(given: str | os.PathLike[str], *, only_rollout: bool = False) -> Config:
    """Takes the file or its folder.

    `only_rollout` is for stopping production, which a mistake elsewhere in the file must not hold up.
    """
    path = _file(given)
    try:
        text = decode(path.read_bytes()).replace("\xa0", " ")  # as pasted from a web page
        table = _rollout_table(text) if only_rollout else tomllib.loads(text)
    except FileNotFoundError:
        raise ConfigError(
            f"{path} does not exist. Run {spelled_out('init', 'EXPORT')} to write one, or pass --config PATH."
        ) from None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ConfigError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes ("), paths need / '
            "rather than \\, and numbers a decimal point."
        ) from None
    if only_rollout:
        table = {
            "tickets": {"files": "-", "text": "text", "decision": "decision", "id": "id" if _names_id(table) else None},
            "rollout": table.get("rollout", {}),
        }
    try:
        return Config.of_file(path, table)
    except ValidationError as error:
        problems = [p for p in error.errors() if not _follows_from_another(p, error)]
        raise ConfigError("\n".join(f"{path}: {_explain(problem)}" for problem in problems)) from None


def _rollout_table(text: str) -> dict[str, Any]:
    """With the other tables too, if they can be read."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        own = "".join(ROLLOUT_TABLE.findall(text))
        if not own and ROLLOUT_KEY.search(text):  # the mistake may be in its very heading
            raise
        return tomllib.loads(own)


def _names_id(table: dict[str, Any]) -> bool:
    return isinstance(tickets := table.get("tickets"), dict) and "id" in tickets


def config_file(given: str | os.PathLike[str]) -> Path:
    return _file(given).absolute()


def _file(given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser()
    return path / CONFIG_NAME if path.is_dir() else path


def _follows_from_another(problem: ErrorDetails, error: ValidationError) -> bool:
    """A list whose only item is wrong is also reported as too short."""
    place = problem["loc"]
    return problem["type"] == "too_short" and any(p["loc"][: len(place)] == place != p["loc"] for p in error.errors())


def _explain(problem: ErrorDetails) -> str:
    place = list(problem["loc"])
    if len(place) > 2 and place[0] in TAGS:
        del place[2]  # pydantic puts the kind or the mode here
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    kind, context = problem["type"], problem.get("ctx", {})
    if kind == "value_error":
        return f"{key}: {context['error']}" if key else str(context["error"])
    tag, example = TAGS.get(key.partition(".")[0], ("", ""))
    if kind == "union_tag_not_found":
        return f'{key}.{tag} is missing. Add it, such as {tag} = "{example}".'
    if kind == "union_tag_invalid":
        known = context["expected_tags"].replace("'", "").split(", ")
        return f'{key}.{tag}: "{context["tag"]}" is not a known {tag}. {suggest(context["tag"], known)}'
    if kind in EXPECTED:
        return f"{key} {EXPECTED[kind]}"
    is_rate = key.startswith("policy") and (context.get("lt") or context.get("le")) == 1
    return f"{key} {problem['msg'].replace('Input should', 'must', 1)}." + " Write 95% as 0.95." * is_rate
