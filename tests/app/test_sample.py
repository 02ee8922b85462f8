import socket
from urllib.parse import urljoin, urlsplit

import pytest
import requests
from lxml import etree, html

from mirror_gui.app.sample.server import SampleSite
from mirror_gui.errors import MirrorError


@pytest.fixture
def sample(tmp_path):
    serving = SampleSite(tmp_path / "state")
    serving.start()
    yield serving
    serving.stop()


def fetch(url):
    reply = requests.get(url, timeout=30)
    assert reply.status_code == 200, url
    return reply.content


def snapshot(sample):
    """The templates' dates, and each asset's (address, date, bytes) by id."""
    castlist = etree.fromstring(fetch(sample.address))
    templates = {each.get("name"): each.get("updated_at") for each in castlist.iter("template")}
    return templates, {
        each.get("id"): (each.get("path"), each.get("updated_at"), fetch(each.get("path")))
        for each in castlist.iter("asset")
    }


@pytest.mark.parametrize("edits", [0, 1])
def test_every_link_works_and_one_leads_outside(sample, edits):
    for _ in range(edits):
        sample.edit()
    listed = {url: data for url, _, data in snapshot(sample)[1].values()}
    pages = {url: data for url, data in listed.items() if url.endswith(".html")}
    targets = {
        urljoin(url, link[2]) for url, data in pages.items() for link in html.fromstring(data).iterlinks()
    }
    outside = {url for url in targets if urlsplit(url).hostname != "127.0.0.1"}
    assert outside == {"https://example.com/"}
    assert len(pages) == 12
    assert listed.keys() <= targets
    assert len({urlsplit(url).port for url in listed}) == 2
    unlisted = {url: fetch(url) for url in targets - outside - listed.keys()}
    assert {url.rpartition(".")[2] for url in unlisted} == {"svg", "png", "pdf"}


def test_the_first_edit_shows_every_kind_of_change(sample):
    cover, card = (
        urljoin(sample.address, path) for path in ("pictures/cover.png", "downloads/rate-card.pdf")
    )
    (templates, before), old_cover, old_card = snapshot(sample), fetch(cover), fetch(card)
    assert "$4,950" in sample.edit()
    new_templates, after = snapshot(sample)
    assert new_templates == templates
    assert (before.keys() - after.keys(), after.keys() - before.keys()) == ({"9012"}, {"9013"})
    assert [id_ for id_ in before.keys() & after.keys() if before[id_][0] != after[id_][0]] == ["9006"]
    assert b"$4,900" in before["9007"][2] and b"$4,950" in after["9007"][2]
    assert fetch(cover) != old_cover
    assert fetch(card) == old_card.replace(b"$4,900", b"$4,950") != old_card
    for gone in ("9006", "9012"):
        assert requests.get(before[gone][0], timeout=30).status_code == 404


def test_the_castlist_tells_the_truth_edit_after_edit(sample):
    templates, before = snapshot(sample)
    for number in range(1, 6):
        sample.edit()
        new_templates, after = snapshot(sample)
        kept = [id_ for id_ in before if id_ in after and before[id_][0] == after[id_][0]]
        dated = {id_ for id_ in kept if before[id_][1] != after[id_][1]}
        differing = {id_ for id_ in kept if before[id_][2] != after[id_][2]}
        assert (new_templates != templates) == (number % 2 == 0)
        if number % 2:
            assert dated == differing != set()
        else:
            assert (len(dated), len(differing)) == (0, 12)
        templates, before = new_templates, after


def test_conditional_requests_are_answered(sample):
    url = urljoin(sample.address, "/rates/")
    asking = {"If-None-Match": requests.head(url, timeout=30).headers["ETag"]}
    assert requests.get(url, headers=asking, timeout=30).status_code == 304
    sample.edit()
    assert requests.get(url, headers=asking, timeout=30).status_code == 200


def test_the_form_is_answered(sample):
    reply = requests.post(urljoin(sample.address, "/contact/index.html"), {"company": "A"}, timeout=30)
    assert "Thank you" in reply.text


def test_address_and_edition_outlast_a_restart(sample, tmp_path):
    sample.edit()
    before = snapshot(sample)
    sample.stop()
    again = SampleSite(tmp_path / "state")
    assert again.address == sample.address
    again.start()
    try:
        assert snapshot(again) == before
    finally:
        again.stop()


def test_a_taken_port_is_explained_and_leaves_nothing_half_started(sample):
    styles = snapshot(sample)[1]["020"][0]
    sample.stop()
    with (
        socket.create_server(("127.0.0.1", urlsplit(styles).port)),
        pytest.raises(MirrorError, match="another program"),
    ):
        sample.start()
    sample.start()
    assert b"font" in fetch(styles)


@pytest.mark.parametrize("state", ["", "[1]", '{"ports": [70000, 1], "edition": 0}'])
def test_damaged_state_starts_afresh(tmp_path, state):
    (tmp_path / "sample.json").write_text(state)
    assert SampleSite(tmp_path).address == ""


def test_an_unwritable_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MirrorError, match="could not be saved"):
        SampleSite(tmp_path / "file" / "state").start()
