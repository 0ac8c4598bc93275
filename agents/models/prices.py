"""What a model's tokens cost: from the config, or else from the genai-prices list that is installed."""

from collections.abc import Iterable
from functools import cache

lazy from genai_prices import Usage, calc_price

from secondchair.config.models import ModelSettings, Price

TOKENS = 1000
"""Few enough to fall in a model's lowest price tier."""


def price_of(model: str, configured: Iterable[ModelSettings]) -> Price | None:
    if not model:
        return None
    return next((known.price for known in configured if known.model == model and known.price), None) or _listed(model)


@cache
def _listed(model: str) -> Price | None:

    try:
        found = calc_price(Usage(input_tokens=TOKENS, output_tokens=TOKENS), model)
    except LookupError:
        return None
    return Price(input=float(found.input_price) * 1e6 / TOKENS, output=float(found.output_price) * 1e6 / TOKENS)
