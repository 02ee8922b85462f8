"""A site with two pages that misbehave once they find themselves in a copy."""

from tests.support.server import page, script

_LOOK = "<style>body { font: 36px sans-serif; margin: 60px } button { font: inherit }</style>"
_WORDS = "<p>We have made pumps and valves in one workshop since 1921, and we repair all that we sold.</p>"

FAILING_SITE = {
    "/": page(
        f'{_WORDS}<a href="/rates">Rates</a> <a href="/stock">Stock</a><script src="/home.js"></script>',
        _LOOK,
        "Pumps",
    ),
    "/home.js": script("fetch('/api/weather', {method: 'POST'}).catch(() => {})"),
    "/rates": page(f'<h1>Rates</h1>{_WORDS}<script src="/rates.js"></script>', _LOOK, "Rates"),
    "/rates.js": script("if (self.__live) document.body.textContent = 'Oops'"),
    "/stock": page(
        f'<h1>Stock</h1>{_WORDS}<button>Depots</button><p id=out></p><script src="/stock.js"></script>',
        _LOOK,
        "Stock",
    ),
    "/stock.js": script(
        "document.querySelector('button').onclick = () => self.__live || out.append('Leeds, Ghent, Turin')"
    ),
}
