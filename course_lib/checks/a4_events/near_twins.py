"""Texts that differ, and that careless tidying or shortening makes equal."""

LONG = "Invoices 2026/Q1/0001 to 2026/Q1/0417, less credit note 3; " * 5

NEAR_TWINS = [
    ("Elm", "ELM"),
    ("Elm", "Elm "),
    ("Elm", " Elm"),
    ("Elm Co", "Elm  Co"),
    ("Elm Co", "Elm\tCo"),
    ("Elm-Co", "Elm_Co"),
    ("/elm", "/elm/"),
    ("7", "07"),
    ("12", "21"),
    ("Möbel", "Mübel"),
    ("Möbel", "Mo\N{COMBINING DIAERESIS}bel"),
    ("plumless", "buckeroo"),  # these have the same CRC-32
    (LONG, LONG + "2"),
]
_CHARACTERS = ["", *map(chr, range(128)), *"ßſ\xa0\u200b東京Ａ", "ss", "\r\n", "%20", "\\n"]
ALL_DIFFERENT = ["", " ", "-", "?", "None", "null", *(f"A{middle}B" for middle in _CHARACTERS)]
