import pytest

from secondchair import SecondchairError
from secondchair.results.what_if import setting_for
from support.rollout import GOOD
from support.routing import queue, routing_desk


def test_with_a_scope_each_bar_gets_the_very_verdict_that_adopting_it_gives(desk):
    routing_desk(desk, queue(3000)).project.backtest()
    promised = desk.project.overview.at_each_bar("ours")
    assert desk.sql("SELECT count() FROM attempts") == [(1,)]
    assert promised[0.8].coverage > promised[0.95].coverage > promised[0.99].coverage
    routing_desk(desk, queue(3000), setting_for(desk.project.config, 0.8).lines)
    with pytest.raises(SecondchairError, match="The config has changed"):
        desk.project.overview.at_each_bar("ours")
    found = desk.project.readiness()
    assert (found.attempt, found.slices) == (promised[0.8].attempt, promised[0.8].slices) and found.attempt == 2


@pytest.mark.parametrize(
    ("policy", "edit", "word"),
    [
        ("", "", "at the end"),
        ("[policy]\n", "[policy]\n", "below"),
        ("[policy]\nmin_consistency = 0.9", "[policy]\n", "replace"),
    ],
)
def test_the_line_to_adopt_fits_the_config_as_it_is(desk, policy, edit, word):
    setting = setting_for(desk.configure(rest=policy).export(GOOD).project.config, 0.98)
    assert word in setting.instruction
    assert desk.configure(rest=edit + setting.lines).project.config.policy.fixed_bar == 0.98
