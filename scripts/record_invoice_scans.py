"""Record what Tesseract reads on the scanned invoices: python -m scripts.record_invoice_scans

It needs Debian's tesseract-ocr, tesseract-ocr-deu and tesseract-ocr-fra. Students never run it.
"""

import hashlib
import io
import json
import subprocess

from pypdf import PdfReader

from course_lib.cases import invoices
from course_lib.cases.invoices.recorded import SCANS

OPTIONS = ["--psm", "6", "-c", "preserve_interword_spaces=1"]
LANGUAGES = {"de": "deu", "fr": "fra"}


def tesseract(*arguments: str, picture: bytes | None = None) -> str:
    run = subprocess.run(["tesseract", *arguments], input=picture, capture_output=True, check=True)
    return run.stdout.decode("utf-8")


def read(pdf: bytes, language: str) -> dict[str, str]:
    picture = PdfReader(io.BytesIO(pdf)).pages[0].images[0].data
    text = tesseract("-", "-", "-l", language, *OPTIONS, picture=picture)
    return {"sha256": hashlib.sha256(pdf).hexdigest(), "language": language, "text": text}


def main() -> None:
    config = {"tool": tesseract("--version").splitlines()[0], "options": OPTIONS}
    documents = {
        name: read(invoices.document(name), LANGUAGES.get(entry["layout"], "eng"))
        for name, entry in invoices.catalogue().items()
        if entry["unreadable"] == "image_only"
    }
    text = json.dumps({"config": config, "documents": documents}, indent=1, ensure_ascii=False)
    SCANS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
