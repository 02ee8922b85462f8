"""Fetches the intermediate certificates that a server should have sent, from where its own says they are."""

import re
import ssl
from collections.abc import Callable

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from mirror_gui.fetch.tls import tls_context

_LONGEST_CHAIN = 3
_MOST_ADDRESSES = 2
_UNUSABLE = (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm, x509.InvalidVersion)


def issuers_of(certificate: bytes, download: Callable[[str], bytes]) -> bytes:
    """The certificates above this one, short of a root, as DER. `download` returns b"" on failure."""
    found = b""
    try:
        child: x509.Certificate | None = x509.load_der_x509_certificate(certificate)
        for _ in range(_LONGEST_CHAIN):
            if child := child and _issuer_of(child, download):
                found += child.public_bytes(Encoding.DER)
    except (*_UNUSABLE, x509.ExtensionNotFound, x509.DuplicateExtension):
        pass
    return found


def context_with(issuers: bytes) -> ssl.SSLContext:
    """A context in which these may link a chain, which must still end in a root that the system trusts.

    Only for OpenSSL's own check: Windows and macOS would take them for roots.
    """
    context = tls_context()
    context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(cadata=issuers)
    return context


def _issuer_of(child: x509.Certificate, download: Callable[[str], bytes]) -> x509.Certificate | None:
    urls = [
        str(each.access_location.value)
        for each in child.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
        if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
    ]
    for url in [url for url in urls if url.lower().startswith("http://")][:_MOST_ADDRESSES]:
        for candidate in _certificates_in(download(url)):
            try:
                child.verify_directly_issued_by(candidate)
            except _UNUSABLE:
                continue
            if not _may_pass_for_a_root(candidate):
                return candidate
    return None


def _certificates_in(data: bytes) -> list[x509.Certificate]:
    readers: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
        lambda data: [x509.load_der_x509_certificate(data)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
    )
    for read in readers:
        try:
            return read(data)
        except _UNUSABLE:
            continue
    return []


def _may_pass_for_a_root(certificate: x509.Certificate) -> bool:
    """OpenSSL trusts a loaded certificate that names itself as issuer, in any case, spacing or coding."""

    def letters(name: x509.Name) -> list[str]:
        values = (each.value if isinstance(each.value, str) else "" for each in name)
        return sorted(re.sub(r"[^A-Za-z0-9]", "", "".join(values)).lower())

    return letters(certificate.subject) == letters(certificate.issuer)
