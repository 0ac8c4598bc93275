import os
import subprocess

import pytest

from secondchair import Project
from secondchair.demo.generator import generate
from support.desk import COMMAND


@pytest.mark.slow
def test_the_demo_is_really_replayed_and_shows_every_verdict_with_no_noise(tmp_path):
    embedded = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    done = subprocess.run(
        [*COMMAND, "demo", "--no-dashboard"], cwd=tmp_path, env=embedded, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout.startswith("Not ready for the whole queue.")
    assert "generated" in done.stderr
    assert {line.split()[0] for line in done.stderr.splitlines()} == {"The", "Read", "What", "Replayed"}
    readiness = Project.load(tmp_path / "secondchair-demo").readiness()
    assert (readiness.tickets, readiness.error) == (5000, 0)
    (delivery,) = readiness.part("approve", "delivery")
    assert delivery.verdict == "NO_GO" and delivery.agree + delivery.parts[0].same_decision > 0.98 * delivery.answered
    assert not (tmp_path / "secondchair-demo/refunds-paid.txt").exists()
    assert {s.verdict for s in readiness.slices if s.automate} == {"GO", "NO_GO", "NEED_MORE_DATA"}
    assert len(Project.load(tmp_path / "secondchair-demo").approve(by="Ops lead").slices) == len(readiness.ready)


def test_the_demo_never_writes_into_a_folder_in_use(desk):
    before = desk.config.read_text()
    assert desk.run("demo", ".", "--no-dashboard").returncode == 2 and desk.config.read_text() == before


def test_the_same_seed_gives_the_same_varied_tickets():
    tickets = [case.row for case in generate(500)]
    assert tickets == [case.row for case in generate(500)]
    assert len({row["Description"] for row in tickets}) > 480


@pytest.mark.slow
def test_the_demo_walks_through_approval_and_rollback_and_only_live_tickets_pay(tmp_path, prefect):
    done = subprocess.run(
        [*COMMAND, "demo", ".", "--rollout", "--no-dashboard"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Revoked: returns / approve. Drift alarm" in done.stdout and "Executed: False" in done.stdout
    assert 0 < len((tmp_path / "refunds-paid.txt").read_text().splitlines()) < 40
    assert Project.load(tmp_path).readiness().ready  # the dashboard opens on the team that went live
