import pytest

from mirror_gui.links.diff.plain import PlainFile
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.types import Original


def plain(text, media_type="text/html"):
    original = Original(text.encode(), media_type, "", "https://s.test/")
    return PlainFile(original, lambda url: ".png" in url or ".js" in url).data


def differs(template, media_type="text/html"):
    one, other = (template.replace("@", token) for token in ("1700000001", "1700000092"))
    return plain(one, media_type) != plain(other, media_type)


@pytest.mark.parametrize(
    "template",
    [
        "<p>x</p><!-- cached at @ -->",
        '<script nonce="@"></script><input type=hidden name=_wpnonce value="@">',
        '<script src="/a.js?ver=@"></script><style>a{b:url(https://s.test/f.png?v=@)}</style>',
        '<img src="/@/i.png"><script src="/app.@.js"></script>',
    ],
)
def test_comments_stamps_and_what_guards_a_session_are_no_edit(template):
    assert not differs(template)


@pytest.mark.parametrize(
    "template",
    [
        "<textarea><!-- @ --></textarea>",
        "<!--[if IE]><p>@</p><![endif]-->",
        '<input type=hidden name=price_token value="@">',
        '<input type=text name=csrf_token value="@">',
        '<script>nonce = "@"</script><p data-nonce="@">',
        '<script>s = "<!-- @ -->"</script>',
        '<a href="https://s.test/get?ver=@">',
        '<iframe src="https://s.test/watch?v=@"></iframe>',
    ],
)
def test_a_name_alone_hides_nothing(template):
    assert differs(template)


def test_a_cache_s_comment_and_the_spelling_of_letters_do_not_count():
    assert plain("<p>&#97;&#x40;b\n<!-- hit -->\n") == plain("<p>a@b")
    assert plain("<p>&#60;b>") != plain("<p><b>")


def test_other_types():
    assert not differs("/* Theme */\n/* built @ */a{b:c}", "text/css")
    assert differs("a{content:'/* @ */'}", "text/css")
    assert differs("<!-- @ -->", "text/plain")


def test_visible_text_has_one_line_for_each_block():
    page = (
        "<title>No</title><style>no</style><h1>Д<b>о</b>м</h1><p>one\n two<br>three<!-- no --></p>"
        "<p hidden>no</p><table><tr><td>a<td>b</table><pre>c\nd</pre><script>no</script>"
    )
    assert visible_text(page.encode("cp1251"), "windows-1251") == "Дом\none two\nthree\na b\nc\nd"


@pytest.mark.parametrize("data", [b"", b"https://s.test/", b'<?xml version="1.0"?><a>x</a>'])
@pytest.mark.filterwarnings("error")
def test_visible_text_of_what_is_hardly_a_page(data):
    assert visible_text(data) == data.decode().removeprefix('<?xml version="1.0"?><a>').removesuffix("</a>")
