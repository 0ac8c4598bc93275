"""The config as it now is, or else as it last loaded: a typo must neither let people in nor keep them from revoking."""

from typing import NamedTuple

from secondchair.config import Config, load_config
from secondchair.errors import SecondchairError

_last_good: dict[str, Config] = {}


class Settings(NamedTuple):
    config: Config
    problem: SecondchairError | None


def remember(config: Config) -> Config:
    _last_good[str(config.paths.config)] = config
    return config


def present_settings(path: str) -> Settings:
    try:
        return Settings(remember(load_config(path)), None)
    except SecondchairError as problem:
        return Settings(_last_good[path], problem)
