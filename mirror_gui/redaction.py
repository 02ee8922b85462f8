"""Keeping the password or token of an address out of what is shown."""

import re

_SIGN_IN = re.compile(r"(?<=://)[^/\s]+@")
_PARAMETER = re.compile(r"(?<=[?&;])([^\s=&?;]+=)?([^\s&;#\"'“”]*[^\s&;#\"'“”.,:)])")
_SECRET_NAME = re.compile(r"token|key|secret|pass|pwd|auth|sig|session|code", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])[^/\\]{12,}", re.IGNORECASE)
_SCHEME = re.compile(r"\W*(?:https?[:;]?|[a-z][a-z0-9+.-]*:(?=//))//?", re.IGNORECASE)


def redacted(text: str) -> str:
    """The text without any user:password@, and with … for each query value that looks like a token."""
    return _PARAMETER.sub(_masked, _SIGN_IN.sub("", text))


def redacted_input(typed: str) -> str:
    """Redacts what the user typed.

    For a typed address that may be malformed: a password there can hold anything, and needs no scheme.
    """
    scheme = found[0] if (found := _SCHEME.match(typed)) else ""
    before, _, after = typed.removeprefix(scheme).rpartition("@")
    return redacted(scheme + after if ":" in before else typed)


def _masked(parameter: re.Match[str]) -> str:
    name, value = parameter[1] or "", parameter[2]
    return f"{name}…" if _SECRET_NAME.search(name) or _RANDOM.fullmatch(value) else parameter[0]
