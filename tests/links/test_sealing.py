import pytest

from mirror_gui.links.rewrite.seal import sealed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_no_live_address_or_hint_is_left_and_the_wording_stays(encoding):
    markup = f"""<meta charset="{encoding}"><link rel="dns-prefetch preconnect" href="//hint.test">
    <link rel=stylesheet href="a.css"><iframe src="https://x.test/"></iframe>
    <a href="HTTP://x.test">Café</a>"""
    text = sealed(markup.encode(encoding), "text/html").decode("utf-8")
    assert text.startswith("\ufeff")
    assert not any(word in text for word in ("x.test", "hint.test", "preconnect", "dns-prefetch"))
    assert 'rel=stylesheet href="a.css"' in text and "Café" in text
