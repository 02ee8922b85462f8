import pytest

from mirror_gui.errors import UsageError
from mirror_gui.moves.notices.importers import read_csv
from mirror_gui.moves.notices.register import NewLink
from mirror_gui.progress import Monitor
from tests.support.published import public_site

PUBLIC = public_site("index.html", "news/index.html", "café.html", "новости.html", "価格.html", "a b.pdf")
NEWS = NewLink("https://a.test/links", "news/index.html", "ann@a.test")
CAFE = NewLink("https://b.test/", "café.html", "bob@b.test")
ROWS = "https://a.test/links,/news/,ann@a.test\nhttps://b.test/,café.html,bob@b.test\n"
PLAIN = "Their page,Our page,E-mail\n" + ROWS


def read(data):
    return read_csv(data.encode() if isinstance(data, str) else data, "list.csv", PUBLIC, Monitor())


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        ROWS,
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\r\n,,,,\r\n\r\n"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Links to our site, from partners\n\nMade by webmaster@ours.test\n" + PLAIN,
        "Partners,,\n" + ROWS,
        "Verweis,Seite,Kontakt\n" + ROWS,
        "Mail,No.,To,From\nann@a.test,1,https://www.ours.test/news/,a.test/links\n"
        "Bob <bob@b.test>,2,http://ours.test/caf%C3%A9.html#top,https://b.test\n",
        'mailto:ann@a.test,\\NEWS\\Index.html,"=HYPERLINK(""https://a.test/links"")"\n'
        "bob@b.test,cafe\u0301.html,https://user:secret@b.test/\n",
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(PLAIN.encode(name) for name in ("cp1252", "mac_roman", "cp850")),
    ],
)
def test_every_way_of_saving_gives_the_same_links(data):
    reading = read(data)
    assert (reading.links, reading.bad_rows) == ([NEWS, CAFE], [])


@pytest.mark.parametrize(("page", "encoding"), [("новости.html", "cp1251"), ("価格.html", "cp932")])
def test_the_sites_own_names_tell_the_encoding(page, encoding):
    assert read(f"https://a.test/;{page};ann@a.test".encode(encoding)).links[0].our_path == page


def test_bad_rows_are_named_by_line_and_the_rest_are_read():
    reading = read(
        "Partners\n\nTheir page,Our page,E-mail,Notes,Tell when changed\n"
        'https://a.test/links,news/,ann@a.test,"two\nlines",yes\n'
        "https://b.test/,gone.html,bob@b.test\n"
        "https://b.test/,index.html,bob at b.test\n"
        ",index.html,bob@b.test\n"
        "https://b.test/,index.html,bob@b.test,,perhaps\n"
        "https://b.test/,a b.pdf,\n"
    )
    assert reading.links == [
        NEWS._replace(wants_changes=True),
        NewLink("https://b.test/", "a b.pdf", "", False),
    ]
    assert [(row.line, row.cause) for row in reading.bad_rows] == [
        (6, "“Ours” has no file “gone.html”."),
        (7, "“bob at b.test” is not an e-mail address."),
        (8, "The address of their page is missing."),
        (9, "“perhaps” in column 5 (“Tell when changed”) is neither yes nor no."),
    ]


def test_a_cell_with_two_people_registers_both():
    links = read('https://a.test/,index.html,"ann@a.test; Bob <bob@a.test>"').links
    assert [link.email for link in links] == ["ann@a.test", "bob@a.test"]


def test_yes_under_another_heading_is_no_request_for_mail():
    assert read("From,To,Mail,Paid\nhttps://a.test/links,news/,ann@a.test,yes").links == [NEWS]


def test_of_two_email_columns_the_heading_picks_theirs_or_the_user_is_asked():
    row = "https://a.test/links,news/,me@ours.test,ann@a.test"
    assert read("From,To,Our contact,Their contact\n" + row).links == [NEWS]
    with pytest.raises(UsageError, match="Columns 3 and 4"):
        read(row)


@pytest.mark.parametrize(
    "text",
    [
        "Partner,Homepage,Link on their site,Our page,Mail\nA,https://a.test/en/,https://a.test/links,news/,ann@a.test",
        "Website,Seite,Unsere Seite,Kontakt\na.test,https://a.test/links,news/,ann@a.test",
        "https://a.test/,https://a.test/links,news/,ann@a.test",
        "Section,From,Page,Contact no.,Mail\nNews,https://a.test/links,news/,555,ann@a.test",
        "From,To,Mail,Notify on move\nhttps://a.test/links,news/,ann@a.test,yes",
    ],
)
def test_a_column_that_only_looks_right_is_passed_over_and_named(text):
    reading = read(text)
    assert reading.links == [NEWS]
    assert reading.notes[0].startswith("Not used in list.csv: column ")


@pytest.mark.parametrize(
    ("heading", "cell", "email", "wants"),
    [
        ("Bei Änderung informieren", "ja", "ann@a.test", True),
        ("Prévenir", "oui", "ann@a.test", True),
        ("Notifications", "TRUE", "ann@a.test", True),
        ("Don't tell of changes", "x", "ann@a.test", False),
        ("Do not contact", "yes", "", False),
        ("Unsubscribed", "1", "", False),
        ("Nicht benachrichtigen", "ja", "", False),
        ("Opt-out", "no", "ann@a.test", None),
    ],
)
def test_a_wish_is_read_the_way_round_that_its_heading_says(heading, cell, email, wants):
    reading = read(f"From,To,Mail,{heading}\nhttps://a.test/links,news/,ann@a.test,{cell}")
    assert reading.links == [NEWS._replace(email=email, wants_changes=wants)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("A,B,Our page\nhttps://a.test/x,https://a.test/y,news/", "1 (“A”) and 2 (“B”)"),
        ("Their page,Was,Is\nhttps://a.test/x,/news/,/index.html", "2 (“Was”) and 3 (“Is”)"),
        ("https://a.test/x,news/,ann@a.test,yes,no", "4 and 5"),
    ],
)
def test_two_columns_that_would_do_equally_well_are_named(text, named):
    with pytest.raises(UsageError) as raised:
        read(text)
    assert f"Columns {named} of list.csv" in raised.value.headline


def test_an_unclosed_quotation_mark_does_not_hide_rows_silently():
    reading = read('From,To,Mail,Note\nhttps://c.test/,index.html,c@c.test,"open\n' + ROWS)
    assert [(row.line, "never closed" in row.cause) for row in reading.bad_rows] == [(2, True)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "No outside link"), (b"a,b\n1,2\n", "No outside link"), (b"a.test/x,ann@a.test", "names a page")],
)
def test_a_file_that_is_no_list_is_refused(data, cause):
    with pytest.raises(UsageError, match=cause):
        read(data)
