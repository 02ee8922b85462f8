"""moto's S3 server on loopback, behind a front that counts, checks what moto does not, and misbehaves."""

import base64
import hashlib
import io
import logging
import re
import secrets
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import boto3
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server
from werkzeug.test import run_wsgi_app
from werkzeug.wrappers import Request, Response

KEY_ID, SECRET = "AKIDGIVENFORTHETEST0", "secret/that+was+given"
LOSE_REPLY, DAMAGE = "do it, and then fail", "change a byte on the way"
_MD5 = re.compile(r"(?:(?<=\")|(?<=&quot;)|(?<=&#34;))[0-9a-f]{32}(?=[-\"&])")


def error(status, code):
    return Response(
        f"<Error><Code>{code}</Code><Message>{KEY_ID}</Message></Error>", status, mimetype="application/xml"
    )


def web_page(status=200):
    return Response("<html><h1>Welcome to Hotel Wi-Fi</h1></html>", status, mimetype="text/html")


@dataclass
class Call:
    action: str
    key: str
    size: int
    headers: dict


class Store:
    """One new bucket. `client` is someone else's way to it: its requests pass the front unseen."""

    def __init__(self, server):
        self.endpoint, self.client = server.endpoint, server.client
        self.bucket = f"bucket-{secrets.token_hex(4)}"
        self.calls = []
        self.page_size = 1000
        self.denied = set()  # keys that may not be written
        self.conditions = "kept"  # or "ignored", or "refused"
        self.deletes_many = True
        self.encrypts = False  # so that an ETag is no MD5
        self.hides_what_is_missing = False
        self._faults = defaultdict(list)
        self._lock = threading.Lock()
        self._moto = server.moto
        self.client.create_bucket(Bucket=self.bucket)

    def inject(self, action, *faults):
        """One for each coming call: a Response, LOSE_REPLY, DAMAGE, a function to run first, or None."""
        self._faults[action] += faults

    def take_calls(self, *actions):
        calls, self.calls = self.calls, []
        return [each for each in calls if each.action in actions or not actions]

    def put(self, key, data, **options):
        self.client.put_object(Bucket=self.bucket, Key=key, Body=data, **options)

    def objects(self, prefix=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix)
        found = {}
        for key in (each["Key"] for page in pages for each in page.get("Contents", ())):
            with suppress(self.client.exceptions.NoSuchKey):  # a cancelled request may still be at work
                found[key.removeprefix(prefix)] = self.client.get_object(Bucket=self.bucket, Key=key)[
                    "Body"
                ].read()
        return found

    def unfinished(self):
        return [
            each["Key"] for each in self.client.list_multipart_uploads(Bucket=self.bucket).get("Uploads", ())
        ]

    def answer(self, request):
        action, key, body = _action(request), request.path[1:].partition("/")[2], request.get_data()
        with self._lock:
            self.calls.append(Call(action, key, len(body), dict(request.headers)))
            fault = self._faults[action].pop(0) if self._faults[action] else None
        if callable(fault) and not isinstance(fault, Response):
            fault = fault()
        if isinstance(fault, Response):
            return fault
        body = body + b"?" if fault == DAMAGE else body
        reply = self._refusal(request, action, key, body) or self._pass_on(request, action, body)
        return error(500, "InternalError") if fault == LOSE_REPLY else reply

    def _refusal(self, request, action, key, body):
        if f"Credential={KEY_ID}/" not in request.headers.get("Authorization", ""):
            return error(403, "InvalidAccessKeyId")
        if any(name.lower().startswith("x-amz-checksum") for name, _ in request.headers):
            return error(400, "InvalidArgument")  # as many compatible stores do
        md5 = base64.b64encode(hashlib.md5(body).digest()).decode()
        if action in ("put", "part", "delete-many") and request.headers.get("Content-MD5") != md5:
            return error(400, "BadDigest" if "Content-MD5" in request.headers else "MissingContentMD5")
        if action in ("put", "begin") and key in self.denied:
            return error(403, "AccessDenied")
        is_conditional = action != "get" and (
            "If-Match" in request.headers or "If-None-Match" in request.headers
        )
        if (is_conditional and self.conditions == "refused") or (
            action == "delete-many" and not self.deletes_many
        ):
            return error(501, "NotImplemented")
        return None

    def _pass_on(self, request, action, body):
        environ = request.environ | {"HTTP_HOST": "127.0.0.1"}  # moto takes any other name for a bucket's
        for name in ("HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"):
            if (value := environ.pop(name, None)) and (self.conditions == "kept" or action == "get"):
                environ[name] = self._disguised(value)
        if action in ("join", "delete-many"):
            body = self._disguised(body.decode()).encode()
        if action == "list":
            most = min(self.page_size, int(request.args["max-keys"]))
            environ["QUERY_STRING"] = re.sub(r"max-keys=\d+", f"max-keys={most}", environ["QUERY_STRING"])
        reply = self._moto(environ | {"wsgi.input": io.BytesIO(body)})
        if "ETag" in reply.headers:
            reply.headers["ETag"] = self._disguised(reply.headers["ETag"])
        if action in ("list", "join"):
            reply.set_data(self._disguised(reply.get_data(as_text=True)))
        if self.hides_what_is_missing and reply.status_code == 404 and action in ("get", "head"):
            return error(403, "AccessDenied")
        return reply

    def _disguised(self, text):
        return _MD5.sub(lambda found: found[0][::-1], text) if self.encrypts else text


class Server:
    def __init__(self, tls=None):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._app, self._lock = create_backend_app("s3"), threading.Lock()
        self._fronts = [make_server("127.0.0.1", 0, Request.application(self._answer), True, ssl_context=tls)]
        self._fronts.append(make_server("127.0.0.1", 0, Request.application(self._answer_directly), True))
        for each in self._fronts:
            threading.Thread(target=each.serve_forever, args=(0.05,), daemon=True).start()
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self._fronts[0].port}"
        direct = f"http://127.0.0.1:{self._fronts[1].port}"
        self.client = boto3.Session("other", "other", region_name="us-east-1").client(
            "s3", endpoint_url=direct
        )
        self.store = None

    def new_store(self):
        self.store = Store(self)
        return self.store

    def moto(self, environ):
        with self._lock:  # its checks of conditions are not atomic
            body, status, headers = run_wsgi_app(self._app, environ, buffered=True)
        return Response(body, status, headers)

    def close(self):
        for each in self._fronts:
            each.shutdown()

    def _answer(self, request):
        return self.store.answer(request)

    def _answer_directly(self, request):
        return self.moto(request.environ)


def environment(folder):
    """Variables that keep boto3 from this computer's own settings, and from any metadata service."""
    return {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "aws-config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "aws-credentials"),
        "BOTO_CONFIG": str(folder / "boto"),
    }


def _action(request):
    if "uploadId" in request.args:
        return {"PUT": "part", "POST": "join", "DELETE": "abort"}[request.method]
    named = {"uploads": "begin", "delete": "delete-many", "list-type": "list"}
    return next((action for name, action in named.items() if name in request.args), request.method.lower())
