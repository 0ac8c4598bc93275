import gzip
import json
import random
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from secondchair import ConfigError, SecondchairError
from secondchair.intake import new_rows
from secondchair.intake.sources import files
from support.desk import Desk, rows
from support.needs import shared

HEADER = "Id,Text,Outcome,Solved\n"
CLEAN = HEADER + '00123,"Café, für 19,99 €",approve,2026-03-13 09:30\n9007199254740993,"Two\nlines",None,2026-04-01\n'
STORED = [
    ("00123", "Café, für 19,99 €", "approve", datetime(2026, 3, 13, 9, 30)),
    ("9007199254740993", "Two\nlines", "None", datetime(2026, 4, 1)),
]
SEMICOLONS = 'Id;Text;Outcome;Solved\n00123;Café, für 19,99 €;approve;13.03.2026 09:30\n9007199254740993;"Two\nlines";None;01.04.2026\n'  # noqa: E501


def load(desk, content, name="tickets.csv"):
    (desk.folder / "exports" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    report = desk.edit("*.csv", "*.*").project.import_tickets()
    desk.edit("*.*", "*.csv")
    parts = (report.imported, report.updated, report.unchanged, report.duplicates, report.undecided)
    assert report.rows == sum(parts) + len(report.rejected)
    return report


def stored(desk, columns="ticket_id, text, human_decision, decided_at"):
    return desk.sql(f"SELECT {columns} FROM tickets WHERE status = 'decided' ORDER BY ticket_id")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        ("sep=;\n" + SEMICOLONS + ";;;\n").encode("cp1252"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        ("Refunds, March\n\n" + CLEAN.replace(HEADER, " ID ,TEXT,outcome,Solved,\n") + "Generated today\n").encode(),
        CLEAN.replace("\n9007", "\n\n" + HEADER + "9007").encode(),
    ],
    ids=["clean", "windows", "old mac", "european excel", "unicode text", "title and footer", "pasted together"],
)
def test_a_file_as_people_save_it_gives_the_same_tickets(desk, content):
    assert load(desk, content).rejected == ()
    assert stored(desk) == STORED


def test_gzip_and_a_workbook_give_the_same_tickets_as_csv(desk):
    load(desk, gzip.compress(CLEAN.encode()), "a.csv.gz")
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [HEADER.strip().split(","), *STORED, (7, "Typed cells", True, datetime(2026, 5, 1))]:
        sheet.append(row)
    book.save(desk.folder / "exports" / "b.xlsx")
    report = load(desk, HEADER, "c.csv")
    assert (report.duplicates, report.conflicts, report.unchanged) == (2, (), 2)
    assert [note.reason[:32] for note in report.unlisted] == ['"TRUE" is not a known decision, ']


@pytest.mark.parametrize(
    "name",
    [
        "excel-europe.csv",
        "title-and-footer.csv",
        "unicode-text.txt",
        "labels-that-look-empty.csv",
        "ambiguous-dates.csv",
        "nested.json",
    ],
)
def test_the_awkward_exports_give_their_expected_tickets(desk, name):
    case = json.loads(shared("exports/expected.json").read_text("utf-8"))[name]
    settings = {"files": [str(shared(f"exports/{name}"))], **case["tickets"]}
    desk.config.write_text("[tickets]\n" + "\n".join(f"{key} = {json.dumps(value)}" for key, value in settings.items()))
    if case["outcomes"] is None:
        with pytest.raises(ConfigError, match=r'column "Solved".*date_order'):
            desk.project.import_tickets()
        return
    assert case.get("import", {}).items() <= desk.project.import_tickets().to_dict().items()
    found = stored(desk, "ticket_id, text, lower(human_decision), strftime(decided_at, '%Y-%m-%dT%H:%M:%SZ')")
    assert found == [
        (t["ticket_id"], t["text"], t["human_decision"].lower(), t["decided_at"]) for t in case["outcomes"]
    ]


def test_importing_again_adds_nothing_even_if_the_file_was_rewritten(desk):
    assert desk.export(rows(20)).project.import_tickets().imported == 20
    for table in (rows(20), rows(20)[::-1]):
        report = desk.export(table).project.import_tickets()
        assert (report.imported, report.updated, report.unchanged) == (0, 0, 20)


def test_without_an_id_the_text_and_date_tell_tickets_apart(desk):
    desk.edit('id = "Id"', "")
    report = load(desk, HEADER + "1,Same,approve,2026-01-01\n2,Same,approve,2026-01-01\n3,Same,deny,2026-01-02\n")
    assert (report.imported, report.duplicates) == (2, 1)


def test_each_bad_row_is_reported_by_line_and_the_rest_load(desk):
    desk.configure(rest="[decisions]\napprove = {}")
    bad = ["b,,approve,", ",No id,approve,", "c,Late,approve,soon", "d,One, two,approve,2026-01-01"]
    bad += ['e,"Never closed,approve,', "9.00719E+15,Rounded,approve,"]
    good = [f"{i},Fine,approve,2026-01-01" for i in range(8)]
    report = load(desk, HEADER + "\n".join([*bad, *good, "f,Still open,,"]))
    assert (report.imported, report.undecided) == (8, 1)
    causes = ["no text", "no id", '"soon" in Solved', "5 cells", "quoted cell", "rounded"]
    for line, (note, cause) in enumerate(zip(report.rejected, causes, strict=True), start=2):
        assert (note.file, note.line) == ("exports/tickets.csv", line) and cause in note.reason


def test_if_most_rows_are_bad_nothing_loads(desk):
    with pytest.raises(SecondchairError, match=r"Nothing was imported: 2 of 3 rows"):
        load(desk, HEADER + "1,A,x,never\n2,B,x,never\n3,C,x,2026-01-01\n")
    assert desk.sql("SELECT (SELECT count() FROM tickets), (SELECT count() FROM found_decisions)") == [(0, 0)]


def test_of_conflicting_rows_the_latest_decision_counts_and_the_other_is_reported(desk):
    report = load(desk, HEADER + "1,A,deny,2026-01-05\n1,A,approve,2026-01-01\n1,A,,\n")
    assert stored(desk, "human_decision") == [("deny",)]
    assert [(note.line, "line 2" in note.reason) for note in report.conflicts] == [(3, True)]


def test_a_reopened_ticket_stops_being_evidence(desk):
    load(desk, HEADER + "1,A,deny,\n2,B,deny,\n")
    load(desk, HEADER + "1,A,,\n2,B,deny,\n")
    assert stored(desk, "ticket_id") == [("2",)]


def test_the_decisions_of_the_first_import_are_kept_in_their_commonest_spelling(desk):
    load(desk, HEADER + "1,A,Approve,\n2,B,APPROVE ,\n3,C,Approve,\n")
    report = load(desk, HEADER + "4,D,approve,\n5,E,Maybe,\n", "later.csv")
    assert set(stored(desk, "human_decision")) == {("Approve",), ("Maybe",)}
    assert [note.line for note in report.unlisted] == [3] and desk.project.overview.decisions() == ["Approve"]


def test_a_segment_in_another_letter_case_is_the_same_segment(desk):
    desk.configure('segment = "Queue"').export(rows(2, Queue="Billing")).project.import_tickets()
    desk.export(rows(5, start=9, Queue="BILLING\xa0"), "exports/later.csv").project.import_tickets()
    assert set(stored(desk, "segment")) == {("Billing",)}


def test_a_hidden_field_leaves_tickets_whose_export_is_gone_too(desk):
    desk.configure('fields = ["Code"]').export(
        rows(3, Code="LEAK", Size="L"), "exports/old.csv"
    ).project.import_tickets()
    (desk.folder / "exports/old.csv").unlink()
    desk.export(rows(2, start=9, Code="LEAK", Size="L", Tier="gold"))
    assert desk.configure('fields = ["Size"]').project.import_tickets().set_aside == 0
    assert stored(desk, "fields") == [('{"Size":"L"}',)] * 5
    assert desk.configure('fields = ["Tier"]').project.import_tickets().set_aside == 3
    assert desk.configure().project.import_tickets().set_aside == 0
    assert len(stored(desk)) == 5


def test_a_ticket_with_no_decision_in_the_newly_named_column_is_undecided_not_set_aside(desk):
    desk.export(rows(3, Route="") + rows(2, start=9, Route="eu")).project.import_tickets()
    report = desk.edit('"Outcome"', '"Route"').edit('id = "Id"', "").project.import_tickets()
    assert (report.undecided, report.set_aside) == (3, 0)


def test_amounts_stay_exact_and_local_times_become_utc(desk):
    desk.configure('amount = "Sum"\ntime_zone = "Europe/Berlin"')
    load(desk, 'Id,Text,Outcome,Solved,Sum\n1,A,x,2026-07-01 12:00,"1.234"\n2,B,x,,"19,99 €"\n')
    assert stored(desk, "amount, decided_at") == [(Decimal(1234), datetime(2026, 7, 1, 10)), (Decimal("19.99"), None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Id,Txt,Outcome,Solved\n1,A,x,\n", r'line 1: there is no column "Text" \(tickets.text\). Did you mean "Txt"'),
        ("Id,Text,Text,Outcome,Solved\n", '2 columns are named "Text"'),
        (HEADER + "1,A,x,03/04/2026\n", r'line 2, column "Solved".*Set date_order'),
        ("", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_safely_names_the_cause(desk, content, message):
    with pytest.raises(SecondchairError, match=message):
        load(desk, content)


def test_a_file_that_unpacks_past_the_limit_is_refused(desk, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(SecondchairError, match="more than 1 MB unpacked"):
        load(desk, gzip.compress(b"a" * 2**21), "big.csv.gz")


@pytest.mark.slow
def test_an_export_of_long_tickets_well_within_the_limits_is_imported(desk):
    rng = random.Random(0)
    table = [row | {"Text": rng.randbytes(40_000).hex(" ", 4)} for row in rows(3000)]
    assert desk.export(table).project.import_tickets().imported == 3000


@pytest.mark.parametrize("seed", range(4))
def test_reading_only_the_added_files_gives_what_reading_all_would(tmp_path, monkeypatch, seed):
    rng, (quick, thorough), skipped = random.Random(seed), (Desk(tmp_path / name) for name in "ab"), 0
    read_added = new_rows._read_added

    def unless_thorough(settings, warehouse, *rest):
        nonlocal skipped
        found = read_added(settings, warehouse, *rest) if warehouse.path.is_relative_to(quick.folder) else None
        skipped += found is not None
        return found

    monkeypatch.setattr(new_rows, "_read_added", unless_thorough)
    for night in range(7):
        start = 10 * (rng.randrange(night + 1) if night % 3 == 2 else night)  # now and then, old tickets again
        table = [
            row | {"Id": f"T-{start + rng.randrange(6)}", "Outcome": rng.choice(["approve", "approve", "deny", ""])}
            for row in rows(8, start=start)
        ]
        table[0]["Text"], name = "", f"exports/{rng.random()}.csv"
        reports = [desk.export(table, name).project.import_tickets().to_dict() for desk in (quick, thorough)]
        for report in reports:
            report["conflicts"] = sorted((note["file"], note["line"]) for note in report["conflicts"])
        assert reports[0] == reports[1]
    assert skipped >= 4 and quick.sql("FROM tickets ORDER BY 1") == thorough.sql("FROM tickets ORDER BY 1")
