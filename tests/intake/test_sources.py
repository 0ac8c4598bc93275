import gzip
import json
import uuid
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy as sa

from secondchair import ConfigError, SecondchairError
from support.desk import rows

RECORDS = [
    {
        "Id": 9007199254740993,
        "Text": "Café\nbroken",
        "Outcome": {"name": "None"},
        "Solved": "2026-03-01T10:00:00Z",
        "Sum": 19.99,
    },
    {"Sum": 1.234, "Solved": "2026-03-02T10:00:00Z", "Outcome": {"name": "deny"}, "Text": "Late", "Id": 7},
    {"Id": 8, "Text": "Still open", "Outcome": None, "Solved": None, "Sum": None},
]
STORED = [
    ("7", "Late", "deny", datetime(2026, 3, 2, 10), Decimal("1.234")),
    ("9007199254740993", "Café\nbroken", "None", datetime(2026, 3, 1, 10), Decimal("19.99")),
]
LINES = "\n".join(map(json.dumps, RECORDS))


def stored(desk):
    return desk.sql("SELECT ticket_id, text, human_decision, decided_at, amount FROM eligible ORDER BY 1")


def nested(desk):
    return desk.configure('amount = "Sum"').edit('"Outcome"', '"Outcome.name"').edit("*.csv", "*.*")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS).encode("utf-16")),
        ("a.json", json.dumps({"users": [{"Id": 1}], "data": {"tickets": RECORDS}}).encode()),
        ("a.json", LINES.encode()),
        ("a.jsonl.gz", gzip.compress(LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"))),
        ("a.jsonl", json.dumps(RECORDS, indent=1).encode()),
        ("a.parquet", pd.DataFrame(RECORDS).to_parquet()),
    ],
    ids=["a list", "an API's page", "lines named .json", "gzipped lines", "a list named .jsonl", "parquet"],
)
def test_every_format_gives_the_same_tickets_exactly(desk, name, content):
    (desk.folder / "exports" / name).write_bytes(content)
    report = nested(desk).project.import_tickets()
    assert (report.rows, report.undecided, stored(desk)) == (3, 1, STORED)


def test_a_dataframe_gives_them_too_and_they_stay_for_the_backtest(desk):
    frame = pd.DataFrame(RECORDS).assign(Solved=lambda table: pd.to_datetime(table["Solved"])).set_index("Id")
    project = nested(desk).edit('files = ["exports/*.*"]', "").project
    assert project.import_tickets(frame).imported == 2
    assert (project.import_tickets().rows, stored(desk)) == (0, STORED)


def test_a_bad_or_too_deep_line_is_reported_and_the_rest_load(desk):
    deep = '{"a":' * 70 + "1" + "}" * 70
    (desk.folder / "exports/a.jsonl").write_text(f'{LINES}\n{{"cut\n{deep}\n{"[" * 100_000}')
    rejected = nested(desk).project.import_tickets().rejected
    assert [(note.line, "deep" in note.reason) for note in rejected] == [(4, False), (5, True), (6, True)]


def test_a_misspelt_path_is_named(desk):
    (desk.folder / "exports/a.jsonl").write_text(LINES)
    with pytest.raises(ConfigError, match=r'"Outcome.nam" \(tickets.decision\). Did you mean "Outcome.name"'):
        nested(desk).edit("Outcome.name", "Outcome.nam").project.import_tickets()


def test_files_may_order_their_columns_differently_and_rules_exclude_what_no_person_decided(desk):
    desk.export(rows(3, By="Ops") + rows(2, "Withdrawn", start=10, By="Ops"))
    desk.export([dict(reversed(row.items())) for row in rows(2, start=20, By="closer[bot]")], "exports/b.csv")
    report = desk.configure('exclude = { Outcome = "withdrawn", By = ["*[bot]"] }').project.import_tickets()
    assert (report.imported, report.undecided) == (3, 4)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, desk, monkeypatch):
    url = f"sqlite:///{desk.folder}/desk.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    table = sa.Table(
        f"t{uuid.uuid4().hex}", sa.MetaData(), sa.Column("Id", sa.BigInteger), sa.Column("Text", sa.Text),
        sa.Column("Outcome", sa.Text), sa.Column("Solved", sa.DateTime(timezone=True)),
    )  # fmt: skip
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    table.create(engine)
    monkeypatch.setenv("DESK_URL", url)
    with engine.connect() as connection:

        def add(*days):
            found = [
                {"Id": day, "Text": "100% late: again", "Outcome": "deny", "Solved": datetime(2026, 3, day, tzinfo=UTC)}
                for day in days
            ]
            connection.execute(table.insert(), found)

        def use(query):
            settings = f"sql = {{ url_env = 'DESK_URL', query = '''{query.format(table.name)}''' }}"
            return desk.configure(settings).edit('files = ["exports/*.csv"]', "").project

        yield add, use, connection, table


def test_a_query_fetches_only_what_is_new(desk, database):
    add, use, *_ = database
    add(1, 2, 3)
    project = use("""SELECT * FROM {} WHERE "Text" LIKE '100% late: %';""")
    assert project.import_tickets().imported == 3
    add(4, 5)
    again = project.import_tickets()
    assert (again.rows, again.imported, again.unchanged) == (3, 2, 1)
    assert stored(desk)[0][:4] == ("1", "100% late: again", "deny", datetime(2026, 3, 1))


def test_a_query_can_change_nothing(database):
    add, use, connection, table = database
    add(1)
    queries = ["DELETE FROM {} RETURNING *"]
    if connection.dialect.name == "postgresql":
        body = f"DELETE FROM {table.name} RETURNING true"
        connection.exec_driver_sql(f"CREATE FUNCTION wipe_{table.name}() RETURNS bool AS $$ {body} $$ LANGUAGE sql")
        queries.append("SELECT * FROM {0} WHERE wipe_{0}()")
    for query in queries:
        with pytest.raises(SecondchairError, match=r"tickets\.sql failed"):
            use(query).import_tickets()
    assert len(connection.execute(table.select()).all()) == 1


def test_a_databases_password_is_never_shown(desk, monkeypatch):
    monkeypatch.setenv("DESK_URL", "nosuch://me:hunter2@127.0.0.1:9/hunter2")
    done = desk.configure("sql = { url_env = 'DESK_URL', query = 'SELECT 1' }").export(rows(1)).run("import")
    assert done.returncode == 1 and "hunter2" not in done.stderr and "DESK_URL" in done.stderr
