"""Masks e-mail addresses, phone numbers and card numbers."""

import re
from dataclasses import replace

from secondchair.records import Ticket

PLACEHOLDERS = ("[email]", "[phone]", "[card]")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
CARD = re.compile(r"(?<![\w-])(?:[2-6]\d{12,18}|[2-6]\d{3}([ -])\d{4,6}\1\d{4,5}(?:\1\d{4})?)(?![\w-])")
PHONE = re.compile(
    r"(?<![\w.,/-])(?:"
    r"(?:\+|00)[1-9](?:[ ().-]{0,2}\d){7,14}"  # international
    r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"  # North American
    r"|\(?0[1-9]\d{0,3}\)?[ /-]\d(?:[ -]?\d){6,8}|0[1-9]\d{8,9}"  # with a trunk zero
    r")(?![\w-]|[.,:]\d)"
)


def mask(text: str) -> str:
    text = EMAIL.sub("[email]", text) if "@" in text else text
    return PHONE.sub("[phone]", CARD.sub(lambda found: "[card]" if _passes_luhn(found[0]) else found[0], text))


def mask_ticket(ticket: Ticket) -> Ticket:
    return replace(ticket, text=mask(ticket.text), fields={name: mask(value) for name, value in ticket.fields.items()})


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
