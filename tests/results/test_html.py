from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from secondchair.results.html.elements import table, verbatim
from secondchair.results.html.markup import with_code

AWKWARD = st.lists(st.sampled_from([*"<>&\"'` \n=/", "script", "&amp;", "a", "<b>", "&#10;"])).map("".join)


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


@given(AWKWARD)
def test_text_adds_no_tag_or_attribute_and_comes_out_whole(text):
    drawn, plain = (Parsed(table([given], [[given], [verbatim(given)]])) for given in (text, "x"))
    assert (drawn.tags, drawn.text) == (plain.tags, text * 3)


def test_only_our_commands_become_code():
    assert with_code("Run `a <b>` for <i>.\nThen") == "Run <code>a &lt;b&gt;</code> for &lt;i&gt;.<br>Then"
