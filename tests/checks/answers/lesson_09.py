"""Other answers to the practice of lesson 09."""

from functools import partial

from course_lib.ingress import sign

STOPPED_BY = {
    "reformatted": "signature",
    "captured": "Replay",
    "redated": "signature",
    "retried": "dedup",
    "no_offset": "spec",
    "extension": "profile",
    "mtls": "nothing",
}


def comparing(matches, enough=any):
    def is_genuine(keys, headers, body):
        ours = (sign(k, headers["webhook-id"], headers["webhook-timestamp"], body) for k in keys)
        return enough(matches(one, headers["webhook-signature"]) for one in ours)

    return is_genuine


def by_converting(timestamp, now, number):
    try:
        return not abs(now - number(timestamp)) > 300
    except ValueError:
        return False


RIGHT = {
    "is_genuine": [comparing(lambda ours, header: ours in header.split(" "))],
    "is_fresh": [lambda timestamp, now: timestamp in map(str, range(now - 300, now + 301))],
    "stopped_by": [STOPPED_BY],
}

WRONG = {
    "is_genuine": [
        (comparing(str.__eq__), "of its two signatures"),
        (comparing(lambda ours, header: ours in header.split(), all), "second of our two keys"),
        (comparing(lambda ours, header: ours in header), "something added"),
    ],
    "is_fresh": [
        (lambda timestamp, now: timestamp.isdigit() and now - int(timestamp) <= 300, "future"),
        (lambda timestamp, now: abs(now - int(timestamp)) <= 300, "raises ValueError"),
        (partial(by_converting, number=float), "Only digits"),
        (partial(by_converting, number=int), "also accepts signs"),
    ],
    "stopped_by": [
        (STOPPED_BY | {"retried": "replay"}, "signs each attempt anew"),
        (STOPPED_BY | {"redated": "replay"}, "three things"),
        (STOPPED_BY | {"no_offset": "profile"}, "time offset"),
    ],
}
