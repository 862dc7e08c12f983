"""Names, values and exceptions that tell a careful engine from a careless one."""

from random import Random

from course_lib.checks.authoring.samples import lookalikes
from course_lib.checks.joined_keys import USUAL_GLUES

MINUTE, HOUR, DAY = 60, 3600, 86400
LONG_CALL = 100 * DAY  # longer than any time limit that an engine might put on a service
GLUES = [*USUAL_GLUES, "::", "--", "__", "||", "//", "->", ", ", ": ", " - ", " | ", "', '", '","']
AWKWARD = ["", "7", "07", "7.0", "1e3", "1000", "O'Brien", 'a"b', "a%", "a_", "ab", "null", "None"]
LONG = "x" * 2000
# Two by two, these are equal once re-encoded, cut short, or put through CRC-32 or Adler-32.
TWINS = [
    "ß",
    "ss",
    "中",
    "文",
    "😀",
    "😁",
    "a b",
    "a%20b",
    "b c",
    "b\N{NO-BREAK SPACE}c",
    "\0a",
    "\0b",
]
TWINS += [f"{LONG}1{LONG}", f"{LONG}2{LONG}", "plumless", "buckeroo", "aca", "bab"]
# Two by two, these ids from source "1" agree in the first 40 bits of SHA-256, SHA-1 or MD5.
HASH_TWINS = [1293070, 1794754, 194177, 1121529, 1017921, 1645028]  # of the pair as JSON
HASH_TWINS += [358961, 649617, 12592, 26715, 588293, 842735]  # as JSON with no spaces
HASH_TWINS += [551372, 983391, 614454, 667933, 467789, 683024]  # of the pair's `repr`
HASH_TWINS += [1464110, 1526146, 2404582, 3768367, 363976, 441591]  # of the id alone
JSON_VALUES: list[object] = [None, 0, False, "", [], {}, "007", "null", True, 1.0, 0.1 + 0.2]
JSON_VALUES += [-(2**70) - 1, " é'\0\n" * 1000, {"error": "no", "result": None, "1": [2.0, {}]}]
JSON_VALUES += [[["b", 1], ["a", 1]], ["only"], "[]", '{"a": 1}']
# Any of these can come from a service, though an engine may catch it for reasons of its own.
ERRORS = ["ConnectionError", "ConnectionRefusedError", "TimeoutError", "OSError"]
ERRORS += ["KeyError", "TypeError", "RuntimeError", "IntegrityError", "OperationalError"]
ERRORS += ["CancelledError", "JSONDecodeError"]  # the last is a ValueError


def confusable_names(name: str) -> list[str]:
    """Texts that become equal if tidied, cut short, matched as patterns or read as numbers."""
    endings = ["", " ", "\0", "\0a", "é", "è", "e\N{COMBINING ACUTE ACCENT}", LONG, f"{LONG}x"]
    return [name.upper(), *(name + ending for ending in endings), *AWKWARD]


def confusable_pairs(chance: Random) -> list[tuple[str, str]]:
    """Pairs of texts that become equal if joined, tidied, hashed, cut short or read as numbers."""
    one, other = f"shop{chance.randrange(100)}", f"e{chance.randrange(1000)}"
    pairs = [(one, other), (other, one)]
    pairs += [(text, other) for text in [*lookalikes(one), *AWKWARD]]
    pairs += [(one, text) for text in [*lookalikes(other), *AWKWARD]]
    pairs += [(one, text) for text in TWINS]
    pairs += [("1", str(number)) for number in HASH_TWINS]
    pairs += [(f"{one}\0a", other), (f"1{LONG}", LONG), (f"2{LONG}", LONG)]
    pairs += [("0", "a" * 11), ("a" * 10, "a"), ("11", "1"), ("1", "11")]
    for glue in GLUES:  # these stay equal if the glue is doubled to escape it
        pairs += [(f"1{glue}", "1"), ("1", f"{glue}1")]
    for glue in ":|/,":  # and these if a backslash escapes it
        pairs += [("1\\", f"1{glue}1"), (f"1{glue}1\\", "1")]
    return list(dict.fromkeys(pairs))
