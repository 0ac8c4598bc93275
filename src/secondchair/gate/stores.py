"""Opens the store that a project's settings name."""

import os
from functools import cache
from importlib.util import find_spec

from secondchair.errors import missing_extra
from secondchair.gate.file_store import FileStore
from secondchair.gate.store import Store, StoreError
lazy from secondchair.config.paths import Paths
lazy from secondchair.gate.postgres_store import PostgresStore


def store_of(paths: Paths) -> Store:
    variable = paths.rollout.store_url_env
    return postgres_store(variable) if variable else local_store(paths)


def all_stores(paths: Paths) -> list[Store]:
    """For reading logs: a project with a database may have used its local files before."""
    return [local_store(paths), *([store_of(paths)] if paths.rollout.store_url_env else [])]


def local_store(paths: Paths) -> FileStore:
    return FileStore(paths.permit, paths.route_log)


def postgres_store(variable: str) -> Store:
    """It connects on first use."""
    if not find_spec("psycopg"):
        raise missing_extra("A store in PostgreSQL", "postgres")
    if not (url := os.environ.get(variable, "").strip()):
        raise StoreError(f"The store's URL must be in the environment variable {variable}, which is not set.")
    return _one_for(variable, url)


@cache
def _one_for(variable: str, url: str) -> Store:
    return PostgresStore(variable, url)
