"""secondchair.toml: its keys, and how it is read."""

from secondchair.config.loading import load_config
from secondchair.config.paths import CONFIG_NAME
from secondchair.config.schema import Config

__all__ = ["CONFIG_NAME", "Config", "load_config"]
