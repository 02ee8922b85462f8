import pytest

from mirror_gui.app import notices
from mirror_gui.app.plans import apply_plan, make_plan, noticed_moves, past_plans
from mirror_gui.errors import UsageError
from mirror_gui.model.notices import MailSettings, Security
from mirror_gui.model.plan import Delete, Move
from mirror_gui.moves.notices.drafts import after_plan
from mirror_gui.moves.notices.outbox import Outbox
from mirror_gui.progress import Monitor
from tests.support.mail import mail_server
from tests.support.published import SiteFolder, mirrored
from tests.support.server import page

FILES = {"index.html": '<p>Home <a href="a/one.html">one</a>', "a/one.html": "One", "a/two.html": "Two"}
SWAP = (Move("a/one.html", "x.html"), Move("a/two.html", "a/one.html"), Move("x.html", "a/two.html"))


@pytest.fixture
def ours(tmp_path):
    return SiteFolder(tmp_path / "www", FILES)


def register(ours, path, email="ann@a.test", **options):
    return notices.add_outside_link(ours.app, ours.site, "https://a.test/", path, email, **options)


def waiting(ours):
    notices = Outbox(ours.app.site_folder(ours.site)).waiting()
    return [(notice.email, *((item.news, item.old, item.new) for item in notice.items)) for notice in notices]


def registered(ours):
    return [link.our_path for link in notices.outside_links(ours.app, ours.site)]


def hand_over(ours):
    saved = notices.save_notices(ours.app, ours.site, None, Monitor())
    notices.mark_sent(ours.app, ours.site, None)
    return saved


def test_a_plan_drafts_one_notice_for_each_recipient_and_the_register_follows(ours):
    register(ours, "a/one.html", "ann@a.test; bob@a.test")
    register(ours, "a/two.html", "ANN@a.test")
    register(ours, "index.html", "cy@a.test")
    ours.apply(Move("a", "b"))
    one, two = ("moved", "a/one.html", "b/one.html"), ("moved", "a/two.html", "b/two.html")
    assert waiting(ours) == [("ann@a.test", one, two), ("bob@a.test", one)]
    assert registered(ours) == ["b/one.html", "b/one.html", "b/two.html", "index.html"]


def test_later_moves_join_an_unsent_notice_and_undo_withdraws_it(ours):
    register(ours, "a/two.html")
    ours.apply(Move("a", "b"))
    ours.apply(Move("b", "c"))
    assert waiting(ours) == [("ann@a.test", ("moved", "a/two.html", "c/two.html"))]
    ours.apply(Delete("c/two.html"))
    assert waiting(ours) == [("ann@a.test", ("removed", "a/two.html", ""))]
    ours.undo()
    assert waiting(ours) == [("ann@a.test", ("moved", "a/two.html", "c/two.html"))]
    ours.undo()
    ours.undo()
    assert (waiting(ours), registered(ours)) == ([], ["a/two.html"])


@pytest.mark.parametrize(
    ("step", "correction"),
    [
        (Move("a", "b"), ("moved", "b/two.html", "a/two.html")),
        (Delete("a/two.html"), ("restored", "a/two.html", "")),
    ],
)
def test_undo_after_the_notice_has_gone_drafts_a_correction(ours, step, correction):
    register(ours, "a/two.html")
    ours.apply(step)
    hand_over(ours)
    ours.undo()
    assert waiting(ours) == [("ann@a.test", correction)]


def test_finishing_an_interrupted_plan_again_tells_nothing_twice(ours):
    register(ours, "a/one.html")
    ours.apply(*SWAP)
    [plan] = past_plans(ours.app, ours.site)
    after_plan(ours.app.site_folder(ours.site), ours.site, plan.id, plan.renames)
    assert waiting(ours) == [("ann@a.test", ("moved", "a/one.html", "a/two.html"))]


def test_only_new_wording_is_a_change_and_only_for_those_who_asked(ours):
    register(ours, "index.html", wants_changes=True)
    register(ours, "index.html", "bob@a.test")
    ours.apply(Move("a", "b"))
    assert ours.write({}).notices == 0
    assert ours.write({"index.html": "<p>New"}).notices == 1
    ours.write({"index.html": "<p>Newer"})
    assert waiting(ours) == [("ann@a.test", ("changed", "index.html", ""))]
    hand_over(ours)
    assert ours.write({}).notices == 0


def test_a_watched_page_that_is_moved_by_hand_is_told_as_moved_once_repaired(ours):
    register(ours, "a/one.html", wants_changes=True)
    (ours.root / "a").rename(ours.root / "b")
    ours.write({})
    assert waiting(ours) == [("ann@a.test", ("removed", "a/one.html", ""))]
    repair = make_plan(ours.app, ours.site, noticed_moves(ours.app, ours.site), Monitor())
    apply_plan(ours.app, ours.site, repair, Monitor())
    ours.write({})
    assert waiting(ours) == [("ann@a.test", ("moved", "a/one.html", "b/one.html"))]


def test_a_sync_that_brings_a_change_drafts_a_notice(site, cli, tmp_path):
    site.routes["/"] = page("Before")
    app, copy = mirrored(cli, site.url, tmp_path / "copy")
    notices.add_outside_link(app, copy, "https://a.test/", "/", "ann@a.test", wants_changes=True)
    site.routes["/"] = page("After")
    cli("check", copy.name)
    assert notices.outbox(app, copy) == []
    cli("sync", copy.name)
    assert [(each.subject.endswith("has changed"), each.caution) for each in notices.outbox(app, copy)] == [
        (True, "")
    ]


def test_an_address_from_before_a_move_registers_the_page_where_it_is_now(ours):
    ours.apply(Move("a", "b"))
    assert register(ours, "https://ours.test/a/one.html")[0].our_path == "b/one.html"


def test_nothing_goes_until_asked_and_what_fails_stays_with_its_cause(ours):
    register(ours, "a/one.html", "nobody@a.test, ann@a.test")
    with mail_server() as mailbox:
        settings = MailSettings("me@ours.test", "Me", "127.0.0.1", mailbox.port, Security.NONE)
        notices.set_mail_settings(ours.app, settings)
        ours.apply(Move("a", "b"))
        assert mailbox.received == []
        first, _ = notices.send_notices(ours.app, ours.site, None, Monitor())
        with pytest.raises(UsageError, match="already been sent"):
            notices.send_notices(ours.app, ours.site, [first.id], Monitor())
    assert [mail.rcpt_tos for mail in mailbox.received] == [["ann@a.test"]]
    [left] = notices.outbox(ours.app, ours.site)
    assert (left.email, left.state, "No such mailbox" in left.cause) == ("nobody@a.test", "failed", True)
    [left] = notices.send_notices(ours.app, ours.site, None, Monitor())
    assert (left.is_waiting, "could not be reached" in left.cause) == (True, True)


def test_a_mail_password_is_a_secret_of_one_server(ours):
    notices.set_mail_settings(ours.app, MailSettings(host="mail.a.test", username="me"), "hunter2")
    assert ours.app.secrets.get("smtp:me@mail.a.test") == "hunter2"
    assert "hunter2" not in (ours.app.home / "preferences.json").read_text()
    notices.set_mail_settings(ours.app, MailSettings(host="mail.b.test", username="me"))
    assert [ours.app.secrets.get(f"smtp:me@mail.{name}.test") for name in "ab"] == [None, None]


@pytest.mark.parametrize(
    ("steps", "after"),
    [
        ([Move("a", "b c")], ("b%20c/one", "b%20c/two")),
        (SWAP, ("a/two", "a/one")),
        (SWAP[:2], ("x", "a/one")),
    ],
)
def test_our_notice_updates_their_links(ours, tmp_path, steps, after):
    links = '<a href="https://ours.test/{}.html#top">1</a><a href="https://ours.test/{}.html">2</a>'
    theirs = SiteFolder(
        tmp_path / "theirs", {"index.html": links.format("a/one", "a/two")}, "https://a.test/"
    )
    register(ours, "a/one.html")
    register(ours, "a/two.html")
    ours.apply(*steps)
    [letter] = hand_over(ours)
    plan = notices.plan_from_notice(theirs.app, theirs.site, letter.file, Monitor()).plan
    apply_plan(theirs.app, theirs.site, plan, Monitor())
    assert (theirs.root / "index.html").read_text() == links.format(*after)
    with pytest.raises(UsageError, match="own page"):
        notices.plan_from_notice(ours.app, ours.site, letter.file, Monitor())


def test_a_notice_of_removal_names_the_pages_that_need_a_person(ours, tmp_path):
    theirs = SiteFolder(
        tmp_path / "t", {"x.html": '<a href="https://ours.test/a/two.html">2</a>'}, "https://a.test/"
    )
    register(ours, "a/two.html")
    ours.apply(Delete("a/two.html"))
    result = notices.plan_from_notice(theirs.app, theirs.site, hand_over(ours)[0].file, Monitor())
    assert (result.plan.can_apply, result.dead_links) == (
        False,
        (("x.html", "https://ours.test/a/two.html"),),
    )
