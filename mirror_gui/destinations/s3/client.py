"""Makes boto3's client: from given keys and nothing else, or from whatever boto3 finds."""

import base64
import hashlib
import os
from functools import partial
from typing import Any

import boto3
import botocore.session
import requests
from botocore.awsrequest import AWSResponse
from botocore.config import Config

from mirror_gui import __version__
from mirror_gui.destinations.remote import TIMEOUT
from mirror_gui.destinations.s3.keys import Keys
from mirror_gui.destinations.session import service_session
from mirror_gui.fetch.auth import ProxyPasswords

_USUAL_REGION = "us-east-1"  # Amazon redirects from it, and most other stores accept it
# Each of these settings is cut off from the environment and the files, and given a value.
_SEALED = {
    "profile": None,
    "config_file": os.devnull,
    "credentials_file": os.devnull,
    "ca_bundle": None,
    "csm_enabled": False,
    "defaults_mode": "legacy",  # "auto" asks the metadata service
    "ignore_configured_endpoint_urls": True,
    "use_dualstack_endpoint": False,
    "use_fips_endpoint": False,
}


def new_client(keys: Keys | None, proxy_passwords: ProxyPasswords | None = None) -> Any:
    config = Config(
        retries={"total_max_attempts": 1, "mode": "standard"},  # its own retries cannot be cancelled
        # Many compatible stores refuse the CRC32 that boto3 adds. All of them know Content-MD5.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        signature_version="s3v4",
        s3={"payload_signing_enabled": True},
        user_agent_extra=f"SiteMirror/{__version__}",
    )
    if keys is None:
        core = botocore.session.Session()
        client = boto3.Session(botocore_session=core).client("s3", config=config)
    else:
        core = botocore.session.Session({name: (None, None, value, None) for name, value in _SEALED.items()})
        session = boto3.Session(
            keys.key_id, keys.secret, region_name=keys.region or _USUAL_REGION, botocore_session=core
        )
        client = session.client("s3", endpoint_url=keys.endpoint or None, config=config)
    http = service_session(proxy_passwords, core.get_config_variable("ca_bundle") or "")
    client.meta.events.register("before-send.s3", partial(_send, http))
    client.meta.events.register("before-sign.s3.DeleteObjects", _use_md5)
    return client


def content_md5(data: bytes) -> str:
    return base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()


def _use_md5(request: Any, **_context: object) -> None:
    """Gives DeleteObjects the checksum that every store knows, in place of a CRC32."""
    for name in ("x-amz-checksum-crc32", "x-amz-sdk-checksum-algorithm", "Content-MD5"):
        del request.headers[name]
    request.headers["Content-MD5"] = content_md5(request.body)


def _send(http: requests.Session, request: Any, **_context: object) -> Any:
    """Sends a signed request as the rest of the app would: with the system's certificates and proxy."""
    prepared = requests.PreparedRequest()
    prepared.method, prepared.url = request.method, request.url
    prepared.body = request.body.read() if hasattr(request.body, "read") else request.body
    prepared.prepare_headers({name: value for name, value in request.headers.items() if name != "Expect"})
    prepared.prepare_cookies(None)
    reply = http.get_adapter(request.url).send(
        prepared, stream=True, timeout=TIMEOUT
    )  # boto3 follows redirects
    return AWSResponse(request.url, reply.status_code, reply.raw.headers, reply.raw)
