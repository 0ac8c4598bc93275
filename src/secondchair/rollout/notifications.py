"""Tells people, through a webhook, what they must not miss. No message holds ticket text."""

import html
import json
import os
import urllib.request
from collections.abc import Sequence
from datetime import timedelta

from secondchair.config.schema import Config
from secondchair.formatting import count
from secondchair.gate.claims import Claim
from secondchair.gate.permit import Grant, Permit, now
from secondchair.hashing import digest
from secondchair.readiness.result import Readiness
from secondchair.warehouse import notices
from secondchair.warehouse.connection import Connection, Warehouse

LAPSE_WARNING = timedelta(days=2)
TIMEOUT_SECONDS = 10


def tell_verdict(db: Connection, readiness: Readiness) -> None:
    ready = ", ".join(sorted(part.name for part in readiness.ready)) or "none"
    text = f"{readiness.team} is {readiness.verdict}. {readiness.headline} Ready: {ready}. {readiness.figures}"
    notices.add_if_changed(db, f"verdict of {readiness.team}", f"{readiness.verdict} {ready}", text)


def tell_unfinished(db: Connection, config: Config, claims: Sequence[Claim]) -> None:
    if keys := sorted(claim.key for claim in claims if claim.needs_a_person):
        text = f"A person must check {count(len(keys), 'ticket')} whose actions did not finish."
        notices.add_if_changed(
            db, "unfinished routes", digest(keys), f"{text} {config.command('unfinished')} lists them."
        )


def tell_lapsing(db: Connection, permit: Permit, unrenewed: Sequence[tuple[Grant, str]]) -> None:
    for grant, why in unrenewed:
        if grant.expires_at - now() <= LAPSE_WARNING:
            text = f"The permit for {grant.name} of {permit.team} lapses {grant.expires_at:%d %b %H:%M} UTC. {why}"
            notices.add_if_changed(db, f"lapse of {grant.key}", grant.expires_at.isoformat(), text)


def deliver(warehouse: Warehouse, variable: str) -> str | None:
    """Sends what is waiting. Returns why the rest must wait for the next time, if it must."""
    if not os.environ.get(variable):
        return None  # the scheduler may have it, where this shell does not
    with warehouse.transaction() as db:
        waiting = notices.waiting(db)
    for number, text in waiting:
        if failure := post_webhook(variable, text):
            return failure
        with warehouse.transaction() as db:
            notices.settle(db, number)
    return None


def post_webhook(variable: str, text: str) -> str | None:
    """Does nothing where no webhook is set. The failure that it returns never repeats the URL."""
    if not (url := os.environ.get(variable, "").strip()):
        return None
    if not url.startswith(("http://", "https://")):
        return f"{variable} must hold an http or https URL."
    # Slack reads <...> as a link or a mention unless it is escaped.
    body = json.dumps({"text": html.escape(f"Secondchair: {text}", quote=False), "mrkdwn": False}).encode()
    try:
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS).close()
    except Exception as error:
        return f"The webhook in {variable} failed ({getattr(error, 'code', type(error).__name__)})."
    return None
