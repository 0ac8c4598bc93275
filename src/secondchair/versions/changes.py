"""Says what differs between two versions."""

from secondchair.versions.keys import Key, parse_key
from secondchair.versions.manifest import Manifest

LABELS = {
    Key.FILE: "the file {}",
    Key.POLICY: "the policy {}",
    Key.TEAM_SETTING: "the team's {}",
    Key.TICKET_SETTING: "tickets.{}",
    Key.TOOL_SETTING: "tools.{}.{}",
    Key.MODEL_SETTING: "models.{}.{}",
    Key.MASK: "replay.mask",
    Key.DECISIONS: "the list of decisions",
    Key.ENDPOINTS: "the endpoints under [models]",
    Key.CLIENTS: "the settings of its model clients",
    Key.PRECEDENT_METHOD: "the way that Secondchair learns from precedents",
    Key.AGENTS: "the list of agents",
    Key.PROMPT: "the prompt of {}",
    Key.AGENT_SETTING: "the {} of {}",
}


def changes(old: Manifest, new: Manifest, *, new_was_built: bool = True) -> list[str]:
    """In words. Until a team of the user's own code has been built, its files and clients are not known."""
    if old.get(kind := Key.TEAM_SETTING.of("kind")) != new.get(kind):
        return ["the kind of team"]
    differing = {key: parse_key(key)[0] for key in dict.fromkeys([*new, *old]) if old.get(key) != new.get(key)}
    # A prompt is named only if nothing that it is made from is.
    for unwanted in ({Key.PROMPT}, set() if new_was_built else {Key.FILE, Key.CLIENTS}):
        differing = {key: found for key, found in differing.items() if found not in unwanted} or differing
    return list(map(label, differing))


def label(stored_key: str) -> str:
    key, names = parse_key(stored_key)
    return LABELS[key].format(*names) if key else stored_key
