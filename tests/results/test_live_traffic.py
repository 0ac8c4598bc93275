from secondchair import Live
from secondchair.warehouse.traffic import RouteSelection
from support.shop import open_shop, ticket


def test_the_figures_are_the_same_before_and_after_an_import_and_show_no_proposal_that_a_person_has(
    desk, store_setting
):
    project, refused = open_shop(desk, store_setting).project, ticket({"amount": 30})
    with Live.load(desk.config) as live:
        for row in (ticket(amount=20), ticket({"amount": 15.5}), ticket({"note": "fail"}), refused, refused):
            live.decide(row)
        before = project.traffic.routes(RouteSelection(page=1))
        project.import_tickets()
        assert project.traffic.routes(RouteSelection(page=1)) == before
        live.decide(ticket(amount=10))
    assert before.counts == [("execute", 2, 35.5), ("arguments", 1, None), ("unfinished", 1, None)]
    assert project.traffic.routes(RouteSelection(segment="ALL", decision="Approve")).executed == ("execute", 3, 45.5)
    assert [row.decision for row in before.rows if row.ticket_id == refused["Id"]] == [None]
    assert project.results().live_run(refused["Id"]) is None
    assert project.traffic.used_today(project.permit().grants["all", "approve"]) == (4, 70)
