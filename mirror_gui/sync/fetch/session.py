"""One thread's open connections, on top of requests' transport adapter.

requests.Session would re-quote the address and merge settings and cookies on every call, which costs
more than the request itself. So the adapter is called directly, with a request prepared here.
"""

import ssl
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPResponse, HTTPSConnectionPool
from urllib3.exceptions import HTTPError

from mirror_gui.sync.fetch.connections import Connection, Route, SecureConnection
from mirror_gui.sync.fetch.environment import Environment
from mirror_gui.sync.fetch.guard import Guard
from mirror_gui.sync.fetch.line import Line
from mirror_gui.sync.fetch.messages import Fault
from mirror_gui.sync.fetch.trouble import Trouble, trouble_from_error

_MOST_ORIGINS = 8


class Session(HTTPAdapter):
    def __init__(self, line: Line, guard: Guard, environment: Environment) -> None:
        super().__init__(pool_connections=_MOST_ORIGINS, pool_maxsize=1)
        self.line = line
        self._guard = guard
        self._environment = environment
        self._origins: dict[str, tuple[HTTPConnectionPool, Route]] = {}
        self._pool: HTTPConnectionPool
        self._root = "/"

    def get(self, origin: str, target: str, request: PreparedRequest) -> HTTPResponse:
        """Returns once the headers have come. The body is neither read nor decoded."""
        self._pool, route = self._origins.get(origin) or self._open(origin)
        forwarded = route.proxied and origin.startswith("http:")
        self._root = origin + "/" if forwarded else "/"
        route.target = origin + target if forwarded else target
        try:
            reply: HTTPResponse = self.send(
                request, stream=True, timeout=self.line.limits.connect_seconds
            ).raw
        except (OSError, HTTPError) as error:
            raise trouble_from_error(error) from None
        return reply

    def close(self) -> None:
        for pool, _route in list(self._origins.values()):
            pool.close()
        self._origins.clear()
        super().close()

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        return self._environment.tls_context()

    def _open(self, origin: str) -> tuple[HTTPConnectionPool, Route]:
        if len(self._origins) >= _MOST_ORIGINS:
            self.close()
        parts = urlsplit(origin)
        if origin.endswith(":0"):  # urllib3 would dial the default port instead
            raise Trouble(Fault.CONNECTION_REFUSED, "There is no port 0", unreached=True)
        proxy = self._environment.proxy_for(origin)
        route = Route(self.line, self._guard, parts.hostname or "", proxied=bool(proxy))
        options = {"ssl_context": self._tls_context} if "https:" in (origin[:6], proxy[:6]) else {}
        try:
            if proxy and not proxy.startswith(("http://", "https://")):
                raise Trouble(Fault.PROXY, "Only HTTP and HTTPS proxies are supported", unreached=True)
            secure_proxy = {"proxy_ssl_context": self._tls_context} if proxy.startswith("https:") else {}
            manager = self.proxy_manager_for(proxy, **secure_proxy) if proxy else self.poolmanager
            pool = manager.connection_from_host(route.name, parts.port, parts.scheme, options)
            # Behind a proxy all http: origins would share one pool, but each needs its own route.
            manager.pools.clear()
        except (ValueError, HTTPError):
            fault = Fault.PROXY if proxy else Fault.UNKNOWN_HOST
            raise Trouble(fault, "Its address is not valid", unreached=True) from None
        pool.ConnectionCls = SecureConnection if isinstance(pool, HTTPSConnectionPool) else Connection
        pool.conn_kw["route"] = route
        self._origins[origin] = pool, route
        return pool, route

    # What follows replaces the steps of send() that would parse the address again for each request.

    def get_connection_with_tls_context(self, *_arguments: Any, **_options: Any) -> HTTPConnectionPool:
        return self._pool

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """The pool's TLS context verifies, against the system's store instead of certifi's."""

    def request_url(self, *_arguments: Any, **_options: Any) -> str:
        return self._root

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        response = Response.__new__(Response)  # __init__ would build a cookie jar that nothing reads
        response.raw = resp
        return response
