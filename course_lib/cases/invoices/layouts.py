"""The vendors, all invented, and the labels and conventions that each one prints with."""

from dataclasses import dataclass
from typing import Literal

THIN_SPACE = "\N{NARROW NO-BREAK SPACE}"

# How each currency is marked, where it is not by its code, and its number of decimal places.
SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€", "JPY": "¥"}
PLACES = {"USD": 2, "GBP": 2, "EUR": 2, "CHF": 2, "JPY": 0}


@dataclass(frozen=True)
class Layout:
    """How the invoices of one country read.

    `labels` has the exact text that announces each field, and `titles` that of each kind of
    document. `date_order` is None where nobody knows whether the day or the month comes first.
    """

    titles: dict[str, str]
    labels: dict[str, str]
    columns: dict[str, str]
    date_order: Literal["mdy", "dmy", "ymd"] | None
    date_mark: str
    decimal_mark: str
    group_mark: str
    money: str
    negative: str


def _titles(invoice: str, credit_note: str) -> dict[str, str]:
    return {"invoice": invoice, "credit_note": credit_note}


def _labels(printed: str) -> dict[str, str]:
    names = ["number", "date", "net", "tax", "total", "due", "order", "customer"]
    return dict(zip(names, printed.split("|"), strict=True))


LAYOUTS = {
    "us": Layout(
        _titles("INVOICE", "CREDIT MEMO"),
        _labels("Number:|Date:|Subtotal:|Sales Tax:|Total:|Due Date:|PO Number:|Bill To:"),
        {"description": "Item", "quantity": "Qty", "price": "Rate", "amount": "Amount"},
        date_order="mdy",
        date_mark="/",
        decimal_mark=".",
        group_mark=",",
        money="{symbol}{digits}",
        negative="({})",
    ),
    "uk": Layout(
        _titles("VAT Invoice", "Credit Note"),
        _labels("Our ref|Date|Total net|VAT|Total|Date due|Your ref|Customer"),
        {"quantity": "Qty", "description": "Details", "price": "Each", "amount": "Total"},
        date_order="dmy",
        date_mark="/",
        decimal_mark=".",
        group_mark=",",
        money="{symbol}{digits}",
        negative="{}",
    ),
    "de": Layout(
        _titles("Rechnung", "Gutschrift"),
        _labels("Belegnummer|Datum|Summe netto|MwSt.|Gesamtbetrag|Zahlbar bis|Bestellnummer|An"),
        {"description": "Artikel", "quantity": "Menge", "price": "Preis", "amount": "Betrag"},
        date_order="dmy",
        date_mark=".",
        decimal_mark=",",
        group_mark=".",
        money="{digits} {symbol}",
        negative="-{}",
    ),
    "fr": Layout(
        _titles("FACTURE", "AVOIR"),
        _labels("Numéro|Date|Total HT|TVA|Total TTC|Échéance|Commande|Client"),
        {"description": "Désignation", "quantity": "Qté", "price": "Prix HT", "amount": "Montant"},
        date_order="dmy",
        date_mark="/",
        decimal_mark=",",
        group_mark=THIN_SPACE,
        money="{digits} {symbol}",
        negative="-{}",
    ),
    "ch": Layout(
        _titles("Invoice", "Credit note"),
        _labels("Document no.|Date|Subtotal|VAT|Grand total|Payable by|Order no.|Billed to"),
        {"quantity": "Units", "description": "Article", "price": "Price", "amount": "Amount"},
        date_order="dmy",
        date_mark=".",
        decimal_mark=".",
        group_mark="'",
        money="{code} {digits}",
        negative="{}-",
    ),
    "jp": Layout(
        _titles("INVOICE", "CREDIT NOTE"),
        _labels("No.|Issued|Subtotal|Consumption tax|Total amount|Pay by|Order No.|To"),
        {"description": "Description", "quantity": "Qty", "price": "Unit", "amount": "Amount"},
        date_order="ymd",
        date_mark="-",
        decimal_mark=".",
        group_mark=",",
        money="{symbol}{digits}",
        negative="-{}",
    ),
    "export": Layout(
        _titles("COMMERCIAL INVOICE", "CREDIT NOTE"),
        _labels("REF|DATE|SUB TOTAL|TAX|TOTAL|TERMS|ORDER REF|CONSIGNEE"),
        {"description": "GOODS", "quantity": "QTY", "price": "PRICE", "amount": "VALUE"},
        date_order=None,
        date_mark="/",
        decimal_mark=".",
        group_mark="",
        money="{digits} {code}",
        negative="{} CR",
    ),
}


@dataclass(frozen=True)
class Vendor:
    """An entry in the company's register of vendors. `tax_rate` is a percentage."""

    layout: str
    currency: str
    tax_rate: str
    address: str
    numbering: str


VENDORS = {
    "Quillfern Office Supply": Vendor(
        "us", "USD", "7.25", "418 Larch Avenue, Dayton OH 45402", "INV-{}"
    ),
    "Brindlecap Hardware Inc.": Vendor("us", "USD", "6", "90 Foundry Road, Erie PA 16501", "{}"),
    "Marrowgate Trading Ltd": Vendor("uk", "GBP", "20", "7 Tanner's Row, Leeds LS1 4AB", "INV-{}"),
    "Thistlewick & Daughters": Vendor("uk", "GBP", "20", "22 Quay Lane, Bristol BS1 6XY", "TD/{}"),
    "Föhrenbrück Bürobedarf GmbH": Vendor("de", "EUR", "19", "Mühlweg 14, 34117 Kassel", "RE-{}"),
    "Kranzwerder Technik KG": Vendor("de", "EUR", "19", "Am Speicher 3, 18055 Rostock", "26-{}"),
    "Papeterie Valombrèze SARL": Vendor("fr", "EUR", "20", "12 rue des Saules, 21000 Dijon", "F{}"),
    "Ateliers Clairgivre SAS": Vendor("fr", "EUR", "20", "5 quai du Sel, 44000 Nantes", "FA-{}"),
    "Firnhalde Systems AG": Vendor("ch", "CHF", "8.1", "Lindenrain 8, 6003 Luzern", "FS.{}"),
    "Seegrat Logistik AG": Vendor("ch", "CHF", "8.1", "Uferweg 41, 3600 Thun", "{}"),
    "Kirisawa Shoten K.K.": Vendor("jp", "JPY", "10", "2-8-1 Aoba, Sendai 980-0811", "K-{}"),
    "Hoshinagi Works Co.": Vendor("jp", "JPY", "10", "4-3-9 Minato, Kobe 650-0041", "HW{}"),
    "Tradewind Lantern Exports": Vendor("export", "USD", "0", "Unit 6, Free Trade Zone", "EX-{}"),
    "Saltmeridian Shipping Co.": Vendor("export", "EUR", "0", "Pier 19, Outer Harbour", "SM/{}"),
}
