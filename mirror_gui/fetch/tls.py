"""The TLS settings: the certificates that the system trusts, and the cipher suites that browsers accept."""

import os
import ssl
from contextlib import suppress

_CERTIFICATE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
# For TLS 1.2, the best first. Browsers offer no DHE, so old servers get away with keys that OpenSSL refuses.
_CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:RSA+AESGCM:AES128-SHA:AES256-SHA:!aNULL:!AESCCM"
_LEGACY_SERVER_CONNECT = 0x4  # servers from before RFC 5746, and some proxies that inspect TLS


def tls_context() -> ssl.SSLContext:
    """Trusts what the system trusts. Make one for each thread: truststore locks it for a whole handshake."""
    import truststore

    context = as_a_browser(truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    for path in {os.environ.get(name, "") for name in _CERTIFICATE_VARIABLES} - {""}:
        # A variable left over from some other tool must not stop sites that the system trusts.
        with suppress(OSError):
            if os.path.isdir(path):
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
    return context


def as_a_browser(context: ssl.SSLContext) -> ssl.SSLContext:
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    return context
