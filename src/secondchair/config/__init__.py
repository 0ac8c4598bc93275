"""secondchair.toml: its keys, and how it is read."""

from secondchair.config.loading import CONFIG_NAME, load_config
from secondchair.config.schema import Config

__all__ = ["CONFIG_NAME", "Config", "load_config"]
