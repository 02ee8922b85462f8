"""A PDF or an Office file is left to check only if it links to what moves, or cannot be looked into."""

import io
import zipfile
import zlib

import pytest

from mirror_gui.model.plan import Move, Publish
from tests.support.documents import locked_pdf, pdf_of, sheets_of, slides_of, word_of
from tests.support.site_folder import SiteFolder

ADDRESS = "https://site.test/"
LINK = ADDRESS + "news/a.html"


def pdf(objects):
    return b"%PDF-1.5\n1 0 obj\n" + objects + b"\nendobj\n%%EOF"


def packed_pdf(objects):
    return pdf(b"<</Filter/FlateDecode/Type/ObjStm/N 1>>stream\r\n" + zlib.compress(objects) + b"\nendstream")


def package(name, text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr(name, text)
    return file.getvalue()


def test_documents_without_such_links_are_not_in_the_way(tmp_path):
    files = {
        "news/a.pdf": pdf_of(["news/ is no link"]).body,
        "news/b.pdf": pdf(b"<</URI(https://other.test/news/a.html)>><</URI(a.pdf)>>"),
        "c.docx": word_of("Text").body,
        "d.xlsx": sheets_of(One=[["https://site.test/c.docx"]]).body,
        "e.pptx": slides_of("Title").body,
    }
    plan = SiteFolder(tmp_path, files, ADDRESS).plan(Move("news", "blog"))
    assert plan.summary == "Moves 2 files, breaks no link"


@pytest.mark.parametrize("address", [ADDRESS, ""])
@pytest.mark.parametrize(
    ("name", "content", "link"),
    [
        ("a.pdf", pdf(rb"<</S/URI/URI (https\072//site.test\/news/a.html)>>"), LINK),
        ("a.pdf", pdf(b"<</URI<%b>>>" % LINK.encode().hex().encode()), LINK),
        ("a.pdf", pdf(b"<</URI 2 0 R>>\nendobj\n2 0 obj (%b)" % LINK.encode()), LINK),
        ("a.pdf", packed_pdf(b"<</S/GoToR/F(news/a.html)>>"), "news/a.html"),
        ("a.xlsx", sheets_of(One=[[LINK]]).body, LINK),
        ("a.docx", package("word/document.xml", f'<w:instrText>HYPERLINK "{LINK}"</w:instrText>'), LINK),
        ("a.odt", package("content.xml", '<text:a xlink:href="../news/a.html"/>'), "news/a.html"),
    ],
    ids=range(7),
)
def test_a_link_to_what_moves_is_listed(tmp_path, name, content, link, address):
    plan = SiteFolder(tmp_path, {name: content, "news/a.html": ""}, address).plan(Move("news", "blog"))
    assert (plan.mentions, plan.unread) == (((name, 0, link),), ())


def test_what_cannot_be_looked_into_is_counted(tmp_path):
    files = {
        "a.pdf": locked_pdf("a").body,
        "b.pdf": packed_pdf(b"x" * 99)[:-30],
        "c.doc": b"\xd0\xcf\x11\xe0",
    }
    plan = SiteFolder(tmp_path, files | {"news/a.html": ""}).plan(Move("news", "blog"))
    assert (plan.unread, plan.left_to_check) == (tuple(files), 3)


def test_a_publish_lists_the_same(tmp_path):
    files = {"a.pdf": pdf(b"<</URI(%b)>>" % LINK.encode()), "b.pdf": pdf(b""), "news/a.html": "A"}
    test, live = (SiteFolder(tmp_path / name, files, ADDRESS) for name in ("test", "live"))
    test.do(Move("news", "blog"))
    plan = live.plan(Publish(str(test.root), ()))
    assert (plan.mentions, plan.unread) == ((("a.pdf", 0, LINK),), ())
