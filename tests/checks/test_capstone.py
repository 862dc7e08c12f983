"""The capstone's checks on wrong workflows, and its solution on real and broken uploads."""

import io
import json
from contextlib import suppress
from decimal import Decimal
from functools import partial
from random import Random

import pytest
from pypdf import PdfWriter

from course_lib.cases import invoices
from course_lib.checks import assess
from course_lib.checks.a9_invoice_posting import check, mishaps, records, worlds
from course_lib.checks.a9_invoice_posting.crash_testing import UNWRITTEN
from course_lib.checks.a9_invoice_posting.diagnoses import LOST_VARIABLES
from course_lib.checks.a9_invoice_posting.mishaps import Mishap
from course_lib.checks.a9_invoice_posting.scenarios import POST, ROUTE, SEARCH, scenario, shrink
from course_lib.checks.engine import report
from course_lib.checks.engine.judging import assess_until_fault, judge_all
from course_lib.checks.engine.observing import observe_all
from course_lib.checks.engine.plain import from_json
from course_lib.workflow import Step, StepError
from tests.checks.answers import a9_edits
from tests.checks.answers import a9_invoice_posting as others
from tests.checks.test_exercises import answers_in

WHOLE = check.exercises["invoice_workflow"]
QUICK = ["workflow id", "one step", "model's total", "late"]


def solution(stage="invoice_workflow"):
    return answers_in("solutions", "a9_invoice_posting")[stage][0]


def slipping(slip):
    return partial(others.invoice_workflow, slip=slip)


@pytest.fixture
def edited(tmp_path):
    """The solution's answers after some edits, in a file where a restart finds them."""

    def load(edits):
        (path := tmp_path / "edited.py").write_text(a9_edits.solution_with(edits), "utf-8")
        exec(compile(path.read_bytes(), path, "exec"), namespace := {"__file__": str(path)})
        return namespace

    return load


def story(*mishaps, **rest):
    return scenario(WHOLE.criteria[0], Random(0), *mishaps, **rest)


def fault_in(case, answer):
    return next(
        iter(judge_all(WHOLE, [case], observe_all(WHOLE, answer, [case])).faults.values()), None
    )


@pytest.mark.parametrize(
    "slip",
    [pytest.param(s, marks=() if s in QUICK else pytest.mark.slow) for s in others.WRONG_WORKFLOWS],
)
def test_a_wrong_workflow_gets_its_diagnosis(slip):
    verdict = assess_until_fault(WHOLE, slipping(slip), seed=len(slip))
    assert others.WRONG_WORKFLOWS[slip] in report.as_text(verdict)


def each_of(edits):
    return [
        pytest.param(stage, edit, id=f"{stage}-{name}", marks=[pytest.mark.slow])
        for stage in edits
        for name, edit in edits[stage].items()
    ]


@pytest.mark.parametrize(("stage", "edits"), each_of(a9_edits.WRONG))
def test_a_subtle_mistake_is_caught(edited, stage, edits):
    verdict = assess_until_fault(check.exercises[stage], edited(edits)[stage], seed=len(str(edits)))
    assert verdict.state == "not yet"
    assert not verdict.review


@pytest.mark.parametrize(("stage", "edits"), each_of(a9_edits.RIGHT))
def test_another_design_passes(edited, stage, edits):
    verdict = assess(check.exercises[stage], edited(edits)[stage], seed=len(str(edits)))
    assert verdict.state == "passed", report.as_text(verdict)


@pytest.mark.parametrize("seed", range(3))
def test_every_fault_of_a_call_is_planned_in_each_kind_of_world_that_reaches_it(seed):
    planned = {
        (where, what, name, value)
        for case in WHOLE.cases(seed)
        for where, what, *_ in case["mishaps"]
        for name, value in case["world"].items()
    }
    anywhere = [("second", worlds.REPRICED), ("second", worlds.SIBLING), ("when", worlds.AT_ONCE)]
    anywhere += [("others", worlds.SOME_OTHERS), ("events", worlds.SAME_ID), ("uploader", "Ada")]
    for call in ROUTE[2:]:
        features = anywhere + ([("clerk", worlds.CLERK_OTHER_TOTAL)] if call == SEARCH else [])
        for fault in mishaps.faults_of(call):
            assert {(call, fault, *feature) for feature in features} <= planned


def test_the_kernel_is_not_told_what_an_upload_holds():
    case = story(document=worlds.CREDIT)
    assert set(WHOLE.inputs_of(case)) == {
        "uploads",
        "books",
        "booked",
        "managers",
        "collide",
        "mishaps",
        "sweeps",
        "service",
    }


def test_every_swept_mishap_strikes():
    case = story(sweeps=["setbacks", "in_recovery"], service="accounts")
    [observation] = observe_all(WHOLE, solution(), [case])
    texts = iter(from_json(observation["value"]))
    runs = mishaps.explore(case, lambda plan: records.from_text(next(texts)))
    assert len(runs) == len(dict(runs)) > 30
    for plan, run in runs:
        faults = [(m.where, m.what.removesuffix("_all")) for m in plan if m.what != mishaps.CRASH]
        assert [(c.name, c.fault) for c in run.calls if c.fault][: len(faults)] == faults
        assert len(run.crashes) == len(plan) - len(faults)


def test_a_failure_shrinks_to_what_it_needs(edited):
    answer = edited(a9_edits.WRONG["invoice_workflow"]["error is no postings"])["invoice_workflow"]
    faults = Mishap("files.read", "time_out"), Mishap(SEARCH, "throttle")
    needless = {"others": worlds.SOME_OTHERS, "second": worlds.SIBLING, "when": worlds.AT_ONCE}
    case = story(*faults, clerk=worlds.CLERK, amount=worlds.AT, **needless)
    simplest = shrink(case, lambda each: fault_in(each, answer))
    assert (simplest["world"], simplest["mishaps"]) == (
        worlds.PLAIN | {"clerk": worlds.CLERK},
        [faults[1]],
    )
    assert "No search of the books succeeds" in fault_in(simplest, answer).misconception


@pytest.mark.parametrize(
    ("stage", "name", "case", "said", "unsaid"),
    [
        (
            "invoice_workflow",
            "returns its verdict",
            story(clerk=worlds.CLERK),
            "are searched",
            "not searched",
        ),
        (
            "posting_part",
            "reconcile says True",
            story(sweeps=["late_crashes"]),
            "here True",
            "variable",
        ),
        (
            "posting_part",
            "reconcile takes the last",
            story(sweeps=["every_crash"], others=worlds.SOME_OTHERS),
            "posting of another invoice",
            "A valid invoice is not posted",
        ),
        (
            "posting_part",
            "key from a global uuid",
            story(sweeps=["late_crashes"]),
            "after a restart",
            "attempts.",
        ),
        (
            "notice_part",
            "key on the id",
            story(second=worlds.SIBLING, events=worlds.SAME_ID),
            "have the same id",
            "await",
        ),
    ],
)
def test_a_diagnosis_names_only_what_the_story_shows(edited, stage, name, case, said, unsaid):
    fault = fault_in(case, edited(a9_edits.WRONG[stage][name])["invoice_workflow"])
    assert said in fault.misconception + fault.evidence
    assert unsaid not in fault.misconception + fault.evidence


def test_lost_variables_are_blamed_only_if_keeping_them_would_help():
    fault = fault_in(story(sweeps=["every_crash"]), slipping("memory"))
    assert (fault.misconception, LOST_VARIABLES in fault.evidence) == (
        "A handler raises KeyError.",
        True,
    )


def test_a_random_key_is_shown_on_the_arrows_of_one_upload():
    fault = fault_in(story(Mishap(POST, "lose_reply")), slipping("random key"))
    assert "key changes between attempts" in fault.misconception
    keys = [line.strip(" `") for line in fault.evidence.splitlines()[-2:]]
    assert keys[0] != keys[1]
    assert all(key[:6] in fault.picture().alt for key in keys)


def test_a_repeat_is_drawn_in_the_grid_above_its_story():
    picture = fault_in(story(sweeps=["every_crash"]), slipping("unkeyed notice")).picture()
    assert "Wrong: notices twice in 2 runs" in picture.alt
    assert picture.png().startswith(b"\x89PNG")


def test_a_story_of_two_uploads_says_which_instance_made_each_call():
    alt = fault_in(story(when=worlds.AT_ONCE), slipping("workflow id")).picture().alt
    assert all(f"engine to accounts: wf-{n}: post" in alt for n in (1, 2))


@pytest.mark.slow
def test_one_weakness_costs_only_its_criterion():
    assert list(assess(WHOLE, slipping("two attempts")).faults) == ["pairs of crashes and faults"]


@pytest.mark.slow
def test_leaving_everything_to_a_human_earns_nothing():
    assert assess(WHOLE, slipping("all to a human")).score == 0


def test_an_unwritten_stage_is_named_as_the_cause():
    def unwritten(*arguments):
        raise NotImplementedError

    for answer in [
        lambda services: unwritten(services),
        lambda services: others.invoice_workflow(services).bind(validate=unwritten),
    ]:
        assert fault_in(story(), answer).misconception == UNWRITTEN


@pytest.mark.slow
def test_a_handler_that_retries_for_ever_is_stopped():
    def stubborn(services):
        async def opinion(context):
            while True:
                with suppress(StepError):
                    return await services.extraction.extract(context.input["file"])

        workflow = others.invoice_workflow(services)
        return workflow.replacing(Step("opinion")).bind(opinion)

    case = story(Mishap("extraction.extract", "refuse"))
    assert fault_in(case, stubborn).misconception == "The answer does not finish."


def outcome(upload):
    story = invoices.process(solution(), upload)
    [ending] = story.endings
    return ending, story.services.accounts.postings


def test_each_document_is_posted_as_printed_or_left_to_a_person():
    posted = []
    for name, entry in invoices.catalogue().items():
        ending, postings = outcome(invoices.document(name))
        if not postings:
            assert ending.state == "needs_human", name
            assert ending.reason.startswith(("read.", "validate.")), name
            continue
        [posting], truth = postings, entry["fields"]
        assert ending.state == "completed"
        assert posting[2:7] == tuple(str(truth[field]) for field in others.POSTED), name
        posted.append(name)
    assert {"us_plain", "uk_large", "two_pages"} <= set(posted)
    assert not {"wrong_total", "wrong_net", "ambiguous_date", "uk_credit_note"} & set(posted)


def blank_pdf():
    writer, file = PdfWriter(), io.BytesIO()
    writer.add_blank_page(200, 200)
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: invoices.document("encrypted"), "encrypted"),
        (lambda: b"", "empty"),
        (blank_pdf, "empty"),
        (lambda: invoices.document("us_scan"), "image_only"),
        (lambda: invoices.document("us_plain") + bytes(20_000_000), "oversized"),
        (lambda: b"vendor,total\nElm Print,120.00\n", "not_pdf"),
        (lambda: invoices.document("cut_short"), "corrupt"),
    ],
)
def test_an_unreadable_upload_goes_to_a_person_with_its_reason(make, reason):
    ending, postings = outcome(make())
    assert (ending.state, ending.reason, postings) == ("needs_human", f"read.{reason}", [])


def test_a_public_invoice_is_never_posted_wrongly(samples):
    paths = sorted(samples.glob("invoices/*.pdf"))
    assert paths
    for path in paths:
        ending, postings = outcome(path.read_bytes())
        if postings:
            [truth] = json.loads(path.with_suffix(".json").read_text("utf-8"))
            assert [Decimal(each.total) for each in postings] == [Decimal(str(truth["amount"]))]
        else:
            assert (ending.state, ending.reason) == ("needs_human", "read.unknown_layout")


def test_the_parser_survives_what_tesseract_really_read():
    catalogue = invoices.catalogue()
    for name, text in invoices.recorded_ocr().items():
        fields = solution("parse")(text)
        if fields and not solution("objections")(fields, invoices.recorded_extractions()[name]):
            assert fields == catalogue[name]["fields"]
