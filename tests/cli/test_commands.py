import csv
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from secondchair import ConfigError
from support.desk import COMMAND, Desk, rows

CONTRACT = {"ticket_id", "text", "segment", "decided_at", "human_decision", "agent_decision", "outcome", "reason"}


def test_gate_exits_by_the_verdict_of_what_was_asked(desk):
    desk.configure('segment = "Queue"')
    good = rows(300, Queue="a") + rows(20, "deny", start=1000, Queue="a")
    desk.export(good + rows(50, "deny", "approve", start=2000, Queue="b")).seed()
    asked = {
        "": 3,
        "--decision approve": 3,
        "--decision APPROVE --segment a": 0,
        "--decision deny --segment a": 4,
        "--decision deny --segment b": 4,
        "--decision aprove": 2,
        "--decision deny --segment c": 2,
        "--segment a": 2,
    }
    assert {words: desk.run("gate", *words.split()).returncode for words in asked} == asked


def test_every_export_format_holds_the_same_rows_and_csv_runs_no_formula(desk):
    desk.export([rows(1)[0] | {"Id": "00123", "Text": '=HYPERLINK("x") say:UNKNOWN'}]).seed()
    for suffix in ("csv", "jsonl", "parquet"):
        assert desk.run("export", "-o", f"out.{suffix}").stdout == f"Wrote 1 outcome to out.{suffix}.\n"
    row = json.loads((desk.folder / "out.jsonl").read_text())
    assert {key: row[key] for key in CONTRACT} == {
        "ticket_id": "00123", "text": '=HYPERLINK("x") say:UNKNOWN', "segment": "all", "reason": "abstained",
        "decided_at": "2026-01-01T00:00:00Z", "human_decision": "approve", "agent_decision": None, "outcome": "unknown",
    }  # fmt: skip
    assert pd.read_parquet(desk.folder / "out.parquet").loc[0, "text"] == row["text"]
    (line,) = csv.DictReader((desk.folder / "out.csv").read_text().splitlines())
    assert (line["text"], line["ticket_id"]) == ("'" + row["text"], "00123")


@pytest.mark.parametrize("name", ["exports/tickets.csv", "exports/new.csv", "out.xlsx"])
def test_an_export_never_lands_on_or_among_the_sources(desk, name):
    desk.export(rows(3)).seed()
    with pytest.raises(ConfigError):
        desk.project.export(desk.folder / name)


def test_init_maps_a_help_desk_export_and_leaves_later_fields_hidden(desk):
    table = [
        {"Issue key": row["Id"], "Summary": "Late", "Description": row["Text"], "Resolution": row["Outcome"],
         "Created": "2025-12-01", "Resolved": row["Solved"], "Status": "Done", "Priority": "Low"}
        for row in rows(20) + rows(20, "deny", start=50)
    ]  # fmt: skip
    desk.export(table, 'exports/q"[1].csv')
    assert "already exists" in desk.run("init", 'exports/q"[1].csv').stderr
    assert desk.run("init", 'exports/q"[1].csv', "--force").returncode == 0
    written = tomllib.loads(desk.config.read_text())
    assert written["tickets"] == {
        "files": ['exports/q"[1].csv'], "id": "Issue key", "text": ["Summary", "Description"], "fields": [],
        "decision": "Resolution", "opened_at": "Created", "decided_at": "Resolved",
    }  # fmt: skip
    assert written["policy"]["min_days"] == 30
    assert json.loads(desk.run("import", "--json").stdout)["imported"] == 40


def test_init_without_dates_sets_zero_days_and_says_why(desk):
    desk.export([{"Document": row["Text"], "Group": row["Outcome"], "Tier": "x"} for row in rows(9) + rows(9, "deny")])
    done = desk.run("init", "exports/tickets.csv", "--config", "sub/own.toml", "--field", "tier")
    written = tomllib.loads((desk.folder / "sub/own.toml").read_text())
    assert (written["policy"]["min_days"], written["tickets"]["fields"]) == (0, ["Tier"])
    assert "no dates" in done.stdout
    assert desk.run("import", "--config", "sub/own.toml").stdout == "Read 18 rows: 18 new.\n"


def test_a_missing_config_is_a_usage_error_with_nothing_on_standard_output(desk):
    desk.config.unlink()
    done = desk.run("readiness", "--json")
    assert (done.returncode, done.stdout) == (2, "") and "secondchair init" in done.stderr


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("--help", "duckdb pydantic numpy"), ("readiness", "prefect autogen_core streamlit pandas sklearn")],
)
def test_commands_that_only_read_load_no_heavy_library(desk, command, unwanted):
    desk.export(rows(5)).seed()
    arguments = [sys.executable, "-X", "importtime", "-m", "secondchair", command]
    loaded = subprocess.run(arguments, cwd=desk.folder, capture_output=True, text=True, check=True).stderr.split()
    assert "typer" in loaded and set(unwanted.split()) & set(loaded) == set()


def test_of_very_many_slices_the_terminal_lists_the_largest_of_each_verdict(desk):
    small = [row for i in range(50) for row in rows(1, start=1000 + i, Queue=f"q{i}")]
    ruled_out = rows(20, "deny", "approve", start=2000, Queue="bad")
    desk.configure('segment = "Queue"\naccept_leaks = ["Queue"]').export(
        [*small, *rows(5, Queue="largest"), *ruled_out]
    ).seed()
    shown = desk.run("readiness").stdout
    assert "bad / approve: NO_GO" in shown and "largest / approve" in shown and "and 11 smaller slices" in shown
    assert len(json.loads(desk.run("readiness", "--json").stdout)["slices"]) == 52


@pytest.mark.parametrize("path", ["/usr/bin:/bin", f"{Path(sys.executable).parent}:/usr/bin:/bin"])
def test_a_command_that_we_print_works_as_printed_from_another_folder_with_any_path(tmp_path, path):
    desk = Desk(tmp_path / "my desk").configure(rest='[teams.other]\nkind = "precedent"').export(rows(40))
    desk.seed(team="panel")
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    refused = subprocess.run([*COMMAND, "approve", "--by", "A", "-t", "panel", "-c", desk.config], **options)
    (printed,) = re.findall("`(.*)`", refused.stderr)
    assert "for team panel" in subprocess.run(printed, shell=True, **options).stdout


def test_a_segment_is_the_same_in_any_letter_case(desk):
    desk.configure('segment = "Queue"').export(rows(300, Queue="Straße") + rows(30, "deny", start=500, Queue="Straße"))
    desk.seed()
    assert desk.project.gate(decision="approve", segment=" STRASSE")[0] == "GO"
