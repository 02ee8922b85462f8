"""Dropbox and S3 on a company network. The services have names that only the proxy can look up."""

import os
import socket
import ssl
from contextlib import closing
from types import SimpleNamespace

import pytest
import trustme

from mirror_gui.app.s3 import save_keys
from mirror_gui.destinations.backends import destination_at
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.fetch.proxies import ProxyChooser, parse_proxy
from mirror_gui.model.cookies import SignIn
from mirror_gui.progress import Monitor
from mirror_gui.ui.proxy_dialog import ProxySignInDialog
from mirror_gui.ui.s3.keys_dialog import S3KeysDialog
from tests.support.dropbox_stand_in.signing_in import sign_in
from tests.support.proxies import HttpProxy, SocksProxy, basic
from tests.support.s3_store import KEY_ID, SECRET, Server
from tests.support.server import Reply
from tests.support.window import dialogs, press, settle


def at(endpoint):
    return SimpleNamespace(address=("127.0.0.1", int(endpoint.rpartition(":")[2])))


@pytest.fixture
def far_store(store, tmp_path, monkeypatch):
    """A store that calls itself https://store.test."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("store.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with closing(Server(tls)) as server:
        yield server.new_store()


def write_to(app, store):
    save_keys(app, store.bucket, KEY_ID, SECRET, "store.test", "", Monitor())
    destination_at(f"s3://{store.bucket}", app.secrets).write("a.html", b"a")


@pytest.mark.parametrize(("kind", "scheme"), [(HttpProxy, "http"), (SocksProxy, "socks5")])
def test_a_bucket_is_reached_through_the_computers_proxy(app, far_store, monkeypatch, kind, scheme):
    with kind(at(far_store.endpoint)) as proxy:
        monkeypatch.setenv("all_proxy", f"{scheme}://{proxy.host}")
        write_to(app, far_store)
    assert (far_store.objects(), set(proxy.asked)) == ({"a.html": b"a"}, {"store.test:443"})
    assert {call.headers["Host"] for call in far_store.calls} == {"store.test"}


def test_a_proxy_that_wants_a_sign_in_is_named_and_then_gets_the_saved_one(app, far_store, monkeypatch):
    with HttpProxy(at(far_store.endpoint), basic("ann", "right")) as proxy:
        monkeypatch.setenv("https_proxy", proxy.host)
        app.proxy_sign_ins.keep(proxy.host, SignIn("ann", "wrong"))
        with pytest.raises(MirrorError, match="did not accept the sign-in") as raised:
            write_to(app, far_store)
        assert (raised.value.remedy, app.proxy_sign_ins.wanted) == (Remedy.PROXY_SIGN_IN, proxy.host)
        assert len(list(filter(None, proxy.authorizations))) == 1  # more could lock the account
        app.proxy_sign_ins.keep(proxy.host, SignIn("ann", "right"))
        write_to(app, far_store)
    assert far_store.objects() == {"a.html": b"a"}
    assert not any("Proxy-Authorization" in call.headers for call in far_store.calls)


def test_the_dialog_for_keys_leads_to_the_proxys_sign_in(qtbot, workspace, far_store, monkeypatch):
    dialog = S3KeysDialog(workspace, f"s3://{far_store.bucket}")
    dialog.open()
    for field, text in ((dialog.key_id, KEY_ID), (dialog.secret, SECRET), (dialog.endpoint, "store.test")):
        field.setText(text)
    with HttpProxy(at(far_store.endpoint), basic("ann", "right")) as proxy:
        monkeypatch.setenv("https_proxy", proxy.host)
        press(dialog, "Save keys")
        settle(qtbot, workspace)
    press(dialog, "Sign in to the proxy…")
    assert len(dialogs(ProxySignInDialog)) == 1


def test_a_store_without_tls_is_asked_for_by_its_whole_address(app, store, site, monkeypatch):
    listing = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
    path = "/sites?list-type=2&prefix=&max-keys=1&encoding-type=url"
    site.routes[path] = Reply(listing, "application/xml")
    with HttpProxy(site, basic("ann", "right")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.host)
        app.proxy_sign_ins.keep(proxy.host, SignIn("ann", "right"))
        save_keys(app, "sites", KEY_ID, SECRET, "http://store.test:9000", "", Monitor())
    assert proxy.asked == [f"http://store.test:9000{path}"]


def test_dropbox_is_reached_by_the_next_proxy_when_the_first_is_dead(app, stand_in, monkeypatch):
    with socket.socket() as dead, HttpProxy(at(os.environ["DROPBOX_API_HOST"])) as proxy:
        dead.bind(("127.0.0.1", 0))
        choices = [parse_proxy(f"127.0.0.1:{dead.getsockname()[1]}")]
        monkeypatch.setattr(ProxyChooser, "choices", lambda *_: choices)  # no settings send loopback to one
        with pytest.raises(MirrorError, match=r"proxy 127\S+ cannot be reached"):
            sign_in(app, stand_in)
        choices.append(parse_proxy(proxy.host))
        sign_in(app, stand_in)
        destination_at("dropbox:/Kit", app.secrets).write("a.html", b"a")
    assert (stand_in.tree.files("/Kit"), bool(proxy.asked)) == ({"a.html": b"a"}, True)
