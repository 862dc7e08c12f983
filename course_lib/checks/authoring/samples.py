"""Names, ids and texts that look alike, for making cases."""

from random import Random
from string import punctuation

# Whole numbers, of which some become equal if they are cut short, wrapped round or made floats.
COUNTS = [2, 3, 1, 0, 10, 11, 101, 257, 1001, 65537, 10**9 + 1, 2**32 + 1, 2**53, 2**53 + 1]
VENDORS = ["Alder Paper", "Brook Freight", "Cobalt Tools", "Dune Catering", "Elm Print", "Fir Labs"]


def token(chance: Random) -> str:
    """Stands for a file's hash, or for an id that some system made up."""
    return f"{chance.getrandbits(32):08x}"


def lookalikes(text: str) -> list[str]:
    """The text, and others that become equal to it or to each other if tidied or cut short."""
    marks = [*punctuation, " ", "  ", "\t", "\n", "\r\n", "\xa0", "\N{EN DASH}"]
    letters = [
        *"0O1lI2²eEéèЖЯ\N{ZERO WIDTH SPACE}\N{ARABIC-INDIC DIGIT TWO}\U00020000\U00020001",
        "e\N{COMBINING ACUTE ACCENT}",
        "-01",
        "x" * 300 + "1",
        "x" * 300 + "2",
    ]
    endings = ["", *letters, *marks, *(f"{mark}1" for mark in marks)]
    others = [*(start + text for start in [" ", "0", "#", "a/"]), f"<{text}>", text.swapcase()]
    return list(dict.fromkeys([*(text + end for end in endings), *others, text[4:], "7", "07", ""]))
