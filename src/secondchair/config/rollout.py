"""[rollout]: where production's files are, and who is notified."""

from secondchair.config.models import KeyVariable
from secondchair.config.section import Name, Section

DEFAULT_WEBHOOK = "SECONDCHAIR_WEBHOOK"


class RolloutSettings(Section):
    permit: Name = ".secondchair/permit.json"
    route_log: Name = ".secondchair/routes"
    store_url_env: KeyVariable | None = None
    """The variable that holds the URL of a PostgreSQL database, to be used in place of those files."""
    webhook_env: KeyVariable = DEFAULT_WEBHOOK
    """A webhook's URL is its key, so only the name of its variable stands here."""
