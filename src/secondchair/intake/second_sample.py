"""Hands a blind random sample of tickets to a second person as a spreadsheet, and takes their decisions back."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.errors import ConfigError, SecondchairError, suggest
from secondchair.formatting import count, shorten
from secondchair.hashing import digest
from secondchair.intake.sources.files import would_import
from secondchair.intake.sources.formats import read_table
from secondchair.warehouse import imports, second_sample
from secondchair.warehouse.connection import Connection

REFERENCE, TICKET, ANSWER, CHOICES = "Reference", "Ticket", "Your decision", "Choose from"
PROBLEMS_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class TakenBack:
    new: int
    changed: int
    """Answers that differ from one taken back before. The first stands, since a later one may not be blind."""
    blank: int

    @property
    def summary(self) -> str:
        said = f"Took back {count(self.new, 'second decision')}."
        if self.changed:
            said += f" {count(self.changed, 'answer')} had been given otherwise before, and the first stands."
        if self.blank:
            said += (
                f" {count(self.blank, 'ticket')} left blank will count as matching the first decision until answered."
            )
        return said


def hand_out(db: Connection, config: Config, version: str, path: Path, size: int, *, fresh: bool) -> int:
    """The file holds what the team saw, and no decision or id by which to look one up."""
    if path.suffix.lower() != ".csv":
        raise ConfigError(f"{path}: the name must end in .csv.")
    if would_import(path.absolute(), config.paths.folder, config.tickets.files):
        raise ConfigError(f"{path} matches tickets.files, so it would be taken for an export. Choose another place.")
    if path.exists():
        raise ConfigError(f"{path} exists, and may hold someone's answers. Choose another name.")
    if not (tickets := second_sample.draw(db, size, version, fresh=fresh)):
        raise SecondchairError(f"There is no {'fresh ' * fresh}ticket without a second decision.")
    choices = " | ".join(imports.decisions(db, config))
    path.touch(0o600)
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow([REFERENCE, ANSWER, TICKET, CHOICES])
        writer.writerows([_reference(ticket.id), "", _inert(ticket.render()), _inert(choices)] for ticket in tickets)
    return len(tickets)


def take_back(db: Connection, config: Config, path: Path) -> TakenBack:
    """All or nothing."""
    table = read_table(path, str(path), dict.fromkeys((REFERENCE, ANSWER), "the sample's own column"))
    earlier, decisions = second_sample.drawn(db), imports.decisions(db, config)
    ids = {_reference(ticket_id): ticket_id for ticket_id in earlier}
    answers: dict[str, str] = {}
    problems = [str(note) for note in table.unreadable]
    for line, reference, spelling in zip(table.cells.index, table.column(REFERENCE), table.column(ANSWER), strict=True):
        if spelling and (problem := _add(answers, ids.get(reference), spelling, decisions)):
            problems.append(f"{path}, line {line}: {problem}")
    if problems or not answers:
        listed = "\n".join(problems[:PROBLEMS_SHOWN]) or f'{path} has no answer in its column "{ANSWER}".'
        raise SecondchairError(t"Nothing was taken back.\n{listed:private}")
    new = {ticket_id: decision for ticket_id, decision in answers.items() if not earlier[ticket_id]}
    changed = sum(earlier[ticket_id] not in ("", decision) for ticket_id, decision in answers.items())
    return TakenBack(new=len(new), changed=changed, blank=second_sample.take_back(db, new))


def _add(answers: dict[str, str], ticket_id: str | None, spelling: str, decisions: Decisions) -> str | None:
    """Returns why the row cannot be taken."""
    if ticket_id is None:
        return f'This project did not hand that ticket out. Leave the column "{REFERENCE}" as it was.'
    if (decision := decisions.of_person(spelling)) is None:
        return f'"{shorten(spelling, 40)}" is not a known decision. {suggest(spelling[:40], decisions)}'
    if answers.setdefault(ticket_id, decision) != decision:
        return "An earlier line gives this ticket another decision. Keep one."
    return None


def _reference(ticket_id: str) -> str:
    """It starts with a letter, so that a spreadsheet does not take it for a number."""
    return f"S-{digest(['sample', ticket_id], 12)}"


def _inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return re.sub(r"^(?=\s*[=+@-])", "'", cell)
