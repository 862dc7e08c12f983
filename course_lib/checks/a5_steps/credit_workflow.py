"""credit_workflow: the student's steps run on the engine, and the services keep the record."""

from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from itertools import count
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, diagnose, expect, require, show
from course_lib.checks.a5_steps.splitting import Accounts, Mail, running_step
from course_lib.checks.authoring.crossing import shorter, shrinking
from course_lib.checks.authoring.forms import example, observed_exercise
from course_lib.checks.authoring.handlers import without_bugs
from course_lib.checks.authoring.workflows import as_fault, bound_definition_of
from course_lib.checks.joined_keys import collision_in_few_tries
from course_lib.plots import plot_workflow
from course_lib.sim import trial
from course_lib.sim.restart import Program
from course_lib.workflow import Context, Workflow, problems

SPLIT = "gives each effect a step of its own, in the right order"
RETRY = "gets through transient faults, with each effect once"
KEYS = "tells one credit note from another, across instances"
ENDINGS = "ends truthfully when a service says no or stays down"

WORDS = {"well": "works", "slow": "is slow", "down": "is down", "silent": "acts but never replies"}
HEALTHY = {"well", "slow"}
TRANSIENT = ["down", "silent", "down down", "down silent", "silent down", "silent silent"]
PERMANENT = ["refuses", "down", "silent", "silent down", "down refuses", "silent refuses"]
PERMANENT += ["silent down refuses", "silent silent refuses"]
ENDS = ["", " ", " 1", "  1", "-", "é", "è", "e\N{COMBINING ACUTE ACCENT}", "1" * 300, "1" * 301]


def cases(seed: int) -> Cases:
    """Each fault of each service, with faults in the other and with the note coming again."""
    chance = Random(seed)
    vendor, number = f"V{chance.randint(1, 49)}", f"CN-{chance.randint(1, 99)}"
    note = {"vendor": vendor, "number": number, "cents": chance.randint(1, 500) * 100}
    reread = note | {"cents": chance.randint(1, 500) * 100 + 1}

    def case(criterion: str, *notes: Case, accounts: str = "well", mail: str = "well") -> Case:
        moods = {"accounts": accounts.split(), "mail": mail.split()}
        return example(criterion, notes=list(notes), moods=moods, entry=chance.randrange(100, 900))

    yield from (case(SPLIT, note | {"cents": cents}) for cents in (note["cents"], 1, 10**9 + 1))
    yield case(RETRY, note, accounts="slow", mail="slow")
    for first, second in zip(TRANSIENT, chance.sample(TRANSIENT, len(TRANSIENT)), strict=True):
        yield case(RETRY, note, accounts=f"{first} slow", mail=f"{second} slow")
    yield case(KEYS, note, note)
    yield case(KEYS, note, reread)
    yield case(KEYS, note, note) | {"restart": True}
    for field, text in ("vendor", vendor), ("number", number):
        alike = [*(text + end for end in ENDS), text.lower(), f" {text}", "7", "07", ""]
        yield case(KEYS, *(note | {field: other} for other in alike))
    yield case(KEYS, note, note | {"vendor": number, "number": vendor})
    yield case(KEYS)  # `observe` searches for its notes
    for fault in PERMANENT:
        yield case(ENDINGS, note, accounts=fault)
        yield case(ENDINGS, note, accounts="silent silent slow", mail=fault)
    for fault in "down", "silent":
        yield case(KEYS, note, reread, accounts=f"well {fault} well", mail=f"well {fault} well")


def simpler(case: Case) -> Cases:
    """The case with a note fewer, or with one of the faults that come first left out."""
    yield from (case | {"notes": notes} for notes in shorter(case["notes"]) if notes)
    for name, moods in case["moods"].items():
        for script in ["well"], moods[1:]:
            if script and script != moods:
                yield case | {"moods": case["moods"] | {name: script}}


def _announced(handler: Callable[[Context], Any]) -> Callable[[Context], Any]:
    """The same handler, which lets the services see which step is calling."""

    async def call(context: Context) -> object:
        running_step.set(context.step)
        output = handler(context)
        return await output if isawaitable(output) else output

    return call


def _awkward_notes(answer: Any) -> list[Case]:
    """Two credit notes to which the answer gives one key, if any such are found."""
    services = Accounts("accounts", ["well"], []), Mail("mail", ["well"], [])
    workflow = answer(*services)

    def note(vendor: str, number: str) -> Case:
        return {"vendor": vendor, "number": number, "cents": 2500}

    def keys_of(vendor: str, number: str) -> list[str]:
        without_bugs(trial(workflow, note(vendor, number), watch=3600))
        return [service.last_key for service in services if service.last_key]

    return [note(*texts) for texts in collision_in_few_tries(keys_of)]


def observe(answer: Any, case: Case) -> dict[str, Any]:
    calls: list[list[str]] = []
    accounts = Accounts("accounts", case["moods"]["accounts"], calls, first_entry=case["entry"])
    mail = Mail("mail", case["moods"]["mail"], calls)
    workflow = answer(accounts, mail)
    seen: dict[str, Any] = {"definition": bound_definition_of(workflow), "states": []}
    if problems(workflow):
        return seen
    program, starts = Program(answer) if case.get("restart") else None, count()
    seen["found"] = [] if case["notes"] else _awkward_notes(answer)
    for number, note in enumerate(case["notes"] or seen["found"], 1):
        handlers = {}
        for name in workflow.handlers:  # with restarts, each step runs in a process of its own
            built = program.start(next(starts))(accounts, mail) if program else workflow
            handlers[name] = _announced(built.handlers[name])
        run = without_bugs(trial(workflow.bind(**handlers), note, instance=number, watch=3600))
        seen["states"].append(run.state)
    done = {"booked": list(accounts.done.values()), "sent": list(mail.done.values())}
    return seen | done | {"calls": calls[:100]}


def judge(case: Case, seen: Any) -> Faults:
    workflow = Workflow.from_data(expect(seen["definition"], dict))
    if flaws := problems(workflow):
        yield as_fault(workflow, flaws[0])
        return
    case = case | {"notes": case["notes"] or seen["found"]}
    require(len(seen["states"]) == len(case["notes"]) > 0, "an ending for each note")
    for step in dict.fromkeys(step for _, step, _ in seen["calls"]):
        services = sorted({service for service, caller, _ in seen["calls"] if caller == step})
        effect = getattr(workflow.by_name.get(step), "effect", None)
        detail = f"{show(step)} calls {show(services)}, and its effect is {show(effect)}."
        picture = partial(plot_workflow, workflow, marked=[step])
        if len(services) > 1:
            yield Fault("One step still has two effects.", detail, None, picture)
        elif [effect] != services:
            yield Fault("A step does not declare the system it changes.", detail, SPLIT, picture)
    booked, sent, states = seen["booked"], seen["sent"], seen["states"]
    require(len(seen["calls"]) >= min(100, len(booked) + len(sent)), "the calls")
    story = f"Booked: {show(booked)}. Letters: {show(sent)}. Endings: {show(states)}."
    story = f"The notes are {show(seen['found'])}.\n{story}" if seen["found"] else story
    if mistake := diagnose(_of_the_effects(case, seen) | _of_the_endings(case, seen)):
        yield Fault(mistake, story)


def _of_the_effects(case: Case, seen: Any) -> dict[str, object]:
    booked, sent, notes = seen["booked"], seen["sent"], case["notes"]
    due = len({(note["vendor"], note["number"]) for note in notes})
    confirmed = case["moods"]["accounts"][-1] in HEALTHY
    entries = [[row[0], f"E-{number}"] for number, row in enumerate(booked, case["entry"])]
    confused = len(booked) == due > len({(row[0], row[1]) for row in booked})
    strange = any(row not in [list(note.values()) for note in notes] for row in booked)
    misquoted = any(letter not in entries for letter in sent)
    unsent = len(sent) < len(booked) and set(seen["states"]) == {"completed"}
    return {
        "What is booked is not the credit note.": confused or strange,
        "A credit note is booked twice: a repeat needs the same key.": len(booked) > due,
        "A credit note is not booked.": confirmed and not booked,
        "Two credit notes get one key.": confirmed and len(booked) < due,
        "A letter goes out although no booking was confirmed.": sent and not confirmed,
        "A letter does not give the vendor the entry that the booking returned.": misquoted,
        "A letter is sent twice: a repeat needs the same key.": len(sent) > len(booked),
        "A letter is not sent, yet the instance ends as completed.": unsent,
    }


def _of_the_endings(case: Case, seen: Any) -> dict[str, object]:
    accounts, mail = case["moods"].values()
    met, states = [mood for _, _, mood in seen["calls"]], set(seen["states"])
    if {accounts[-1], mail[-1]} <= HEALTHY:
        due, wrong = {"completed"}, "A step gives up on a service that would have recovered."
    elif accounts == ["refuses"]:
        due, wrong = {"rejected"}, "A booking that is refused does not end as rejected."
    elif seen["booked"]:
        due, wrong = {"needs_human"}, "The ending hides that a note may be booked with no letter."
    else:
        due = states - {"completed"} - (set() if "refuses" in met else {"rejected"})
        wrong = "A booking that was neither made nor refused ends as if it had been."
    return {
        "The instance has not ended after an hour.": states & {"running", "waiting"},
        "A refusal is retried, though it is permanent.": met.count("refuses") > 1,
        "A call to a service that was slow, but healthy, is cut off.": "cut off" in met,
        wrong: states != due,
    }


def describe(case: Case) -> str:
    scripts = [
        f"{name} " + ", then ".join(WORDS.get(mood, mood) for mood in moods)
        for name, moods in case["moods"].items()
    ]
    notes = " and then ".join(map(show, case["notes"])) or "notes whose texts hold punctuation"
    restarts = "; the process restarts after each step" if case.get("restart") else ""
    return f"{notes}, while {'; '.join(scripts)}{restarts}"


exercise = observed_exercise(
    "credit_workflow",
    lesson="10_steps",
    criteria=[SPLIT, RETRY, KEYS, ENDINGS],
    cases=cases,
    inputs=["notes", "moods", "entry", "restart"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=shrinking(simpler),
    hints=[
        "Write the two handlers inside your function, so that they can use `accounts` and `mail`. "
        "The second finds the first one's output in `context.results`.",
        "The engine repeats an effect only if the step has a `key`, and the service recognises "
        "the repeat only if the handler sends it. What identifies a credit note?",
        "In each handler, turn `Refused` into a `StepError` whose code is in the step's `errors`. "
        "To choose the End for that code, ask whether the note is booked by then.",
    ],
)
