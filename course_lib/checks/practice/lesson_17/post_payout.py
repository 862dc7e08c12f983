"""post_payout: turn an HTTP reply into a result, a refusal or an unknown outcome."""

import json
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, example, show
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.workflow import StepError

SENDS = "sends the payout once, with its key, and returns the receipt"
REFUSALS = "raises StepError for a definite no"
SILENCES = "claims nothing when the outcome is unknown"
PAYOUT, KEY = {"id": "P-07", "cents": 2750}, "payout-P-07"


async def post_payout(client: Any, payout: dict[str, object], key: str) -> object:
    reply = await client.post("/payouts", json=payout, headers={"Idempotency-Key": key})
    if reply.status_code == 429:
        raise StepError("busy", retry_after=reply.headers.get("Retry-After"))
    if reply.status_code == 402:
        raise StepError("declined")
    return reply.raise_for_status().json()["receipt"]


def cases(seed: int) -> Cases:
    """A status of 0 is a dropped connection."""
    refusal = 'raise StepError("{}", retry_after={})'.format
    yield example(SENDS, status=201, headers={}, due='return "R-1"')
    yield example(REFUSALS, status=402, headers={}, due=refusal("declined", 0))
    yield example(REFUSALS, status=429, headers={"Retry-After": "7"}, due=refusal("busy", 7))
    yield example(REFUSALS, status=429, headers={}, due=refusal("busy", 0))
    for status in 500, 504, 0:
        yield example(SILENCES, status=status, headers={}, due="let an exception out")


async def observe(answer: Any, case: Case) -> object:
    import httpx2

    requests: list[object] = []

    def bank(request: httpx2.Request) -> httpx2.Response:
        key, body = request.headers.get("Idempotency-Key"), request.content or b"null"
        as_json = request.headers.get("Content-Type", "").startswith("application/json")
        requests.append([request.method, request.url.path, as_json and json.loads(body), key])
        if not case["status"]:
            raise httpx2.ReadError("the connection was dropped")
        reply = {"receipt": "R-1"} if case["status"] == 201 else {"error": "no"}
        return httpx2.Response(case["status"], json=reply, headers=case["headers"])

    client = httpx2.AsyncClient(base_url="http://bank", transport=httpx2.MockTransport(bank))
    try:
        did = f"return {show(await awaitable(answer(client, dict(PAYOUT), KEY), '`post_payout`'))}"
    except StepError as refusal:
        pause = float(refusal.retry_after or 0)
        did = f"raise StepError({show(refusal.code)}, retry_after={pause:g})"
    except Exception as error:
        if SILENCES not in case["criteria"] or isinstance(error, Mistake) or not requests:
            raise
        did = "let an exception out"
    return did, requests


def describe(case: Case) -> str:
    headers = f" and the headers {show(case['headers'])}" if case["headers"] else ""
    return f"the status {case['status']}{headers}" if case["status"] else "a dropped connection"


def judge(case: Case, seen: Any) -> Faults:
    did, requests = seen
    if requests != [right := ["POST", "/payouts", PAYOUT, KEY]]:
        why = f"As method, path, JSON and key, it got {show(requests)}, not {show(right)}."
        yield Fault("The bank does not get one request with the payout and its key.", why)
    elif did != case["due"] and SILENCES in case["criteria"]:
        why = f"You {did}. The bank may have paid."
        yield Fault("An unknown outcome is reported as a success or a refusal.", why)
    elif did != case["due"]:
        yield Fault("A reply is misread.", f"You {did}. You should {case['due']}.")


exercise = practice_exercise(
    post_payout,
    cases,
    judge,
    observe=observe,
    describe=describe,
    hints=[
        "Test `reply.status_code` for the two refusals first. A missing header is `None` from "
        "`reply.headers.get`, which `StepError` accepts.",
        "`reply.raise_for_status()` raises for every other failure. Catch nothing.",
    ],
    lesson_learnt="Only a refusal that the service documents means that nothing happened.",
)
