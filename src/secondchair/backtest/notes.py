"""What a reader of a verdict should know, though it changes none. No note quotes a ticket's text."""

from collections import Counter
from collections.abc import Iterator

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import what_changed
from secondchair.backtest.scope import is_unlearned
from secondchair.config.decisions import Decisions
from secondchair.config.schema import Config
from secondchair.config.tools import ReadTool
from secondchair.formatting import count, shorten
from secondchair.hashing import digest
from secondchair.readiness.result import Readiness
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import imports, practice
from secondchair.warehouse.connection import Connection

UNLISTED_NAMED = 5


def notes_on(db: Connection, config: Config, spec: TeamSpec, version: Version, readiness: Readiness) -> tuple[str, ...]:
    return (
        *_of_imports(db, config, version),
        *_of_practice(db, config, version),
        *_of_decisions(spec.decisions, readiness),
        *_caveats(spec),
    )


def _of_imports(db: Connection, config: Config, version: Version) -> Iterator[str]:
    if changed := what_changed(db, version):
        yield changed
    if last := imports.latest(db):
        if rejected := len(last.report["rejected"]):
            yield f"The last import rejected {count(rejected, 'row')}, left out of every figure. An import lists them."
        if set_aside := last.report["set_aside"]:
            yield f"{count(set_aside, 'ticket')} from earlier exports no longer fit the config, and are left out."
        if last.mapping != digest(config.mapping):
            yield "The column or decision settings have changed. They apply from the next import or backtest."


def _of_practice(db: Connection, config: Config, version: Version) -> Iterator[str]:
    if size := practice.size(db):
        is_kept = not config.practice or config.practice.share < practice.pinned_share(db)
        kept = ", whatever the config now says" * is_kept
        yield f"{count(size, 'ticket is', 'tickets are')} set aside for practice, and no evidence{kept}."
    if version.stored and is_unlearned(db, config, version):
        command = config.command("backtest", team=version.team)
        yield f"Its scope is not learned yet, so only whole slices are judged. Run {command} in full."


def _of_decisions(decisions: Decisions, readiness: Readiness) -> Iterator[str]:
    unlisted: Counter[str] = Counter()
    for tally in readiness.tallies:
        if tally.human and tally.human not in decisions.settings:
            unlisted[tally.human] += tally.tickets
    if unlisted:
        named = ", ".join(f'"{shorten(name, 40)}" ({n:,})' for name, n in unlisted.most_common(UNLISTED_NAMED))
        yield (
            f"On {count(unlisted.total(), 'ticket')} people chose a decision that is not listed, so the team cannot "
            f"agree: {named}. If that is another spelling of one, add it to its aliases under [decisions]."
        )
    for names in decisions.look_alikes:
        spelt = " and ".join(f'"{name}"' for name in names)
        yield f"{spelt} count as different decisions. If they are one, list one as an alias under [decisions]."


def _caveats(spec: TeamSpec) -> Iterator[str]:
    """What the team could know or do that a replay cannot vouch for."""
    if live := [name for name, tool in spec.tools.items() if isinstance(tool, ReadTool)]:
        yield f"These read tools saw today's data, not what was known when a ticket arrived: {', '.join(live)}."
    yield from (adapter := adapter_for(spec.settings)).caveats
    for name, part in spec.parts.items():
        if adapter.is_baseline or (part.tool and part.tool not in spec.actions):
            yield f"This team cannot give the part {name}, so it agrees only where people gave none either."
    if spec.tickets.accept_leaks:
        yield f"The team sees columns that may give the decision away: {', '.join(spec.tickets.accept_leaks)}."
