"""Using the reader page in a browser, as a colleague would."""

from playwright.sync_api import expect

PATIENCE_MS = 30_000


def search(tab, query):
    """The titles of the results."""
    tab.get_by_role("searchbox").fill(query)
    expect(tab.get_by_role("status")).to_contain_text(f"“{query}”", timeout=PATIENCE_MS)
    return tab.locator("#results a").all_text_contents()


def news(tab):
    """For each update, newest first: (kind, title, whether it is a link)."""
    return [
        [
            (*line.locator("> *").all_text_contents(), line.locator("a").count() == 1)
            for line in card.locator("li").all()
        ]
        for card in tab.locator("#news article").all()
    ]
