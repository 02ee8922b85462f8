import pytest

from mirror_gui.links.diff.masking import comparison_hash
from mirror_gui.links.diff.text import visible_text


def differs(template, media_type="text/html"):
    one, other = (template.replace("@", token).encode() for token in ("1700000001", "1700000092"))
    return comparison_hash(one, media_type) != comparison_hash(other, media_type)


@pytest.mark.parametrize(
    "template",
    [
        '<script nonce="@">let a</script><link nonce=@><p data-nonce="@">',
        '<input type=hidden name=csrf_token value="@"><input value="@" name="_wpnonce" type="HIDDEN">',
        '<input type=hidden name=__VIEWSTATE value="@"><meta name="csrf-token" content="@">',
        "<p>x</p><!-- cached at @ -->",
        '<script>var wp = {"url":"/a","nonce":"@","ajax_nonce": \'@\'}</script>',
        '<a href="https://s.test/out?a=1&#038;_wpnonce=@">',
        '<script src="https://s.test/a.js?ver=@"></script><style>a{b:url(https://s.test/f.woff?v=@)}</style>',
    ],
)
def test_one_time_values_are_masked(template):
    assert not differs(template)


@pytest.mark.parametrize(
    "template",
    [
        '<p>nonce="@" and ?ver=@</p>',
        "<textarea><!-- @ --></textarea>",
        "<!--[if IE]><p>@</p><![endif]-->",
        '<input name=csrf_token value="@">',
        '<input type=hidden name=price value="@">',
        '<input type=hidden name=announce_id value="@"><input type=hidden name=annonce value="@">',
        '<script nonce=x>var wp = {"nonce":"abc123","price":"@"}</script>',
        '<script>s = "<!-- @ -->"</script>',
        '<a href="https://s.test/get?ver=@">',
        '<iframe src="https://s.test/watch?v=@"></iframe>',
        '<img src="https://s.test/i.png?id=@&ver=1">',
        '<link rel=stylesheet href="s-@.css">',
    ],
)
def test_real_edits_count(template):
    assert differs(template)


def test_a_comment_that_only_a_cached_page_has_is_masked():
    assert comparison_hash(b"<p>x\n<!-- hit -->\n", "text/html") == comparison_hash(b"<p>x", "text/html")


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
