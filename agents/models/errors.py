"""What a failed model call means."""

import re
from enum import Enum, auto

QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|credit balance|billing_hard_limit", re.I)
CONNECTION_ERRORS = {
    "APIConnectionError",
    "ConnectionError",
    "TransportError",
    "ClientConnectionError",
    "ClientPayloadError",
}


class ErrorKind(Enum):
    BUSY = auto()
    """A rate limit: wait, for as long as it takes."""
    DOWN = auto()
    """Nothing answers: retry, and stop the run if no other call gets through either."""
    PASSING = auto()
    """Retry, and then give this ticket up."""
    FATAL = auto()
    """Every call would fail alike: stop the run."""
    REFUSED = auto()
    """This request will never succeed."""


def classify(error: Exception) -> ErrorKind:
    """By status and class name, which the OpenAI, Anthropic and Ollama clients have in common."""
    status = getattr(error, "status_code", None)
    if status in (401, 402, 403, 404) or (status in (400, 429) and QUOTA.search(str(error))):
        return ErrorKind.FATAL
    if status in (429, 529):
        return ErrorKind.BUSY
    if status in (502, 503, 504) or any(kind.__name__ in CONNECTION_ERRORS for kind in type(error).__mro__):
        return ErrorKind.DOWN
    return (
        ErrorKind.PASSING if isinstance(status, int) and (status >= 500 or status in (408, 409)) else ErrorKind.REFUSED
    )


def retry_after(error: Exception) -> float:
    """The seconds that the provider asked us to wait, or 0."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        return max(0.0, float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0)))
    except ValueError:
        return 0.0
