"""tasks_from_jobs: from the jobs of a workflow file to a tasks dict."""

from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, practice_exercise, show

LISTS = "reads a list of needs"
ONE_NAME = "reads a single name as a list of one"
NO_NEEDS = "keeps a job that needs nothing"


def tasks_from_jobs(jobs: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    tasks = {}
    for key, job in jobs.items():
        needs = job.get("needs", [])
        tasks[key] = {"deps": [needs] if isinstance(needs, str) else list(needs)}
    return tasks


def cases(seed: int) -> Cases:
    yield example(LISTS, jobs={"lint": {"needs": []}, "unit": {"needs": ["lint"]}})
    yield example(ONE_NAME, jobs={"lint": {"needs": []}, "unit": {"needs": "lint"}})
    yield example(NO_NEEDS, jobs={"lint": {"runs-on": "ubuntu-latest"}})
    yield {"jobs": {"unit": {"name": "Unit tests", "needs": "lint"}, "lint": {"name": "Style"}}}
    yield example(ONE_NAME, jobs={"build-docs": {}, "deploy": {"needs": "build-docs"}})
    yield {"jobs": {"ship": {"needs": ["unit", "lint"]}, "unit": {"needs": "lint"}, "lint": {}}}


def judge(case: Case, tasks: dict[str, dict[str, Any]]) -> Faults:
    jobs, right = case["jobs"], tasks_from_jobs(case["jobs"])
    if tasks.keys() != jobs.keys():
        dropped = tasks.keys() < jobs.keys()
        problem = "A job is left out." if dropped else "The tasks are not named by the jobs' keys."
        yield Fault(problem, "Every job is a task, and `needs` refers to it by its key.")
        return
    for key, job in jobs.items():
        deps, needs = tasks[key].get("deps"), job.get("needs", [])
        form = NO_NEEDS if "needs" not in job else ONE_NAME if isinstance(needs, str) else LISTS
        if isinstance(deps, str):
            yield Fault("A single name is left as a string.", "`deps` is always a list.", form)
        elif not isinstance(deps, list | tuple):
            yield Fault("A task has no list under `deps`.", f"Look at {show(key)}.", form)
        elif form == ONE_NAME and list(deps) == list(needs):
            why = "Looping over a string, as `list` does, gives its characters."
            yield Fault("A single name is taken apart into its letters.", why, form)
        elif sorted(deps, key=show) != sorted(right[key]["deps"]):
            why = f"{show(key)} needs {show(needs)}."
            yield Fault("A task's `deps` are not the jobs that it needs.", why, form)


exercise = practice_exercise(
    tasks_from_jobs,
    cases,
    judge,
    hints=[
        "`needs` comes in three forms: absent, one name, or a list. Make each into a list.",
        '`job.get("needs", [])` deals with the first, and `isinstance` tells the others apart.',
    ],
    lesson_learnt="Convert to one form as you read a file, so later code has only one to handle.",
)
