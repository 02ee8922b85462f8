"""Real documents, made by the libraries that write them."""

import io
import zipfile

from tests.support.server import Reply

_OFFICE = "application/vnd.openxmlformats-officedocument."


def pdf_of(*pages):
    """Each page is a list of lines."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for lines in pages:
        drawn = "BT /F 9 Tf 40 780 Td 14 TL " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
        font = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    return Reply(_pdf_file(objects, ""), "application/pdf")


def locked_pdf(salt):
    lock = f"<</Filter/Standard/V 1/R 2/P -4/O<{salt * 64}>/U<{salt * 64}>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 0/Kids[]>>", lock]
    return Reply(_pdf_file(objects, "/Encrypt 3 0 R/ID[<00><00>]"), "application/pdf")


def _pdf_file(objects, more):
    text, table = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{more}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n0000000000 65535 f \n{table}{end}".encode()


def word_of(paragraph, cell="", footer=""):
    import docx

    document = docx.Document()
    document.add_paragraph(paragraph)
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Pump", cell
    document.sections[0].footer.paragraphs[0].text = footer
    document.save(file := io.BytesIO())
    return Reply(file.getvalue(), _OFFICE + "wordprocessingml.document")


def sheets_of(**sheets):
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return Reply(file.getvalue(), _OFFICE + "spreadsheetml.sheet")


def slides_of(*titles):
    import pptx

    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    deck.save(file := io.BytesIO())
    return Reply(file.getvalue(), _OFFICE + "presentationml.presentation")


def swollen(document, megabytes):
    """The same Word file, whose text unpacks to this size."""
    with (
        zipfile.ZipFile(io.BytesIO(document)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", 8, True, 1) as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as part:
                part.write(old.read(name))
                for _ in range(megabytes if name == "word/document.xml" else 0):
                    part.write(b" " * 2**20)
    return file.getvalue()
