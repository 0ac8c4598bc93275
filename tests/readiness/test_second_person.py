"""A second person as the bar: from a column, or from a sample."""

import csv
import json
import random

import pytest

from secondchair import Gate, SecondchairError
from support.desk import rows
from support.rollout import audited, seed_probe

RELATIVE = '[policy]\nmin_consistency = "second_person"\nmin_catch = 0.5'
OTHER = {"approve": "deny", "deny": "approve"}


def moderated(number, team=0.9, start=0, day=0, blank=0.0):
    """Each person follows the policy nine times in ten, so two of them agree on 82%."""
    rng, table = random.Random(start), []
    for row in rows(number, start=start, day=day):
        right = rng.choice(list(OTHER))
        first, second, said = (right if rng.random() < skill else OTHER[right] for skill in (0.9, 0.9, team))
        text = f"Post {row['Id']} say:{said}"
        table.append(row | {"Text": text, "Outcome": first, "QA": "" if rng.random() < blank else second})
    return table


def test_both_rates_are_shown_and_a_team_as_good_as_a_second_person_passes_only_that_bar(desk):
    desk.configure('second_decision = "QA"').export(moderated(4000, team=0.95)).seed()
    assert "Second person" in desk.run("readiness").stdout and desk.project.readiness().verdict == "NO_GO"
    found = json.loads(desk.configure('second_decision = "QA"', RELATIVE).run("readiness", "--json").stdout)
    assert (found["verdict"], found["attempt"]) == ("GO", 2)
    assert found["second_person"]["agreement"] == pytest.approx(0.82, abs=0.02)

    seed_probe(desk)
    assert "and a second person on 8" in desk.run("approve", "--by", "Ops lead").stdout
    assert "at most 3 points under a second person" in desk.project.report()
    later, gate = moderated(600, team=0.95, start=10000, day=90), Gate(desk.project.config.paths.permit)
    for row in later:
        gate.route(ticket_id=row["Id"], decision=row["Text"].rpartition(":")[2], version=found["version"])
    desk.export(later, "exports/later.csv").seed()
    assert len(audited(desk).renewed) == 2
    desk.export(moderated(600, team=0.5, start=20000, day=180), "exports/last.csv").seed()
    assert ["Drift alarm" in why for _, why in audited(desk).revoked] == [True, True]


def test_a_blank_or_misspelt_second_decision_counts_as_matching(desk):
    table = moderated(3000, team=0.8)
    chosen = [row if row["QA"] != row["Outcome"] else row | {"QA": ""} for row in table]
    assert desk.configure('second_decision = "QA"', RELATIVE).export(chosen).seed().verdict == "NO_GO"
    found = desk.export([row | {"QA": row["QA"] + "d"} for row in table[:-1]] + table[-1:]).seed()
    assert found.second_person.blank == 2999 and found.verdict != "GO"


def sample(desk, name, *options):
    desk.run("sample", "-o", name, *options, check=True)
    with (desk.folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def answered(handed, table):
    second = {row["Text"]: row["QA"] for row in table}
    return [row | {"Your decision": second[row["Ticket"]].title()} for row in handed]


def test_a_blind_sample_goes_out_as_a_file_and_comes_back(desk):
    table = moderated(3000, team=0.97)
    found = desk.configure(rest=RELATIVE).export(table).seed()
    assert "None of its tickets has a second decision" in found.slices[0].reasons[0]
    handed = sample(desk, "sample.csv", "-n", "2500")
    assert list(handed[0]) == ["Reference", "Your decision", "Ticket", "Choose from"] and len(handed) == 2500
    assert desk.project.readiness().second_person is None
    assert "may hold someone's answers" in desk.run("sample", "-o", "sample.csv").stderr

    desk.export(answered(handed, table), "sample.csv")
    assert "Took back 2,500 second decisions." in desk.run("sample", "--answers", "sample.csv").stdout
    found = desk.project.readiness()
    assert (found.verdict, found.second_person.tickets) == ("GO", 2500)

    renamed = desk.configure(rest=f'{RELATIVE}\n[decisions]\nyes = {{ aliases = ["approve"] }}\ndeny = {{}}')
    renamed.project.import_tickets()
    assert desk.sql("SELECT DISTINCT decision FROM second_sample ORDER BY 1") == [("deny",), ("yes",)]


def test_a_sample_cannot_be_picked_over(desk):
    desk.export(table := moderated(100)).seed()
    handed = answered(sample(desk, "one.csv", "-n", "20"), table)
    desk.export(handed[:5], "one.csv")
    assert desk.project.take_back_sample(desk.folder / "one.csv").blank == 15
    assert [row["Reference"] for row in sample(desk, "two.csv", "-n", "15")] == [r["Reference"] for r in handed[5:]]
    desk.export([row | {"Your decision": OTHER[row["Your decision"].lower()]} for row in handed[:5]], "one.csv")
    assert "the first stands" in desk.project.take_back_sample(desk.folder / "one.csv").summary
    for wrong, message in (
        ({"Your decision": "aprove"}, 'Did you mean "approve"'),
        ({"Reference": "T-1"}, "did not hand"),
    ):
        desk.export([handed[6], handed[7] | wrong], "one.csv")
        with pytest.raises(SecondchairError, match=f"line 3: .*{message}"):
            desk.project.take_back_sample(desk.folder / "one.csv")
    assert desk.project.readiness().second_person.blank == 15


def test_a_ticket_in_the_sample_cannot_run_as_a_formula(desk):
    desk.export([row | {"Text": "=1+1 say:approve"} for row in rows(1)]).seed()
    assert sample(desk, "sample.csv")[0]["Ticket"] == "'=1+1 say:approve"
