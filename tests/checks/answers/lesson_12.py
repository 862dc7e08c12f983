"""Other answers to the practice of lesson 12."""

from contextlib import suppress

from course_lib.workflow import End, Step, Workflow


def steps(journal, kind):
    return [entry.step for entry in journal if entry.kind == kind]


def by_tracking(journal):
    open_calls = []
    for entry in journal:
        open_calls = [step for step in open_calls if step != entry.step]
        open_calls += [entry.step] * (entry.kind == "started")
    return open_calls


def shipping(find=None, **terms):
    def build(courier):
        step = Step("ship", reconcile=find and "find", **terms)
        handlers = {"ship": lambda context: courier.book(context.input["order_id"])}
        if find:
            handlers["find"] = lambda context: find(courier.bookings(), context.input["order_id"])
        return Workflow("ship", [step, End("completed", after=["ship"])]).bind(**handlers)

    return build


def looks_first(courier):
    async def book(context):
        if context.input["order_id"] not in courier.bookings():
            courier.book(context.input["order_id"])

    step = Step("book", effect="courier", key=["input.order_id"])
    return Workflow("ship", [step, End("completed", after=["book"])]).bind(book)


def counts_at_the_start(courier):
    before = len(courier.bookings())
    return shipping(lambda booked, order: len(booked) > before, effect="courier")(courier)


def remembers_the_order(courier):
    def book(context):
        global ORDER_ID
        ORDER_ID = context.input["order_id"]
        courier.book(ORDER_ID)

    def find(context):
        return ORDER_ID in courier.bookings()

    step = Step("book", effect="courier", reconcile="find")
    return Workflow("ship", [step, End("completed", after=["book"])]).bind(book, find)


async def builds_asynchronously(courier):
    return looks_first(courier)


RUNS_ON = {"waiting": "1", "fresh": 2, "redelivered": 1, "orphan": "Neither"}


def booking(found=lambda number: number is not None, tries=99, hides=()):
    async def book_once(book, find):
        for _ in range(tries):
            with suppress(ConnectionError):
                return await book()
            with suppress(*hides):
                if found(number := await find()):
                    return number
        return None

    return book_once


RIGHT = {
    "book_once": [booking()],
    "cut_off": [by_tracking],
    "shipping": [looks_first],
    "runs_on": [RUNS_ON],
}

WRONG = {
    "book_once": [
        (booking(bool), "own record"),
        (booking(tries=2), "book again after each"),
        (booking(hides=[ConnectionError]), "An error from `find`"),
    ],
    "cut_off": [
        (lambda journal: steps(journal, "started"), "no open call"),
        (lambda journal: steps(journal[-1:], "started"), "is missing"),
        (lambda journal: {*steps(journal, "started")} - {*steps(journal, "done")}, "no open call"),
    ],
    "shipping": [
        (builds_asynchronously, "built by an `async def`"),
        (counts_at_the_start, "made again"),
        (remembers_the_order, "fails after the restart"),
        (shipping(lambda booked, order: order in booked[-1:], effect="courier"), "someone else"),
        (shipping(), "made again"),
        (shipping(effect="courier", key=["input.order_id"]), "made again"),
        (shipping(effect="courier"), "could have been asked"),
        (shipping(lambda booked, order: bool(booked), effect="courier"), "taken for done"),
        (shipping(lambda booked, order: booked.count(order), effect="courier"), "taken for done"),
    ],
    "runs_on": [
        (RUNS_ON | {"waiting": 2}, "when it begins"),
        (RUNS_ON | {"redelivered": 2}, "a duplicate"),
        (RUNS_ON | {"orphan": 2}, "still have that"),
    ],
}
