"""What the readers of typed cells share."""

from datetime import date

NOTHING = frozenset({"", "-", "--", "—", "n/a", "na", "#n/a", "nan", "nat", "none", "null", "\\n"})
"""How exports write a date or an amount that is not there, in lower case."""


class Ambiguous(Exception):
    """A column can be read in two ways, and only a setting can say which."""

    def __init__(self, value: str, doubt: str, remedy: str) -> None:
        super().__init__(f"{doubt} Set {remedy} under [tickets].")
        self.value, self.doubt, self.remedy = value, doubt, remedy


def cell_text(value: object) -> str:
    """A typed value as the text that a CSV file would hold."""
    if isinstance(value, str):
        text = value.replace("\r\n", "\n")
        return text if text.isascii() else text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
    if isinstance(value, bytes):  # as Parquet may store text
        return cell_text(value.decode(errors="backslashreplace"))
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"  # Excel's own precision
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat() if isinstance(value, date) else str(value)
