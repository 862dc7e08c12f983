"""From an upload's bytes to its text, or to the reason why it has none; and to a picture."""

import io
import logging
import re
import zlib
from typing import Any, Literal

from course_lib.cases.invoices.printing import GAP

# Without a handler, pypdf's remarks on a damaged file would be printed in the notebook.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

MOST_BYTES = 20_000_000
MOST_PAGES = 200

Reason = Literal["empty", "oversized", "not_pdf", "encrypted", "corrupt", "image_only"]


class Unreadable(ValueError):
    """An upload that gives no text. `reason` is for code, and `str(error)` for the uploader."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return self.message


def read_pdf(upload: bytes) -> str:
    """The text of a PDF: a line for each row of print, and two spaces between a row's cells."""
    from pypdf.errors import DependencyError

    _check_outside(upload)
    try:
        text = _extract(upload)
    except Unreadable:
        raise
    except DependencyError as error:
        # pypdf tries the empty password on opening, and for AES it wants another package.
        raise _encrypted() from error
    except Exception as error:
        # A damaged file can make pypdf raise nearly anything.
        raise Unreadable("corrupt", "The PDF is damaged, or was cut short.") from error
    return tidy(text)


def tidy(text: str) -> str:
    """The text without blank lines or margins, and with every wide gap made two spaces."""
    lines = (re.sub(" {2,}", GAP, line.strip()) for line in text.splitlines())
    return "\n".join(line for line in lines if line)


def preview(upload: bytes, page: int = 0, height: int = 800) -> bytes:
    """One page as a PNG, `height` pixels along its longer side."""
    import pypdfium2

    _check_outside(upload)
    try:
        document = pypdfium2.PdfDocument(upload)
    except pypdfium2.PdfiumError as error:
        read_pdf(upload)  # It can usually name the cause.
        raise Unreadable("corrupt", "The PDF is damaged, and cannot be drawn.") from error
    with document:
        if not 0 <= page < len(document):
            raise IndexError(f"There is no page {page}: the PDF has {len(document)}, from 0.")
        sheet, png = document[page], io.BytesIO()
        sheet.render(scale=height / max(sheet.get_size())).to_pil().save(png, "PNG")
    return png.getvalue()


def _check_outside(upload: bytes) -> None:
    if not upload:
        raise Unreadable("empty", "The file is empty.")
    if len(upload) > MOST_BYTES:
        raise _oversized(f"The file has {len(upload):,} bytes")
    if b"%PDF-" not in upload[:1024]:
        raise Unreadable("not_pdf", "The file is not a PDF.")


def _extract(upload: bytes) -> str:
    # Imported here because grading works on text alone, and should not wait for pypdf to load.
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(upload))
    if reader.is_encrypted:
        raise _encrypted()
    if len(reader.pages) > MOST_PAGES:
        raise _oversized(f"The PDF has {len(reader.pages):,} pages")
    printed, unpacked = [], 0
    for page in reader.pages:
        if (contents := page.get_contents()) is not None:
            printed.append(page)
            unpacked += len(contents.get_data())
            if unpacked > MOST_BYTES:
                raise _oversized("The PDF's pages are too large once unpacked")
            _check_checksums(page["/Contents"])
    # Layout mode keeps rows together, but sees nothing on a page that is one embedded form.
    pages = (page.extract_text(extraction_mode="layout") or page.extract_text() for page in printed)
    text = "\n".join(pages)
    if text.strip():
        return text
    if any(len(page.images) for page in printed):
        raise Unreadable("image_only", "The PDF holds pictures but no text, as a scan does.")
    raise Unreadable("empty", "The PDF holds no text.")


def _check_checksums(contents: Any) -> None:
    """pypdf reads on past a bad checksum, which could turn one invoice number into another."""
    for part in contents if isinstance(contents, list) else [contents]:
        stream = part.get_object()
        if stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]) and stream._data:
            zlib.decompress(stream._data)


def _encrypted() -> Unreadable:
    return Unreadable("encrypted", "The PDF is encrypted. Upload a copy without protection.")


def _oversized(fact: str) -> Unreadable:
    limit = f"{MOST_BYTES // 1_000_000} MB and {MOST_PAGES} pages"
    return Unreadable("oversized", f"{fact}. The limit is {limit}.")
