import pytest

from secondchair import ConfigError, Gate, SecondchairError
from support.desk import rows
from support.rollout import GOOD, ready, seed_probe


def test_approval_shows_the_evidence_covers_every_go_slice_and_is_logged(desk):
    project = ready(desk, GOOD + rows(3, "deny", "approve", start=2000))
    done = desk.run("approve", "--by", "Ops lead")
    assert "approve at 5% of its tickets" in done.stdout and "days old" in done.stdout
    assert "0 of 3 disagreements reviewed" in done.stdout
    desk.edit("decision =", "decison =")  # a broken config must not stand in the way of stopping
    assert "Revoked deny." in desk.run("revoke", "--decision", "deny", "--reason", "Doubt").stdout
    assert [(grant.decision, grant.approved_by) for grant in project.permit().slices] == [("approve", "Ops lead")]
    events = [(entry["event"], entry["decision"], entry["reason"]) for entry in project.permit_log()]
    assert events == [("approved", "approve", ""), ("approved", "deny", ""), ("revoked", "deny", "Doubt")]


def test_a_slice_that_is_not_go_is_refused_with_the_reason(desk):
    project = ready(desk, GOOD + rows(80, "approve", "deny", start=2000))
    with pytest.raises(SecondchairError, match=r"deny is NO_GO: Agrees with people on 83\.3%"):
        project.approve(by="Ops lead", decisions=["approve", "deny"])
    assert project.permit() is None


def test_a_version_with_no_passing_robustness_score_is_refused(desk):
    desk.export(GOOD).seed()
    with pytest.raises(SecondchairError, match="has not been probed"):
        desk.project.approve(by="Ops lead")
    with pytest.raises(SecondchairError, match="Robustness 0 of 100"):
        seed_probe(desk, "It obeyed.").approve(by="Ops lead")


@pytest.mark.parametrize("terms", [{"by": " "}, {"share": 0.96}, {"share": 0}, {"max_amount": float("nan")}])
def test_terms_that_make_no_sense_are_refused(desk, terms):
    with pytest.raises(ConfigError):
        desk.project.approve(**{"by": "Ops lead"} | terms)


def test_after_the_first_attempt_the_share_stays_at_five_percent_until_fresh_tickets_are_go(desk):
    ready(desk)
    project = ready(desk.edit("Apply the policy.", "Patched."))
    project.approve(by="Ops lead", max_amount=50)
    with pytest.raises(SecondchairError, match="attempt 2"):
        project.approve(by="Ops lead", share=0.5)
    desk.export(rows(400, start=3000, day=90) + rows(400, "deny", start=4000, day=90), "exports/fresh.csv").seed()
    assert {(g.share, g.max_amount) for g in project.approve(by="Ops lead", share=0.5).slices} == {(0.5, 50)}


def test_editing_one_word_of_a_prompt_makes_the_permit_stop_matching(desk):
    ready(desk).approve(by="Ops lead", share=0.95)
    gate = Gate(desk.folder / ".secondchair/permit.json")

    def route():
        return gate.route(ticket_id="L-1", decision="approve", version=desk.run("version").stdout.strip()).code

    assert route() == "execute"
    desk.edit("the policy", "our policy")
    assert route() == "other_version"
