"""Text models and screens, which never change once stored, and the score that a screen gave each replay."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

lazy import numpy as np
lazy import pyarrow as pa

from secondchair.readiness.estimates import ScoredAnswers
from secondchair.readiness.ladder import PracticeScore
from secondchair.readiness.result import Slice
from secondchair.screen.model import Proposed, Screen
from secondchair.screen.text_model import TextModel
from secondchair.warehouse.connection import Connection, one
from secondchair.warehouse.plan_cache import plan_of

ROWS_AT_ONCE = 5000


class StoredScreen(NamedTuple):
    id: str
    screen: Screen


def has_text_model(db: Connection, key: str) -> bool:
    return bool(one(db, "SELECT count() FROM text_models WHERE text_model = ?", key))


def add_text_model(db: Connection, key: str, model: TextModel | None, held_out: Mapping[str, Sequence[float]]) -> None:
    db.execute(
        "INSERT INTO text_models VALUES (?, ?, ?)", [key, model and model.model_dump_json(), json.dumps(held_out)]
    )


def text_model(db: Connection, key: str) -> TextModel | None:
    stored = one(db, "SELECT model FROM text_models WHERE text_model = ?", key)
    return _parsed(stored) if stored else None


@lru_cache(maxsize=2)
def _parsed(stored: str) -> TextModel:
    return TextModel.model_validate_json(stored)


def held_out(db: Connection, key: str) -> dict[str, list[float]]:
    return dict(json.loads(one(db, "SELECT held_out FROM text_models WHERE text_model = ?", key)))


def add(db: Connection, name: str, version: str, key: str, screen: Screen, practice: Sequence[PracticeScore]) -> None:
    """It scores what the version has replayed so far. `key` is its text model's."""
    settings = screen.model_dump_json(exclude={"text_model"})
    db.execute("INSERT INTO screens VALUES (?, ?, ?, ?, ?)", [name, version, key, settings, json.dumps(practice)])
    _score(db, name, key, version, "replays")


def exists(db: Connection, name: str) -> bool:
    return bool(one(db, "SELECT count() FROM screens WHERE screen = ?", name))


def load(db: Connection, name: str) -> Screen:
    settings, key = db.execute("SELECT settings, text_model FROM screens WHERE screen = ?", [name]).fetchall()[0]
    return Screen.model_validate_json(settings).model_copy(update={"text_model": text_model(db, key)})


def planned(db: Connection, version: str) -> str | None:
    """The screen that the version was last scored under. It may be yet to be learned."""
    name: str | None = one(db, "SELECT screen FROM versions WHERE version = ?", version)
    return name


def plan(db: Connection, version: str, name: str | None) -> None:
    db.execute("UPDATE versions SET screen = $1 WHERE version = $2 AND screen IS DISTINCT FROM $1", [name, version])


def present(db: Connection, version: str) -> StoredScreen | None:
    return StoredScreen(name, load(db, name)) if (name := planned(db, version)) and exists(db, name) else None


def practice_scores(db: Connection, name: str, *, of_baseline: bool = False) -> list[PracticeScore] | None:
    """None until it is learned. The baseline's screen has the name of the text model that they share."""
    chosen = "(SELECT text_model FROM screens WHERE screen = $1)" if of_baseline else "$1"
    stored = one(db, f"SELECT practice FROM screens WHERE screen = {chosen}", name)
    return None if stored is None else [PracticeScore(*row) for row in json.loads(stored)]


def score_new(db: Connection, replays: str) -> None:
    """`replays` names a table of them that no screen has scored."""
    query = f"SELECT screen, text_model, version FROM screens WHERE version IN (SELECT version FROM {replays})"
    for name, key, version in db.execute(query).fetchall():
        _score(db, name, key, version, replays)


def _score(db: Connection, name: str, key: str, version: str, replays: str) -> None:
    screen, baseline = load(db, name), load(db, key)
    result = db.execute(
        f"""
        SELECT ticket_key, text, fields, agent_decision, t.segment, confidence, amount::DOUBLE
        FROM {replays} r JOIN tickets t USING (ticket_key) ANTI JOIN practice p ON p.ticket_id = t.ticket_id
        WHERE version = ? AND repeat = 0 AND text <> ''
        """,
        [version],
    )
    found = []
    while rows := result.fetchmany(ROWS_AT_ONCE):
        for ticket_key, text, fields, decision, segment, confidence, amount in rows:
            support = screen.support(text, json.loads(fields))
            own = decision and screen.score(support, Proposed(decision, segment, confidence, amount))
            favourite = screen.text_model and screen.text_model.favourite(support.decisions)
            found.append(
                (ticket_key, own, favourite, favourite and baseline.score(support, Proposed(favourite, segment)))
            )
    if found:
        types = (pa.uint64(), pa.float64(), pa.string(), pa.float64())
        columns = list(map(pa.array, zip(*found, strict=True), types, strict=True))
        db.register("new_scores", pa.table(columns, ["ticket_key", "score", "baseline_decision", "baseline_score"]))
        # A retried error has a score already, of no decision.
        db.execute("DELETE FROM scores WHERE screen = ? AND ticket_key IN (SELECT ticket_key FROM new_scores)", [name])
        db.execute("INSERT INTO scores BY NAME SELECT ? AS screen, * FROM new_scores", [name])


def baseline_answers(db: Connection, version: str) -> dict[tuple[str, str], ScoredAnswers]:
    """On the tickets that the version is judged on."""
    columns = db.execute(f"""
        SELECT segment, baseline_decision, list(baseline_score), list(baseline_decision = human_decision)
        FROM {plan_of(db, version)} WHERE counted AND baseline_score IS NOT NULL GROUP BY ALL
    """).fetchnumpy()
    return {
        (s, d): ScoredAnswers(np.asarray(scores), np.asarray(hits))
        for s, d, scores, hits in zip(*columns.values(), strict=True)
    }


def keep_scopes(db: Connection, version: str, ready: Sequence[Slice]) -> None:
    """Nothing is written if they are as they were."""
    rows = {(part.segment, part.decision): part.scope.cutoff for part in ready}
    if rows != scopes(db, version):
        db.execute("DELETE FROM scopes WHERE version = ?", [version])
        columns = [[segment for segment, _ in rows], [decision for _, decision in rows], list(rows.values())]
        query = "INSERT INTO scopes SELECT ?, unnest(?::VARCHAR[]), unnest(?::VARCHAR[]), unnest(?::DOUBLE[])"
        db.execute(query, [version, *columns])


def scopes(db: Connection, version: str) -> dict[tuple[str, str], float]:
    rows = db.execute("SELECT segment, decision, cutoff FROM scopes WHERE version = ?", [version]).fetchall()
    return {(segment, decision): cutoff for segment, decision, cutoff in rows}
