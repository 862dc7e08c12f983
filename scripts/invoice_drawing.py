"""Draw an invoice as a PDF, or as a poor scan of one. The same input gives the same bytes."""

import io
from dataclasses import dataclass
from pathlib import Path
from random import Random

import matplotlib
import pypdfium2
from PIL import Image, ImageChops, ImageFilter
from reportlab import rl_config
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from course_lib.cases.invoices import LAYOUTS, VENDORS, Invoice
from course_lib.cases.invoices.printing import Row, rows

rl_config.useA85 = 0
# The fonts that every PDF viewer has lack a thin space.
registerFont(TTFont("DejaVu", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))

MARGIN = 50
SPACE_BEFORE = {"address": 6, "detail": 40, "columns": 36, "item": 6, "sum": 16, "note": 44}


@dataclass(frozen=True)
class Look:
    font: str
    bold: str
    colour: str
    banner: bool = False
    filled_heading: bool = False
    ruled: bool = False
    page: tuple[float, float] = A4


LOOKS = {
    "us": Look("Helvetica", "Helvetica-Bold", "#1f4e8c", filled_heading=True, page=LETTER),
    "uk": Look("Times-Roman", "Times-Bold", "#6b1f2e", ruled=True),
    "de": Look("Helvetica", "Helvetica-Bold", "#333333"),
    "fr": Look("DejaVu", "DejaVu", "#17665a", banner=True, ruled=True),
    "ch": Look("Helvetica", "Helvetica-Bold", "#b3261e", banner=True),
    "jp": Look("Times-Roman", "Times-Bold", "#33336b", filled_heading=True, ruled=True),
    "export": Look("Courier", "Courier-Bold", "#000000"),
}


def draw(invoice: Invoice, password: str | None = None) -> bytes:
    layout = VENDORS[invoice.vendor].layout
    look, file = LOOKS[layout], io.BytesIO()
    lock = StandardEncryption(password, strength=128) if password else None
    canvas = Canvas(file, look.page, invariant=True, encrypt=lock)
    canvas.setTitle(invoice.number)
    canvas.setAuthor(invoice.vendor)
    top = look.page[1] - 65
    y, previous = top, "title"
    for row in rows(invoice):
        y -= SPACE_BEFORE.get(row.role, 8) if row.role != previous else 0
        if y < MARGIN:
            canvas.showPage()
            y = top
        _decorate(canvas, look, row, y)
        _write(canvas, look, row, y, _places(row, look, list(LAYOUTS[layout].columns)))
        y, previous = y - (21 if row.role == "item" else 15), row.role
    canvas.save()
    return file.getvalue()


def _places(row: Row, look: Look, columns: list[str]) -> list[float]:
    """Where each cell starts or, if negative, where it ends."""
    right = look.page[0] - MARGIN
    match row.role:
        case "title":
            return [MARGIN, -right]
        case "detail":
            return [MARGIN, right - 190, -right]
        case "columns" | "item":
            first = [MARGIN, MARGIN + 55] if columns[0] == "quantity" else [MARGIN, 215 - right]
            return [*first, 110 - right, -right]
        case "sum" | "total":
            return [right - 235, *[110 - right] * (len(row.cells) - 2), -right]
    return [MARGIN]


def _decorate(canvas: Canvas, look: Look, row: Row, y: float) -> None:
    width, height = look.page
    left, right = MARGIN - 6, width - MARGIN + 6
    canvas.setFillColor(look.colour)
    canvas.setStrokeColor(look.colour)
    canvas.setLineWidth(0.2 if row.role == "item" else 0.9)
    if row.role == "title" and look.banner:
        canvas.rect(0, y - 42, width, height, stroke=0, fill=1)
    elif row.role == "columns" and look.filled_heading:
        canvas.rect(left, y - 6, right - left, 19, stroke=0, fill=1)
    elif row.role == "address" and not look.banner:
        canvas.line(left, y - 14, right, y - 14)
    elif row.role == "columns" or (row.role == "item" and look.ruled):
        canvas.line(left, y - 7, right, y - 7)
    elif row.role == "total":
        canvas.line(right - 247, y + 15, right, y + 15)


def _write(canvas: Canvas, look: Look, row: Row, y: float, places: list[float]) -> None:
    strong = row.role in ("title", "columns", "total")
    on_colour = {"title": look.banner, "address": look.banner, "columns": look.filled_heading}
    canvas.setFillColor("white" if on_colour.get(row.role) else look.colour if strong else "black")
    canvas.setFont(look.bold if strong else look.font, {"title": 16, "note": 9}.get(row.role, 10))
    for cell, x in zip(row.cells, places, strict=True):
        (canvas.drawString if x > 0 else canvas.drawRightString)(abs(x), y, cell)


@dataclass(frozen=True)
class Wear:
    """What a scanner does to a page. `tilt` is in degrees, `blur` in pixels, `grain` in greys."""

    dpi: int
    tilt: float
    blur: float
    grain: int
    fax: bool = False


def scan(pdf: bytes, wear: Wear, chance: Random) -> bytes:
    """The first page as a picture in a PDF, with no text."""
    page = pypdfium2.PdfDocument(pdf)[0]
    image = page.render(scale=wear.dpi / 72).to_pil().convert("L")
    image = image.rotate(wear.tilt, Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(wear.blur))
    noise = Image.frombytes("L", image.size, chance.randbytes(image.width * image.height))
    image = ImageChops.subtract(image, noise.point(lambda grey: grey * wear.grain // 255))
    picture, file = io.BytesIO(), io.BytesIO()
    if wear.fax:
        image.point(lambda grey: 255 * (grey > 140)).save(picture, "PNG")
    else:
        image.save(picture, "JPEG", quality=30, optimize=True)
    canvas = Canvas(file, page.get_size(), invariant=True)
    canvas.drawImage(ImageReader(io.BytesIO(picture.getvalue())), 0, 0, *page.get_size())
    canvas.save()
    return file.getvalue()
