"""What an imported ticket and a live one are both held to."""

import hashlib
import re

MAX_TICKET_CHARACTERS = 1_000_000
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


def id_of_text(text_and_date: str) -> str:
    """Where the config names no id column."""
    return hashlib.sha256(text_and_date.encode()).hexdigest()[:16]
