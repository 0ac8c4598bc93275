from hypothesis import given
from hypothesis import strategies as st

from secondchair.versions.changes import LABELS, changes, label
from secondchair.versions.keys import Key, parse_key

names = st.from_regex(r"[a-z_]{1,12}", fullmatch=True)


@given(st.sampled_from(Key), st.data())
def test_every_key_is_recognised_again_and_has_a_label(key, data):
    given_names = tuple(f"x{data.draw(names)}" for _ in range(key.count("{}")))
    assert parse_key(key.of(*given_names)) == (key, given_names)
    assert all(name in label(key.of(*given_names)) for name in given_names)


def test_rewording_a_label_changes_the_message_and_no_version(desk, monkeypatch):
    before = desk.project.version()
    monkeypatch.setitem(LABELS, Key.PROMPT, "what {} is told")
    assert changes({}, {Key.PROMPT.of("judge"): "Hello"}) == ["what judge is told"]
    assert desk.project.version() == before
