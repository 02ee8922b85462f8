import pytest

from mirror_gui.links.site_name import site_name
from mirror_gui.links.types import Original


@pytest.mark.parametrize(
    ("head", "is_top", "name"),
    [
        ("<title>Welcome | Acme Pumps</title>", True, "Acme Pumps"),
        ("<title>Quiet pumps since 1950 – Acme</title>", True, "Acme"),
        ("<title>start [Works wiki]</title>", True, "Works wiki"),
        ("<title>Welcome to the Handbook</title>", True, "Handbook"),
        ("<title>Pumps</title><meta content='A &amp; B' property='og:site_name'>", True, "A & B"),
        ("<title>Prices | Acme</title><meta property='og:site_name' content='Acme'>", False, "Prices"),
        ("<title>Home</title>", True, ""),
    ],
)
def test_a_site_gets_a_short_name(head, is_top, name):
    assert site_name(Original(head.encode(), "text/html", "", "https://www.acme.test/"), is_top) == name
