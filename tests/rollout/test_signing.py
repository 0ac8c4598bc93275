"""A signature is for exactly the draft that was shown."""

import pytest

from secondchair import SecondchairError
from support.desk import rows
from support.rollout import APPROVALS, DENIALS, GOOD, ready, seed_probe

UNPROVED = rows(30, "hold", start=3000)


def corrected(desk):
    desk.export([APPROVALS[0] | {"Outcome": "deny"}, *APPROVALS[1:], *DENIALS]).project.import_tickets()


MOVES = {
    "The evidence for approve was: Agrees on at least 98": corrected,
    "hold is now ready too": lambda desk: desk.export(GOOD + rows(400, "hold", start=3000)).seed(),
    "The config has changed: policy": lambda desk: desk.edit("[models", "[policy]\nmax_overturns = 9\n[models"),
    "The team has changed": lambda desk: (desk.folder / "policy.md").write_text("Be kinder."),
    "needs a passing robustness score": lambda desk: seed_probe(desk, failure="It obeyed."),
    "deny was approved by Deputy": lambda desk: desk.project.approve(by="Deputy", decisions=["deny"]),
}


@pytest.mark.parametrize("said", MOVES)
def test_a_draft_is_refused_with_what_has_moved(desk, said):
    (desk.folder / "policy.md").write_text("Be kind.")
    project = ready(desk.edit('policy."', 'policy.", policies = ["policy.md"]'), GOOD + UNPROVED)
    draft = project.draft(by="Ops lead")
    MOVES[said](desk)
    with pytest.raises(SecondchairError, match=f"(?s)Nothing was signed.*{said}"):
        project.sign(draft)
    assert "Ops lead" not in {entry["by"] for entry in project.permit_log()}


def test_a_draft_is_signed_once_though_an_import_that_changes_nothing_came_between(desk):
    draft = (project := ready(desk)).draft(by="Ops lead")
    desk.export([row | {"Outcome": ""} for row in UNPROVED], "exports/open.csv").project.import_tickets()
    assert [grant.evidence for grant in project.sign(draft).slices] == [grant.evidence for grant in draft.permit.slices]
    with pytest.raises(SecondchairError, match="approve was approved by Ops lead"):
        project.sign(draft)


def test_the_command_says_what_an_approval_lowers(desk):
    ready(desk).approve(by="Ops lead", share=0.5, decisions=["deny"])
    said = " ".join(desk.run("approve", "--by", "Ops lead").stdout.split())
    assert "approve goes live." in said and "deny changes. Share: 5% (was 50%)" in said


@pytest.mark.parametrize(
    ("rollout", "revokes"), [("", True), ('[rollout]\npermit = "p.json"', True), ('[rollout\npermit = "p.json"', False)]
)
def test_revoking_reads_only_its_own_table_of_a_config_that_is_not_toml(desk, rollout, revokes):
    (project := ready(desk.configure(rest=rollout.replace("rollout\n", "rollout]\n")))).approve(by="Ops lead")
    done = desk.configure('segment = "Queue', rollout).run("revoke")
    assert (done.returncode == 0, project.permit().slices == ()) == (revokes, revokes)
