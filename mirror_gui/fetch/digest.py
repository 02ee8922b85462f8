"""Digest sign-in (RFC 7616)."""

import re
import threading

from requests.auth import HTTPDigestAuth


class Digest(HTTPDigestAuth):
    """requests' Digest for one challenge and thread, without the hooks that need a requests.Session."""

    _thread_local: threading.local

    def __init__(self, username: str, password: str, challenge: dict[str, str]) -> None:
        super().__init__(username, password)
        self.init_per_thread_state()
        self._thread_local.chal = challenge | ({"qop": "auth"} if "qop" in challenge else {})
        self._quoted = username, challenge["realm"]

    def authorization(self, method: str, target: str) -> str:
        # Under the http scheme, requests would drop a path's ";parameters". CONNECT's target is no path.
        url = f"target://host{target}" if target.startswith("/") else f"target:{target}"
        header: str = self.build_digest_header(method, url)  # type: ignore[no-untyped-call]
        for value in self._quoted:  # requests escapes nothing, not even DOMAIN\name
            header = header.replace(f'="{value}"', '="' + re.sub(r'(["\\])', r"\\\1", value) + '"', 1)
        return header.encode().decode("latin-1")
