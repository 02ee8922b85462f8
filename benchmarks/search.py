"""How large a copy's search index is, and how long its queries take in Chromium.

python -m benchmarks.search COPY QUERY...
"""

import argparse
from pathlib import Path

from playwright.sync_api import sync_playwright

from mirror_gui.offline.reader.files import FOLDER
from tests.support.browser import NO_NETWORK
from tests.support.programs import program

# From the query to results with snippets: on a page just opened, then with its shards loaded.
TIMED = """async query => {
    await loadParts();
    const times = [];
    for (const _ of [1, 2]) {
        document.getElementById("query").value = query;
        const start = performance.now();
        await runQuery();
        times.push(Math.round(performance.now() - start));
    }
    return [...times, document.getElementById("status").textContent];
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copy", type=Path, help="made with --reader-pages")
    parser.add_argument("queries", nargs="+")
    arguments = parser.parse_args()
    for kind in ("index", "text"):
        sizes = [file.stat().st_size for file in (arguments.copy / FOLDER / kind).iterdir()]
        print(f"{kind}: {len(sizes)} files, {sum(sizes) / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=NO_NETWORK)
        for query in arguments.queries:
            tab = browser.new_page()
            tab.goto(next(arguments.copy.glob("_* - start here.html")).resolve().as_uri())
            print("{:>5} ms first, {:>4} ms again: {}".format(*tab.evaluate(TIMED, query)))
            tab.close()


if __name__ == "__main__":
    main()
