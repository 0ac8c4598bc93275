"""What the readers of typed cells share."""

NOTHING = frozenset({"", "-", "--", "—", "n/a", "na", "#n/a", "nan", "nat", "none", "null", "\\n"})
"""How exports write a date or an amount that is not there, in lower case."""


class Ambiguous(Exception):
    """A column can be read in two ways, and only a setting can say which."""

    def __init__(self, value: str, doubt: str, remedy: str) -> None:
        super().__init__(f"{doubt} Set {remedy} under [tickets].")
        self.value = value
