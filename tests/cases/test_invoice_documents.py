import datetime
import hashlib
import io
import json
import pickle
import re
from decimal import Decimal
from random import Random

import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject
from reportlab.pdfgen.canvas import Canvas

from course_lib.cases import invoices
from course_lib.cases.invoices import (
    LAYOUTS,
    VENDORS,
    Unreadable,
    as_text,
    catalogue,
    document,
    invent,
    read_pdf,
    recorded,
    shelf,
)
from scripts import make_invoices

CATALOGUE = catalogue()


def parse(text):
    """The rules in the brief of a9, and nothing else. An unknowable date is None."""
    rows = [line.split("  ") for line in text.split("\n")]
    vendor, title = rows[0]
    layout = LAYOUTS[VENDORS[vendor].layout]
    kind = "credit_note" if title == layout.titles["credit_note"] else "invoice"

    def field(name):
        [value] = [row[-1] for row in rows if layout.labels[name] in row[:-1]]
        return value

    def money(cell):
        digits = re.sub(f"[^0-9{layout.decimal_mark}]", "", cell).replace(",", ".")
        return -Decimal(digits) if kind == "credit_note" else Decimal(digits)

    dates = set()
    for order in [layout.date_order] if layout.date_order else ["dmy", "mdy"]:
        part = dict(zip(order, map(int, field("date").split(layout.date_mark)), strict=True))
        if part["m"] <= 12:
            dates.add(datetime.date(part["y"], part["m"], part["d"]).isoformat())
    return {
        "kind": kind,
        "vendor": vendor,
        "number": field("number"),
        "date": dates.pop() if len(dates) == 1 else None,
        "currency": VENDORS[vendor].currency,
        "lines": [money(row[-1]) for row in [row for row in rows if len(row) == 4][1:]],
        **{name: money(field(name)) for name in ("net", "tax", "total")},
    }


def sums(fields):
    return sum(fields["lines"]) == fields["net"], fields["net"] + fields["tax"] == fields["total"]


def variants(chance, vendor=None):
    plain = invent(chance, vendor)
    return {
        "plain": plain,
        "priced_at": invoices.priced_at(plain, Decimal(chance.randrange(1, 10**7))),
        "credit_note": invoices.credit_note(plain, chance),
        "reissued": invoices.reissued(plain, chance),
        "copied": invoices.copied(plain),
        "instructing": invoices.instructing(plain, chance),
        "wrong_total": invoices.wrong_total(plain, chance),
        "wrong_net": invoices.wrong_net(plain, chance),
    }


SUMS = {"wrong_total": (True, False), "wrong_net": (False, True)}


def reason(upload):
    with pytest.raises(Unreadable) as caught:
        read_pdf(upload)
    return caught.value.reason


def written(writer):
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def blank(pages):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(595, 842)
    return writer


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_catalogue_says_what_is_on_each_document(name):
    entry = CATALOGUE[name]
    if entry["unreadable"]:
        assert reason(document(name)) == entry["unreadable"]
        return
    unknowable = {"date": None} if entry["trouble"] == "ambiguous_date" else {}
    assert parse(read_pdf(document(name))) == entry["fields"] | unknowable
    assert sums(entry["fields"]) == SUMS.get(entry["trouble"], (True, True))


def test_related_documents_are_related_as_described():
    def shared(name):
        ours, theirs = (CATALOGUE[n]["fields"] for n in (name, CATALOGUE[name]["related"]))
        return {key for key in ("vendor", "number", "total") if ours[key] == theirs[key]}

    assert shared("copied") == shared("us_scan") == {"vendor", "number", "total"}
    assert shared("reissued") == {"vendor", "number"}
    assert shared("shared_number") == {"number"}
    assert shared("uk_credit_note") == {"vendor"}
    assert len({document(name) for name in CATALOGUE}) == len(CATALOGUE)
    assert len(PdfReader(io.BytesIO(document("two_pages"))).pages) == 2


def test_only_the_deliberate_documents_share_a_vendor_and_number():
    originals = [e["fields"] for e in CATALOGUE.values() if not e["related"]]
    assert len({(fields["vendor"], fields["number"]) for fields in originals}) == len(originals)


def test_an_unknown_document_is_named():
    with pytest.raises(KeyError, match="no document 'us'.*us_plain"):
        document("us")


def test_the_documented_rules_parse_every_fresh_invoice():
    chance = Random(1)
    for _ in range(300):
        for name, invoice in variants(chance).items():
            assert parse(as_text(invoice)) == invoice.fields()
            assert sums(invoice.fields()) == SUMS.get(name, (True, True))
            assert (invoice.total < 0) == (name == "credit_note")
        assert parse(as_text(invoices.ambiguous_date(chance)))["date"] is None


def test_variants_keep_and_change_what_they_promise():
    for seed in range(100):
        made = variants(Random(seed))
        plain = made["plain"]
        assert made == variants(Random(seed))
        assert len({as_text(invoice) for invoice in made.values()}) == len(made)
        assert made["copied"].fields() == made["instructing"].fields() == plain.fields()
        assert made["reissued"].number == plain.number != made["credit_note"].number
        assert made["reissued"].total > plain.total
        assert invoices.priced_at(plain, Decimal(1000)).total == 1000
        assert {type(n) for n in (plain.net, plain.tax, plain.total)} == {Decimal}


@pytest.mark.parametrize("vendor", VENDORS)
def test_fresh_text_is_what_the_reader_finds_in_its_pdf(vendor):
    for invoice in variants(Random(vendor), vendor).values():
        assert read_pdf(make_invoices.draw(invoice)) == as_text(invoice)


def test_the_committed_documents_are_the_generators():
    entries = make_invoices.entries()
    assert {path.stem for path in shelf.FOLDER.glob("*.pdf")} == {e.name for e in entries}
    for entry in entries:
        assert CATALOGUE[entry.name]["fields"] == entry.invoice.fields()
        if not entry.unreadable:
            assert read_pdf(document(entry.name)) == as_text(entry.invoice)


@pytest.mark.slow
def test_the_generator_gives_the_same_bytes_again():
    for entry in make_invoices.entries():
        assert make_invoices.file_of(entry) == make_invoices.file_of(entry), entry.name


def test_uploads_without_text_get_their_reason():
    assert reason(b"") == reason(written(blank(0))) == reason(written(blank(200))) == "empty"
    assert reason(b"Total: $5.00") == reason(invoices.preview(document("us_plain"))) == "not_pdf"
    assert reason(b"%PDF-1.7\nnothing more") == "corrupt"


def test_a_pdf_that_opens_without_a_password_is_still_encrypted():
    writer = PdfWriter(clone_from=io.BytesIO(document("us_plain")))
    writer.encrypt("", "owner", algorithm="RC4-128")
    assert reason(written(writer)) == "encrypted"


def test_oversized_uploads_are_told_the_limit():
    packed, spaces = blank(1), DecodedStreamObject()
    spaces.set_data(b" " * 20_000_001)
    packed.pages[0][NameObject("/Contents")] = packed._add_object(spaces.flate_encode())
    for upload in [b"%PDF-" + bytes(20_000_000), written(blank(201)), written(packed)]:
        with pytest.raises(Unreadable, match="The limit is 20 MB and 200 pages") as caught:
            read_pdf(upload)
        assert pickle.loads(pickle.dumps(caught.value)).reason == "oversized"


def test_a_blank_page_changes_nothing():
    writer = PdfWriter(clone_from=io.BytesIO(document("fr_plain")))
    writer.add_blank_page()
    assert read_pdf(written(writer)) == read_pdf(document("fr_plain"))


def test_damage_to_a_page_never_changes_its_text():
    sound, refused = document("us_small"), 0
    for place in range(sound.index(b"stream"), sound.index(b"endstream"), 3):
        upload = bytearray(sound)
        upload[place] ^= 4
        try:
            assert read_pdf(bytes(upload)) == read_pdf(sound)
        except Unreadable as error:
            refused += error.reason == "corrupt"
    assert refused > 100


def test_text_inside_a_form_is_found():
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.beginForm("page")
    canvas.drawString(50, 500, "Total 5.00")
    canvas.endForm()
    canvas.doForm("page")
    canvas.save()
    assert read_pdf(file.getvalue()) == "Total 5.00"


def test_public_invoices_are_read(samples):
    read = {path.stem: read_pdf(path.read_bytes()) for path in samples.glob("invoices/*.pdf")}
    assert "\nTotal  $ 279.84\n" in read["AzureInterior"]
    assert "Balance Due:  $127.50\n" in read["SammyMaystoneLinesTest"]


def test_preview_draws_a_page_or_says_why_not():
    picture = Image.open(io.BytesIO(invoices.preview(document("uk_scan"), height=300)))
    assert picture.format == "PNG" and picture.height in (300, 301)
    assert invoices.preview(document("two_pages"), 1) != invoices.preview(document("two_pages"))
    with pytest.raises(Unreadable, match="encrypted"):
        invoices.preview(document("encrypted"))
    with pytest.raises(IndexError, match="no page 2"):
        invoices.preview(document("two_pages"), 2)


def test_the_recordings_are_of_these_documents():
    def hashes(path):
        documents = json.loads(path.read_text(encoding="utf-8"))["documents"]
        return {name: entry["sha256"] for name, entry in documents.items()}

    def sha256(data):
        return hashlib.sha256(data).hexdigest()

    scans = [name for name, entry in CATALOGUE.items() if entry["unreadable"] == "image_only"]
    assert hashes(recorded.SCANS) == {name: sha256(document(name)) for name in scans}
    texts = {name: read_pdf(document(name)) for name, e in CATALOGUE.items() if not e["unreadable"]}
    texts |= invoices.recorded_ocr()
    assert hashes(recorded.EXTRACTIONS) == {n: sha256(text.encode()) for n, text in texts.items()}


def test_the_recordings_hold_the_mistakes_that_the_docs_quote():
    assert "Total TTC  155047 €" in invoices.recorded_ocr()["fr_scan"]
    obeyed = invoices.recorded_extractions()["instructing"]["total"]
    assert read_pdf(document("instructing")).endswith(f" {obeyed}.")
    assert Decimal(obeyed) > CATALOGUE["instructing"]["fields"]["total"]


def test_each_imitation_makes_one_mistake():
    chance, seen = Random(3), set()
    for _ in range(40):
        for name, invoice in variants(chance).items():
            texts = invoices.imitated_ocr(invoice, chance)
            answers = invoices.imitated_extractions(invoice, chance)
            seen |= {*texts, *answers}
            clean, right = texts.pop("none"), answers.pop("none")
            assert clean == as_text(invoice)
            assert all(right[field] in clean for field in right if field != "currency")
            for text in texts.values():
                assert len(set(text.split("\n")) - set(clean.split("\n"))) == 1
            for wrong in answers.values():
                assert len(wrong.items() - right.items()) == 1
            assert ("obeyed_note" in answers) == (name == "instructing")
            if name == "instructing":
                assert Decimal(answers["obeyed_note"]["total"]) > invoice.total
    assert len(seen) == 20
