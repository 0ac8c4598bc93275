from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from secondchair.markdown import JOINER, markdown


def inline(text):
    (paragraph,) = MarkdownIt().parseInline(text)
    return [(token.type, token.content.replace(JOINER, "")) for token in paragraph.children]


@given(st.text("ab *_[]()!<>`$:/\\&#~|", min_size=1).map(lambda text: f"x{' '.join(text.split())}x"))
def test_a_value_in_a_template_is_rendered_as_nothing_but_its_text(value):
    assert [token for token in inline(markdown(t"*{value}*")) if token != ("text", "")] == [
        ("em_open", ""), ("text", value), ("em_close", ""),
    ]  # fmt: skip


def test_markdown_is_not_escaped_twice():
    assert markdown(t"{markdown(t'**{"$5"}**')}") == r"**\$5**"
