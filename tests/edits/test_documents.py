"""Reading documents, in a process with limits."""

import os

import pytest

from mirror_gui.documents import reader as reader_module
from mirror_gui.documents.reader import DocumentReader
from mirror_gui.documents.text import Unread
from mirror_gui.errors import Cancelled
from mirror_gui.progress import Monitor
from tests.support.documents import locked_pdf, pdf_of, sheets_of, slides_of, swollen, word_of


@pytest.fixture
def read(tmp_path):
    with DocumentReader(Monitor()) as reader:

        def text_of(name, data):
            (tmp_path / "stored").write_bytes(getattr(data, "body", data))
            text = reader.read(tmp_path / "stored", name)
            return text.unread or {part.place: part.text for part in text.parts}

        yield text_of


def test_each_format(read):
    assert read("a.pdf", pdf_of(["One", "Two"], ["Three"])) == {"page 1": "One\nTwo", "page 2": "Three"}
    assert read("a.docx", word_of("Terms", "549", "Ltd")) == {"": "Terms\nPump 549", "footer": "Ltd"}
    assert read("a.xlsx", sheets_of(Pumps=[["AP-200", 549, 0.1 + 0.2]])) == {"sheet Pumps": "AP-200 549 0.3"}
    assert read("a.pptx", slides_of("Plan", "Größe")) == {"slide 1": "Plan", "slide 2": "Größe"}
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert read("a.csv", "Größe;5 €\r\n".encode(encoding)) == {"": "Größe;5 €"}


def test_a_file_with_no_text_says_why(read):
    assert read("a.pdf", locked_pdf("a")) is Unread.ENCRYPTED
    assert read("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")) is Unread.ENCRYPTED
    assert read("a.pdf", pdf_of([])) is Unread.NO_TEXT
    assert read("a.doc", b"old") is Unread.FORMAT
    for name, whole in (
        ("a.pdf", pdf_of(["x"])),
        ("a.docx", word_of("x")),
        ("a.xlsx", sheets_of(A=[])),
        ("a.pptx", slides_of()),
    ):
        assert read(name, whole.body[:90]) is Unread.DAMAGED


def test_one_that_needs_too_much_memory_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(reader_module, "MOST_MEMORY_BYTES", 120 * 2**20)
    assert read("a.docx", swollen(word_of("x").body, 400)) is Unread.TOO_LARGE
    assert read("b.txt", b"Next") == {"": "Next"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a file that never opens")
def test_one_that_hangs_is_given_up_or_cancelled(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    monkeypatch.setattr(reader_module, "MOST_SECONDS", 0.5)
    with DocumentReader(monitor := Monitor()) as reader:
        assert reader.read(tmp_path / "pipe", "a.pdf").unread is Unread.TOO_SLOW
        monitor.cancel()
        with pytest.raises(Cancelled):
            reader.read(tmp_path / "pipe", "a.pdf")
