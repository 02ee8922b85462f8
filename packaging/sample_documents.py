"""A document of each kind that the app reads, holding one sentence."""

from pathlib import Path

import docx
import pptx
import xlsxwriter

NAMES = ("rates.pdf", "rates.docx", "rates.xlsx", "rates.pptx")
_PDF = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>> endobj
4 0 obj <<>> stream
BT /F 9 Tf 40 700 Td ({}) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
"""


def write(folder: Path, sentence: str) -> None:
    pdf, word, sheet, slides = (str(folder / name) for name in NAMES)
    Path(pdf).write_text(_PDF.format(sentence), encoding="ascii")
    document = docx.Document()
    document.add_paragraph(sentence)
    document.save(word)
    with xlsxwriter.Workbook(sheet) as book:
        book.add_worksheet().write(0, 0, sentence)
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = sentence
    deck.save(slides)
