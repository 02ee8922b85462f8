"""Copies in a team space, through the API and in the desktop client's folder."""

import json

import pytest

from mirror_gui.app.places import place_of, web_address
from mirror_gui.destinations.backends import destination_at, place_at
from mirror_gui.errors import MirrorError
from mirror_gui.offline.reader.files import SHARED_LIST, SHARED_PAGE
from tests.support.dropbox_stand_in.spaces import HOME_PATH
from tests.support.server import page

PLACE = "dropbox-team:/Sales/Kit"
ANN = {"ann@example.com": "viewer"}


@pytest.fixture
def team(signed_in):
    return signed_in.join_team()


@pytest.fixture
def kit(site):
    site.routes["/"] = page("Welcome")
    return site


@pytest.fixture
def team_client(tmp_path, data_home):
    """Makes the client's folders, with a record that does or does not name the top. Returns the top."""

    def install(names_the_top=True):
        top = (tmp_path / "Acme Dropbox").resolve()
        (own := top / HOME_PATH[1:]).mkdir(parents=True)
        (top / "Sales").mkdir()
        record = {"path": str(own)}
        if names_the_top:
            record["root_path"] = str(top)
        else:
            (top / ".dropbox.cache").mkdir()
        (data_home / ".dropbox").mkdir()
        (data_home / ".dropbox" / "info.json").write_text(json.dumps({"business": record}))
        return top

    return install


def test_a_place_in_the_team_space_has_one_spelling_and_is_not_the_members_own():
    assert place_of(" Dropbox-Team:Sales\\Kit/ ") == PLACE
    assert place_at(PLACE).key != place_at("dropbox:/Sales/Kit").key
    assert place_at(PLACE).parent.label == "dropbox-team:/Sales"
    assert place_at(PLACE).parent.parent is None
    assert web_address(PLACE) == "https://www.dropbox.com/work/Sales/Kit"


@pytest.mark.parametrize("kind", ["team", "user"])
def test_a_copy_in_the_team_space_is_kept_shared_and_linked(cli, kit, signed_in, kind):
    team = signed_in.join_team(kind=kind)
    assert cli("sync", kit.url, PLACE, "--name", "Kit").status == 0
    assert b"Welcome" in team.tree.files("/Sales/Kit")["index.html"]
    assert cli("dropbox", "share", "Kit", "ann@example.com").status == 0
    assert team.members["/sales/kit"] == ANN
    assert cli("dropbox", "link", "Kit", "--create").json["link"] == team.links["/sales/kit"]["url"]
    assert (signed_in.tree.entries, signed_in.members, signed_in.links) == ({}, {}, {})


def test_the_same_path_without_team_stays_in_the_members_own_folder(cli, kit, signed_in):
    assert cli("sync", kit.url, "dropbox:/Sales/Kit", "--name", "Own").status == 0
    team = signed_in.join_team()
    assert cli("sync", kit.url, PLACE, "--name", "Team").status == 0
    kit.routes["/"] = page("Changed")
    assert cli("sync", "Own").status == 0
    assert b"Changed" in signed_in.tree.files("/Sales/Kit")["index.html"]
    assert b"Welcome" in team.tree.files("/Sales/Kit")["index.html"]


def test_the_team_folders_that_can_be_opened_are_listed(cli, signed_in):
    assert cli("dropbox", "team-folders").json["places"] == []
    signed_in.join_team().page_size = 1
    assert cli("dropbox", "team-folders").json["places"] == ["dropbox-team:/Marketing", "dropbox-team:/Sales"]


def test_what_keeps_a_copy_out_of_the_team_space_is_named(cli, kit, signed_in):
    assert "has no team space" in cli.text("sync", kit.url, PLACE).output
    signed_in.join_team()
    assert "inside a team folder" in cli.text("sync", kit.url, "dropbox-team:/Kit").output
    signed_in.is_app_folder = True
    assert "limited to an app folder" in cli.text("sync", kit.url, PLACE).output
    assert signed_in.tree.entries == {}


def test_a_job_stops_when_the_team_space_is_replaced_and_the_next_sees_the_new_one(app, signed_in, team):
    team.tree.write("/Sales/Kit/old.html", b"old")
    destination = destination_at(PLACE, app.secrets)
    assert list(destination.survey()) == ["old.html"]
    other = signed_in.join_team("3")
    other.tree.write("/Sales/Kit/new.html", b"new")
    other.cursors = dict(team.cursors)  # nothing says that Dropbox refuses them
    with pytest.raises(MirrorError, match="team space has changed"):
        destination.write("index.html", b"home")
    assert list(destination_at(PLACE, app.secrets).survey()) == ["new.html"]


def test_a_team_folder_itself_is_shared_by_its_administrator(cli, kit, team):
    assert cli("sync", kit.url, "dropbox-team:/Sales", "--name", "Kit").status == 0
    assert "is a team folder" in cli("dropbox", "share", "Kit", "ann@example.com").json["error"]["headline"]


@pytest.mark.parametrize("names_the_top", [True, False])
@pytest.mark.parametrize("is_own", [False, True])
def test_a_copy_in_the_clients_folder_is_shared_where_it_lies(
    cli, kit, signed_in, team, team_client, names_the_top, is_own
):
    top = team_client(names_the_top)
    folder = (top / HOME_PATH[1:] if is_own else top) / "Sales" / "Kit"
    assert cli("sync", kit.url, folder, "--name", "Kit").status == 0
    for space in (signed_in, team):
        space.tree.write("/Sales/Kit/.site-mirror.json", (folder / ".site-mirror.json").read_bytes())
    assert cli("dropbox", "share", "Kit", "ann@example.com").status == 0
    shared = [space.members.get("/sales/kit") for space in (signed_in, team)]
    assert shared == ([ANN, None] if is_own else [None, ANN])


@pytest.mark.parametrize("has_team", [False, True])
def test_a_dropbox_known_only_by_its_marker_starts_at_the_top_of_the_account(
    cli, kit, signed_in, tmp_path, has_team
):
    space = signed_in.join_team() if has_team else signed_in
    (tmp_path / ".dropbox.cache").mkdir()
    folder = tmp_path / "Sales" / "Kit"
    assert cli("sync", kit.url, folder, "--name", "Kit").status == 0
    space.tree.write("/Sales/Kit/.site-mirror.json", (folder / ".site-mirror.json").read_bytes())
    assert cli("dropbox", "share", "Kit", "ann@example.com").status == 0
    assert space.members["/sales/kit"] == ANN


def test_a_second_computer_is_stopped_in_the_clients_team_folder(app, cli, team_client):
    top = team_client()
    assert destination_at(str(top / "Sales" / "Kit"), app.secrets).shared
    assert cli("dropbox", "status").json["client_team_space"] == str(top)


def test_the_page_for_all_sites_comes_and_goes_without_listing_the_team_folder(cli, kit, team):
    team.tree.write("/Sales/plan.xlsx", b"theirs")
    for name in ("One", "Two"):
        assert (
            cli("sync", kit.url, f"dropbox-team:/Sales/{name}", "--reader-pages", "--name", name).status == 0
        )
    files = team.tree.files("/Sales")
    assert (SHARED_PAGE in files, files[SHARED_LIST]) == (True, b'readerData(["One","Two"])\n')
    assert cli("remove", "Two", "--delete-copy").status == 0
    assert [path for path in team.tree.files("/Sales") if "/" not in path] == ["plan.xlsx"]
    assert "/Sales" not in team.listed


def test_nothing_is_written_at_the_top_of_the_clients_team_space(cli, kit, team_client):
    top = team_client()
    for name in ("One", "Two"):
        assert cli("sync", kit.url, top / name, "--reader-pages", "--name", name).status == 0
    assert [each.name for each in top.iterdir() if each.is_file()] == []
