import socket
from dataclasses import replace

import pytest

from mirror_gui.app.outside_check import with_outside_links
from mirror_gui.app.reports import site_report
from mirror_gui.errors import Cancelled
from mirror_gui.fetch import link_check
from mirror_gui.progress import Monitor
from tests.support.published import SiteFolder, mirrored
from tests.support.server import Reply, page, redirect
from tests.support.site_folder import links


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(link_check, "PAUSE_SECONDS", 0)


def folder(tmp_path, *urls, address=""):
    return SiteFolder(tmp_path / "www", {"index.html": links(*urls)}, address)


def checked(ours, monitor=None):
    report = with_outside_links(
        ours.app, ours.site, site_report(ours.app, ours.site, Monitor()), monitor or Monitor()
    )
    return {each.target.rpartition("/")[2]: each.problem for each in report.findings}


def asked(site):
    return [seen.path for seen in site.take() if seen.path != "/robots.txt"]


def test_only_what_is_gone_is_called_dead(tmp_path, site):
    site.routes |= {f"/{status}": page("", status=status) for status in (200, 401, 403, 410, 429, 500)}
    site.routes |= {"/moved": redirect("/200"), "/astray": redirect("/404"), "/slow": Reply(fault="hang")}
    site.routes |= {"/empty": Reply(), "/film": Reply(bytes(10**6), "video/mp4", fault="stall")}
    ours = folder(tmp_path, *(site.origin + path for path in site.routes), site.url + "404#part")
    ours.app.limits = replace(ours.app.limits, answer_seconds=1)
    assert checked(ours) == {
        **dict.fromkeys(("404", "410", "astray"), "dead-outside"),
        **dict.fromkeys(("401", "403", "429", "500", "slow"), "not-checked"),
    }


def test_answers_are_kept_each_for_its_time(tmp_path, site):
    site.routes |= {"/ok": page("ok"), "/403": page("", status=403), "/500": page("", status=500)}
    ours = folder(tmp_path, *(site.url + name for name in ("ok", "ok#a", "gone", "403", "500")))
    for hours, again in [
        (0, ["/ok", "/gone", "/403", "/500"]),
        (0.5, ["/500"]),
        (2, ["/403", "/500"]),
        (25, ["/gone", "/403", "/500"]),
        (200, ["/ok", "/gone", "/403", "/500"]),
    ]:
        ours.app.clock = lambda hours=hours: hours * 3600
        assert (len(checked(ours)), asked(site)) == (3, again)


def test_a_cancelled_check_keeps_its_answers_and_a_damaged_cache_is_dropped(tmp_path, site):
    site.routes["/slow"] = Reply(fault="hang")
    ours = folder(tmp_path, site.url + "gone", site.url + "slow")
    (ours.app.site_folder(ours.site) / "outside-answers.json").write_text('{"a": [1')

    class Impatient(Monitor):
        def report(self, step, done=0, total=0):
            if step == "Asking other sites" and done:
                raise Cancelled

    with pytest.raises(Cancelled):
        checked(ours, Impatient())
    site.routes["/slow"] = page("here")
    assert (checked(ours), asked(site).count("/gone")) == ({"gone": "dead-outside"}, 1)


def test_a_busy_host_is_left_alone_and_holds_up_no_other(tmp_path, site, other_site):
    site.routes["/robots.txt"], site.otherwise = Reply(status=404), page("", status=429)
    urls = [*(f"{site.url}{number}" for number in range(10)), other_site.url + "gone"]
    found = checked(folder(tmp_path, *urls, address="http://127.0.0.1:1/"))
    assert (len(asked(site)), [*found.values()].count("not-checked"), found["gone"]) == (
        3,
        10,
        "dead-outside",
    )


def test_nothing_is_opened_that_robots_forbid_or_that_acts_and_no_password_is_sent(tmp_path, site):
    site.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /private", "text/plain")
    ours = folder(
        tmp_path, site.url + "private", site.url + "list?action=unsubscribe", f"http://me:pw@{site.host}/a"
    )
    ours.write({"favicon.ico": "", "404.html": f'<form action="{site.url}send"></form>'})
    assert checked(ours) == {
        "private": "not-checked",
        "list?action=unsubscribe": "not-checked",
        "a": "dead-outside",
    }
    assert [(seen.path, seen.headers["Authorization"]) for seen in site.take()][1:] == [("/a", None)]


def test_a_public_site_does_not_lead_to_this_computer(tmp_path, site):
    ours = folder(tmp_path, site.url + "admin", address="https://ours.test/")
    assert (checked(ours), site.connections) == ({"admin": "not-checked"}, 0)


def test_an_unknown_name_is_dead_only_when_other_names_answer(tmp_path, site, monkeypatch):
    real = socket.getaddrinfo

    def look_up(host, *rest, **options):
        if host in ("gone.test", "wiki"):
            raise socket.gaierror(socket.EAI_NONAME, "Unknown")
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    site.routes["/c"] = page("here")
    urls = ["http://gone.test/a", "http://wiki/b"]
    ours = folder(tmp_path, *urls, address="http://intranet.test/")
    assert checked(ours) == {"a": "not-checked", "b": "not-checked"}
    ours.write({"index.html": links(*urls, f"http://there.test:{site.address[1]}/c")})
    assert checked(ours) == {"a": "dead-outside", "b": "not-checked"}


def test_the_command_asks_only_when_told_to_also_for_a_copy(cli, site, other_site, tmp_path):
    site.routes["/"] = page(f'\n<a href="{other_site.url}gone">x</a> <a href="/?action=edit">e</a>')
    site.routes["/?action=edit"] = page("An editor")
    mirrored(cli, site.url, tmp_path / "copy")
    site.take()
    assert "dead-outside" not in cli("report", tmp_path / "copy").json["counts"]
    assert asked(other_site) == []
    ran = cli("report", tmp_path / "copy", "--outside")
    (finding,) = ran.json["findings"]
    assert (ran.status, ran.json["outside"], site.take()) == (0, 1, [])
    assert (finding["problem"], finding["path"], finding["line"]) == ("dead-outside", "index.html", 2)
    assert (
        "Dead links to other sites: 1"
        in cli.text("report", tmp_path / "copy", "--only", "dead-outside").output
    )
