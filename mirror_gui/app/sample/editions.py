"""What the sample site holds. An edition is a number, and everything else follows from it.

Edition 1 reshapes the site. After that, even editions change the footer, and odd ones a price and the cover.
"""

from datetime import datetime, timedelta
from pathlib import Path
from string import Template
from typing import NamedTuple

from mirror_gui.resources import RESOURCES

CASTLIST = "/castlist.xml"
_SAMPLE = RESOURCES / "sample"
_FIRST_PUBLISHED = datetime(2026, 1, 12, 9, 30)


class _Page(NamedTuple):
    id: str
    source: str
    path: str
    title: str
    edition: int = 0  # When it appeared at this path.


class _Wording(NamedTuple):
    text: str
    edition: int  # When it last changed, which dates the pages that use it.


class Edition:
    """One state of the sample site.

    `site_files` and `asset_files` are what the two hosts serve, by path. `thanks` answers the form.
    """

    def __init__(self, number: int, site: str, assets: str) -> None:
        self._site, self._assets = site, assets
        self._reshaped = min(number, 1)
        self._footer_edition = number - number % 2
        self._booking = 24 + number // 2
        self._wording = self._wording_of(number)
        self._listed: list[tuple[str, str, int, str]] = []

        self.asset_files = _files_under(_SAMPLE / "assets")
        self.site_files = _files_under(_SAMPLE / "site")
        self._add_pages()
        cover = _SAMPLE / "covers" / f"{self._wording['issue'].text}.png"
        self.site_files["/pictures/cover.png"] = cover.read_bytes()
        # Every price is as long as the first, so the PDF's table of offsets stays right.
        rate_card = (_SAMPLE / "rate-card.pdf").read_bytes()
        self.site_files["/downloads/rate-card.pdf"] = rate_card.replace(
            _price(0).encode(), _price(number).encode()
        )
        self.site_files[CASTLIST] = self._castlist()
        self.thanks, _ = self._render(_Page("", "thanks", "contact/index.html", "Thank you"))

    def _wording_of(self, number: int) -> dict[str, _Wording]:
        priced = max(0, number - 1 + number % 2)
        reshaped = self._reshaped
        return {
            "site": _Wording(self._site, 0),
            "price": _Wording(_price(number), priced),
            "issue": _Wording("spring" if (number + 1) // 2 % 2 else "winter", priced),
            "calendar": _Wording(self._calendar().path, reshaped),
            "offer": _Wording(self._offer().title, reshaped),
            "offer_path": _Wording(self._offer().path, reshaped),
        }

    def _calendar(self) -> _Page:
        folder = "editorial/planning" if self._reshaped else "editorial"
        return _Page("9006", "calendar", f"{folder}/calendar.html", "Editorial calendar", self._reshaped)

    def _offer(self) -> _Page:
        if self._reshaped:
            return _Page("9013", "spring-rates", "rates/spring.html", "Spring rates", 1)
        return _Page("9012", "winter-offer", "news/winter-offer.html", "Winter offer")

    def _add_pages(self) -> None:
        for page in (
            _Page("9001", "home", "index.html", "Fernlight media kit"),
            _Page("9002", "about", "about/index.html", "About Fernlight"),
            _Page("9003", "paper", "about/paper.html", "Paper and printing"),
            _Page("9004", "audience", "audience/index.html", "Our audience"),
            _Page("9005", "editorial", "editorial/index.html", "Editorial"),
            self._calendar(),
            _Page("9007", "rates", "rates/index.html", "Advertising rates"),
            _Page("9008", "formats", "formats/index.html", "Formats"),
            _Page("9009", "news", "news/index.html", "News"),
            _Page("9010", "night-trains", "news/night-trains.html", "A night train special"),
            _Page("9011", "contact", "contact/index.html", "Contact us"),
            self._offer(),
        ):
            self.site_files[f"/{page.path}"], changed = self._render(page)
            self._listed.append(("html", page.id, changed, f"{self._site}/{page.path}"))

    def _render(self, page: _Page) -> tuple[bytes, int]:
        """The page, and the edition in which it last changed apart from its footer."""
        body = _template(f"pages/{page.source}.html")
        used = {name: self._wording[name] for name in body.get_identifiers()}
        text = _template("layout.html").substitute(
            body=body.substitute({name: wording.text for name, wording in used.items()}),
            title=page.title,
            section=page.path.partition("/")[0],
            site=self._site,
            assets=self._assets,
            booking=self._booking,
        )
        return text.encode(), max([page.edition, *(wording.edition for wording in used.values())])

    def _castlist(self) -> bytes:
        listed = [
            *self._listed,
            ("css", "020", 0, f"{self._assets}/kit/css/base.css"),
            ("js", "026", 0, f"{self._assets}/kit/js/menu.js"),
        ]
        lines = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            "<castlist>",
            "  <templates>",
            f'    <template id="501" updated_at="{_date(self._footer_edition)}" name="footer" />',
            f'    <template id="502" updated_at="{_date(0)}" name="navigation" />',
            "  </templates>",
            "  <assets>",
            *(
                f'    <asset content_type="{kind}" id="{id_}" updated_at="{_date(edition)}" path="{url}" />'
                for kind, id_, edition, url in listed
            ),
            "  </assets>",
            "</castlist>",
        ]
        return "\n".join(lines).encode()


def describe_edit(number: int) -> str:
    """What this edition changed, in a sentence."""
    if number % 2 == 0:
        return "The sample site’s footer, which is on every page, now names another issue."
    repriced = f"The sample site has a new cover picture, and a full page now costs {_price(number)}"
    if number > 1:
        return f"{repriced}."
    return f"{repriced}; “Spring rates” is new, the editorial calendar has moved, and “Winter offer” is gone."


def _price(number: int) -> str:
    rises = (number + 1) // 2 % 100
    return f"${4900 + 50 * rises:,}"


def _date(edition: int) -> str:
    return f"{_FIRST_PUBLISHED + timedelta(days=edition):%Y-%m-%d %H:%M:%S}.0"


def _template(name: str) -> Template:
    return Template((_SAMPLE / name).read_text(encoding="utf-8"))


def _files_under(folder: Path) -> dict[str, bytes]:
    return {f"/{file.relative_to(folder).as_posix()}": file.read_bytes() for file in folder.rglob("*.*")}
