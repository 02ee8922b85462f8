"""Which proxy an address gets, from each system's settings and from PAC files."""

from contextlib import closing

import pytest

from mirror_gui.fetch import pac
from mirror_gui.fetch.proxies import Proxy, ProxyChooser
from mirror_gui.fetch.proxy_settings import ProxySettings, from_gnome, from_kde, from_macos, from_windows
from tests.support.server import Reply

GNOME = """org.gnome.system.proxy autoconfig-url ''
org.gnome.system.proxy ignore-hosts ['corp.test', '10.0.0.0/8', 'wiki']
org.gnome.system.proxy mode 'manual'
org.gnome.system.proxy.http host 'web.test'
org.gnome.system.proxy.http port 3128
org.gnome.system.proxy.https host ''
org.gnome.system.proxy.socks host 'socks.test'
org.gnome.system.proxy.socks port 1081
"""
KDE = """ProxyUrlDisplayFlags=15
[Proxy Settings]
NoProxyFor=corp.test,10.0.0.0/8,wiki
ProxyType=1
httpProxy=http://web.test 3128
httpsProxy=
socksProxy=socks://socks.test 1081
"""
MACOS = {
    "HTTPEnable": 1,
    "HTTPProxy": "web.test",
    "HTTPPort": 3128,
    "HTTPSEnable": 0,
    "HTTPSProxy": "off.test",
    "SOCKSEnable": 1,
    "SOCKSProxy": "socks.test",
    "SOCKSPort": 1081,
    "ExceptionsList": ["*.corp.test", "10/8"],
    "ExcludeSimpleHostnames": 1,
}


def names(chooser, url):
    return [proxy and proxy.name for proxy in chooser.choices(url)]


@pytest.mark.parametrize(
    "settings",
    [
        from_windows(False, "", "http=web.test:3128;socks=socks.test:1081", "*.corp.test;10.*;<local>"),
        from_macos(MACOS),
        from_gnome(GNOME),
        from_kde(KDE),
    ],
)
def test_each_systems_fixed_settings(settings):
    chooser = ProxyChooser(settings)
    assert names(chooser, "http://notcorp.test/") == ["web.test:3128"]
    assert names(chooser, "https://site.test/") == ["socks.test:1081"]
    for host in ("a.corp.test", "10.1.2.3:8080", "wiki", "localhost", "[::1]"):
        assert names(chooser, f"http://{host}/") == [None]


def test_each_systems_script():
    script = "http://config.test/a.pac"
    found = [
        from_windows(False, script, "", ""),
        from_macos({"ProxyAutoConfigEnable": 1, "ProxyAutoConfigURLString": script}),
        from_gnome(GNOME.replace("manual", "auto").replace("url ''", f"url '{script}'")),
        from_kde(f"[Proxy Settings]\nProxyType=2\nProxy Config Script={script}"),
    ]
    assert found == [ProxySettings(script=script)] * 4
    assert from_gnome(GNOME.replace("manual", "none")) == from_kde("nonsense") == ProxySettings()


def test_the_environment_comes_first(monkeypatch):
    assert names(ProxyChooser(), "https://site.test/") == [None]
    monkeypatch.setenv("all_proxy", "socks5://SALES%5Cann:a%40b@socks.test")
    monkeypatch.setenv("http_proxy", "web.test:3128")
    monkeypatch.setenv("no_proxy", "corp.test, one.test:8080")
    chooser = ProxyChooser()
    assert chooser.choices("https://site.test/") == [Proxy("socks5", "socks.test", 1080, "SALES\\ann", "a@b")]
    hosts = ("corp.test", "a.corp.test", "one.test:8080", "one.test", "notcorp.test")
    assert [names(chooser, f"http://{host}/")[0] for host in hosts] == [None] * 3 + ["web.test:3128"] * 2


def test_a_script_chooses_and_sees_neither_paths_nor_the_environment(site, monkeypatch):
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "secret")
    site.routes["/a.pac"] = Reply(
        b"""var seen = JSON.stringify([this.process, this.dukpy]);
        function FindProxyForURL(url, host) {
          if (/secret/.test(seen + url)) return "PROXY leak.test:1";
          if (host == "odd.test") throw "odd";
          if (isPlainHostName(host) || dnsDomainIs(host, ".corp.test")) return "DIRECT";
          return "PROXY a.test:8080; nonsense; SOCKS5 b.test:1080; HTTPS c.test; DIRECT";
        }"""
    )
    settings = ProxySettings({"all": "fixed.test:1"}, script=site.url + "a.pac")
    with closing(ProxyChooser(settings)) as chooser:
        assert names(chooser, "https://wiki.corp.test/") == [None]
        assert names(chooser, "https://odd.test/") == ["fixed.test:1"]
        assert names(chooser, "https://site.test/secret") == [
            "a.test:8080",
            "b.test:1080",
            "c.test:443",
            None,
        ]
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("text", "trouble"),
    [(None, "could not be fetched"), ("<html>", "has a mistake in it"), ("for (;;) {}", "does not finish")],
)
def test_a_script_that_fails_is_passed_over(tmp_path, monkeypatch, text, trouble):
    if text:
        (tmp_path / "a.pac").write_text(text)
    if trouble == "does not finish":
        monkeypatch.setattr(pac, "ANSWER_SECONDS", 0.5)
    with closing(ProxyChooser(ProxySettings(script=str(tmp_path / "a.pac")))) as chooser:
        assert names(chooser, "http://a.test/") == names(chooser, "http://b.test/") == [None]
    assert chooser.trouble.endswith(trouble)
