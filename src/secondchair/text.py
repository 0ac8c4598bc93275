"""Text as people save it and read it."""

import hashlib
import io
import json
import re
import unicodedata

# What editors and spreadsheets write.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "cp932", "cp949"),
]
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
NUMBER = re.compile(r"[$€£¥]? ?(-?)[$€£¥]?(\d{1,3}(?:[,. ]\d{3}){1,5}|\d{1,18})(?:[.,]\d{1,2})?(?: ?[$€£¥]| [A-Z]{3})?")


def decode(data: bytes) -> str:
    """The text of a saved file, with every line end as \\n. Raises UnicodeDecodeError if it is not text."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, compat_names=False)
    return io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8").read()


def fold(name: str) -> str:
    """A name without its letter case and stray spaces, to compare with another."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def digest(value: object, length: int = 16) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:length]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(rate: float | None, digits: int = 1) -> str:
    """A rate that never rounds to 0% or 100% unless it is exactly that."""
    if rate is None:
        return "n/a"
    step = 10**-digits
    shown = min(max(rate * 100, step), 100 - step) if 0 < rate < 1 else rate * 100
    return f"{shown:.{digits}f}%"


def dollars(amount: float) -> str:
    return f"${amount:,.{2 if amount >= 0.1 else 4}f}"


def shorten(text: str, width: int = 60) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def words(text: str) -> list[str]:
    """Thai, Japanese and Chinese put no spaces between words, so there each character is one."""
    return WORD.findall(text.casefold())


def size(cell: str) -> int | None:
    """The whole part of a cell that is a number, perhaps with a currency. An id such as O-123 is none."""
    found = NUMBER.fullmatch(cell)
    return int(found[1] + re.sub(r"\D", "", found[2])) if found else None


def literal(text: str) -> str:
    """Markdown that shows the text as it is: no link, image, formula or HTML."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or digest(name)
