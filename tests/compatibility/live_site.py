"""The site that the stored copies are of. It is served as a proxy, so that its address needs no port."""

from tests.support.server import page

ADDRESS = "http://kit.test/"


def routes(price):
    return {
        ADDRESS: page('<a href="/rates">Rates</a> <a href="/news/one">News</a>', title="Kit"),
        f"{ADDRESS}rates": page(f"Price {price}"),
        f"{ADDRESS}news/one": page('<a href="/rates">Rates</a>'),
    }
