"""The least that a program built on requests can do, as a floor for Site Mirror's own times.

It is told every address, finds no link, and records and flushes nothing. With a folder it saves each
file; without one it asks whether each has changed.
"""

import json
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict


def fetch(files: Iterator[tuple[int, tuple[str, str]]], folder: str) -> None:
    adapter = HTTPAdapter()  # directly, which is quicker than through a Session
    for number, (url, date) in files:
        request = PreparedRequest()
        request.method, request.url = "GET", url
        request.headers = CaseInsensitiveDict({} if folder else {"If-Modified-Since": date})
        body = adapter.send(request).content
        if folder:
            with open(f"{folder}/{number}", "wb") as file:
                file.write(body)


def main(listing: str, connections: str, folder: str = "") -> None:
    files = enumerate(json.loads(Path(listing).read_bytes()))
    for _ in range(int(connections)):
        threading.Thread(target=fetch, args=(files, folder)).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
