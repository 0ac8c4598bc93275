"""Learns a version's screen from the practice tickets. No evidence ticket's decision is read here."""

from secondchair.backtest.progress import Progress
from secondchair.config import Config
from secondchair.hashing import digest
from secondchair.readiness.ladder import PracticeScore
from secondchair.records.ticket import DecidedTicket
from secondchair.screen.model import Proposed, Screen, Support, features
from secondchair.screen.terms import METHOD
from secondchair.screen.text_model import TextModel
from secondchair.versions.version import Version
from secondchair.warehouse import imports, practice, screens
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.replays import Wanted
lazy from secondchair.screen.learning import learn_agreement, learn_text_model

HELD_OUT_KEPT = 2 * practice.REPLAYED
"""The sample moves on as tickets in it are corrected or forgotten."""


def text_model_key(db: Connection, config: Config) -> str:
    tickets, decisions = config.tickets, imports.decisions(db, config).settings
    seen = [tickets.text, tickets.visible_fields, tickets.decision, {name: d.aliases for name, d in decisions.items()}]
    return digest([METHOD, practice.size(db), seen])


def screen_name(db: Connection, config: Config, version: Version) -> str | None:
    """It is known before the screen is learned, so learning it starts no attempt. None without practice."""
    return digest([text_model_key(db, config), version.id]) if config.practice and practice.size(db) else None


def is_unlearned(db: Connection, config: Config, version: Version) -> bool:
    if config.practice and config.practice.share > practice.pinned_share(db):
        return True
    return bool((name := screen_name(db, config, version)) and not screens.exists(db, name))


def learn_from_people(config: Config, warehouse: Warehouse, progress: Progress) -> None:
    """The text model and the baseline's screen, which every team shares. It calls no language model."""
    with warehouse.transaction() as db:
        if screens.has_text_model(db, key := text_model_key(db, config)):
            return
        tickets = practice.tickets(db)
    progress.working("Learning from the practice tickets")
    model, held_out, cases = None, {}, []
    if learned := learn_text_model(tickets):
        model, support = learned.model, learned.held_out.astype(float).round(4).tolist()
        held_out = {one.ticket.id: row for one, row in zip(tickets[:HELD_OUT_KEPT], support, strict=False)}
        for one, row in zip(tickets, support, strict=True):
            cases.append(
                (
                    Support(row),
                    Proposed(favourite := model.favourite(row), one.ticket.segment),
                    favourite == one.decision,
                )
            )
    fitted = _fitted(config, model, cases)
    with warehouse.transaction() as db:
        if not screens.has_text_model(db, key):
            screens.add_text_model(db, key, model, held_out)
            screens.add(db, key, "", key, *fitted)


def learn_screen(config: Config, warehouse: Warehouse, version: Version, progress: Progress) -> None:
    """Only once the version has replayed its whole sample, since the tickets that finish first are the easier ones."""
    with warehouse.transaction() as db:
        name, key = screen_name(db, config, version), text_model_key(db, config)
        if name is None or screens.exists(db, name) or practice_to_replay(db, config, version):
            return
    learn_from_people(config, warehouse, progress)
    with warehouse.transaction() as db:
        if version.uses_text_model:
            screens.add(db, name, version.id, key, screens.load(db, key), screens.practice_scores(db, key) or [])
            return
        model, held_out = screens.text_model(db, key), screens.held_out(db, key)
        answers = [one for one in practice.proposals(db, version.id) if one[0].id in held_out or model is None]
        own = learn_text_model([DecidedTicket(ticket, "agree" if agreed else "miss") for ticket, _, agreed in answers])
        agreement = own.held_out[:, 0].tolist() if own else [0.0] * len(answers)
        cases = [
            (Support(held_out.get(ticket.id, ()), wording), proposed, agreed)
            for (ticket, proposed, agreed), wording in zip(answers, agreement, strict=True)
        ]
        screens.add(db, name, version.id, key, *_fitted(config, model, cases, own.model if own else None))


def practice_to_replay(db: Connection, config: Config, version: Version) -> list[Wanted]:
    """What the screen still needs. The baseline's answers on practice tickets were found as it learned."""
    if version.uses_text_model or not is_unlearned(db, config, version):
        return []
    return list(practice.wanted(db, version.team, version.id, None))


def _fitted(
    config: Config,
    model: TextModel | None,
    cases: list[tuple[Support, Proposed, bool]],
    team_model: TextModel | None = None,
) -> tuple[Screen, list[PracticeScore]]:
    weights = learn_agreement([features(model, *case[:2]) for case in cases], [agreed for *_, agreed in cases])
    tickets = config.tickets
    screen = Screen(
        method=1,
        text_columns=tickets.text,
        field_columns=tickets.visible_fields,
        text_model=model,
        team_model=team_model,
        weights=weights,
    )
    return screen, [PracticeScore(one.segment, one.decision, screen.score(support, one)) for support, one, _ in cases]
