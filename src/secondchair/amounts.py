"""Amounts of money as exports spell them, to exact decimals."""

import re
from collections.abc import Iterable
from decimal import Decimal

from secondchair.cells import NOTHING, Ambiguous

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽￥]|[A-Z]{3}|kr\.?|zł|元|円)?"
AMOUNT = re.compile(rf"([-+(]?){CURRENCY}([-(]?)([\d.,]*\d)((?:[eE][-+]?\d{{1,2}})?){CURRENCY}([-)]?)")
SPACING = re.compile(r"[\s'’]")
OTHER_MARKS = str.maketrans("−．，", "-.,")
WELL_FORMED = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}})([{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
PLACES = Decimal("0.0001")
LARGEST = 10**14 - 1
REMEDY = 'decimal = "." or ","'


def decimal_mark(values: Iterable[str]) -> str:
    """What the amounts themselves show. Raises Ambiguous if that matters and they do not show it."""
    example: dict[str, str] = {}
    for value in values:
        if (found := _split(value)) and not found[3].isdigit():
            marks = "".join(mark for mark, shape in WELL_FORMED.items() if shape.fullmatch(found[3]))
            example.setdefault(marks, value)
    if "." in example and "," in example:
        doubt = f'"{example["."]}" has a decimal point, but "{example[","]}" a decimal comma.'
        raise Ambiguous(example[","], doubt, REMEDY)
    if ".," in example and not example.keys() & {".", ","}:
        raise Ambiguous(example[".,"], f'"{example[".,"]}" could hold decimals or thousands.', REMEDY)
    return "," if "," in example else "."


def parse_amount(text: str, mark: str) -> Decimal | None:
    """Raises ValueError if it is no amount."""
    if text.lower() in NOTHING:
        return None
    found = _split(text)
    if found and WELL_FORMED[mark].fullmatch(found[3]):
        amount = Decimal(found[3].replace("," if mark == "." else ".", "").replace(",", ".") + found[4])
        if amount <= LARGEST:
            negative = (found[1] + found[2] + found[5]).strip("+")
            return (-amount if negative else amount).quantize(PLACES)
    raise ValueError(f"is not an amount. Write it like 1234{mark}50, or leave it empty.")


def _split(text: str) -> re.Match[str] | None:
    return AMOUNT.fullmatch(SPACING.sub("", text).translate(OTHER_MARKS)) if len(text) < 50 else None
