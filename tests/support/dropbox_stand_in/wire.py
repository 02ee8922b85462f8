"""The shapes of Dropbox's answers."""

import hashlib
import json
from dataclasses import dataclass, field

BLOCK = 4 * 1024 * 1024


@dataclass
class Answer(Exception):
    """Raised by a route, or injected as a fault."""

    status: int
    body: bytes
    type: str = "application/json"
    headers: dict = field(default_factory=dict)


def tag(*names, **fields):
    """tag("path", "conflict", "file") is one union inside the next."""
    first, *rest = names
    return {".tag": first, first: tag(*rest, **fields)} if rest else {".tag": first, **fields}


def refusal(error, status=409, **more):
    return Answer(status, json.dumps({"error": error, "error_summary": "stand-in", **more}).encode())


def bad_request(why):
    return Answer(400, why.encode(), "text/plain")


def slow_down(reason="too_many_requests", seconds=0):
    return refusal({"reason": tag(reason), "retry_after": seconds}, 429)


def web_page(status=200):
    return Answer(status, b"<html><h1>Welcome to Hotel Wi-Fi</h1></html>", "text/html")


def monthly_cap():
    message = {"text": "This team has reached its monthly limit.", "locale": "en"}
    return refusal(tag("invalid_account_type", "feature"), 403, user_message=message)


def content_hash(data):
    blocks = (hashlib.sha256(data[start : start + BLOCK]).digest() for start in range(0, len(data), BLOCK))
    return hashlib.sha256(b"".join(blocks)).hexdigest()


def at_most(limit, entries):
    if len(entries) > limit:
        raise bad_request(f"more than {limit} entries")
    return entries
