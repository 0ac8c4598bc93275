"""Turns a saved file's bytes into text."""

import io

lazy import chardet

# What editors and spreadsheets write.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "cp932", "cp949"),
]


def decode(data: bytes) -> str:
    """The text of a saved file, with every line end as \\n. Raises UnicodeDecodeError if it is not text."""

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, compat_names=False)
    return io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8").read()
