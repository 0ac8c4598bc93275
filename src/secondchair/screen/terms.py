"""The terms of a ticket, as hashes. Screens store them, so a change here needs a new METHOD."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from zlib import crc32

from secondchair.names import fold
from secondchair.words import whole_number, words

METHOD = 1
MAX_WORDS = 2000
STEM = 4
OPENINGS = (3, 8)
"""The first words count again, since they are usually the subject."""


def ticket_words(text: str) -> list[str]:
    return words(unicodedata.normalize("NFC", text))[:MAX_WORDS]


def terms(text: str, fields: Mapping[str, str]) -> Counter[int]:
    """Words, pairs, stems and each field's value. In a script without spaces, a word is a character."""
    single = ticket_words(text)
    found = [*single, *map(" ".join, pairwise(single)), *(f"~{word[:STEM]}" for word in single if len(word) > STEM)]
    found += [f"^{length} {word}" for length in OPENINGS for word in single[:length]]
    for name, cell in fields.items():
        found.append(f"{name}={(value := fold(cell))[:100]}")
        if (number := whole_number(value)) is not None:
            found.append(f"{name}<{number.bit_length()}")
    return Counter(map(hashed, found))


def hashed(term: str) -> int:
    return crc32(term.encode(errors="replace"))
