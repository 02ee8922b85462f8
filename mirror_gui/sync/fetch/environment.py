"""The computer's proxy and certificate settings, read once instead of for every request."""

import ipaddress
import os
import ssl
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import getproxies

from requests.utils import select_proxy, should_bypass_proxies

_CERTIFICATE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")


class Environment:
    def __init__(self) -> None:
        self._proxies = getproxies()
        self._proxy_by_origin: dict[str, str] = {}
        self._authorities = {os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES} - {""}

    def proxy_for(self, origin: str) -> str:
        """Empty for a direct connection."""
        if origin not in self._proxy_by_origin:
            proxy = select_proxy(origin, self._proxies) or ""
            if proxy and (_is_this_computer(origin) or should_bypass_proxies(origin, None)):
                proxy = ""
            self._proxy_by_origin[origin] = proxy if not proxy or "://" in proxy else f"http://{proxy}"
        return self._proxy_by_origin[origin]

    def tls_context(self) -> ssl.SSLContext:
        """Trusts what the system trusts. One per thread, as truststore locks it for a whole handshake."""
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for path in self._authorities:
            # A variable left over from some other tool must not stop sites that the system trusts.
            with suppress(OSError):
                if os.path.isdir(path):
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(cafile=path)
        return context


def _is_this_computer(origin: str) -> bool:
    name = urlsplit(origin).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
