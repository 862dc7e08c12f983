"""Practice for lesson 15: read a file's jobs, follow a route, and judge some proposals."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, expect, quiz, show
from course_lib.checks.graphs import PORTFOLIO_TASKS, arrows, graph, random_graph
from course_lib.graph import Tasks, topo_sort
from course_lib.plots import plot_graph

LESSON = "15_your_own_workflow"

# tasks_from_jobs

LISTS = "reads a list of needs"
ONE_NAME = "reads a single name as a list of one"
NO_NEEDS = "keeps a job that needs nothing"


def tasks_from_jobs(jobs: dict[str, dict[str, "Any"]]) -> "Tasks":
    tasks = {}
    for key, job in jobs.items():
        needs = job.get("needs", [])
        tasks[key] = {"deps": [needs] if isinstance(needs, str) else list(needs)}
    return tasks


def _job_cases(seed: int) -> Iterator[Case]:
    yield {"jobs": {"lint": {"needs": []}, "unit": {"needs": ["lint"]}}, "criteria": [LISTS]}
    yield {"jobs": {"lint": {"needs": []}, "unit": {"needs": "lint"}}, "criteria": [ONE_NAME]}
    yield {"jobs": {"lint": {"runs-on": "ubuntu-latest"}}, "criteria": [NO_NEEDS]}
    yield {"jobs": {"unit": {"name": "Unit tests", "needs": "lint"}, "lint": {"name": "Style"}}}
    yield {"jobs": {"build-docs": {}, "deploy": {"needs": "build-docs"}}, "criteria": [ONE_NAME]}
    chance = Random(seed)
    for size in 4, 7, 10:
        jobs: dict[str, dict[str, object]] = {}
        for key, task in random_graph(chance, size, PORTFOLIO_TASKS).items():
            deps = task["deps"]
            jobs[key] = {"needs": deps[0] if len(deps) == 1 else deps} if deps else {}
        yield {"jobs": jobs}


def _judge_jobs(case: Case, observation: Any) -> Iterator[Fault]:
    jobs, tasks = case["jobs"], expect(observation, dict[str, dict[str, Any]])
    evidence = f"With the jobs {show(jobs)}, you returned {show(tasks)}."
    if tasks.keys() != jobs.keys():
        dropped = tasks.keys() < jobs.keys()
        yield Fault(
            "A job is left out." if dropped else "The tasks are not named by the jobs' keys.",
            f"{evidence}\nEvery job is a task, and `needs` refers to it by its key.",
        )
        return
    for key, job in jobs.items():
        deps, needs = tasks[key].get("deps"), job.get("needs", [])
        wanted = [needs] if isinstance(needs, str) else needs
        if isinstance(deps, str):
            problem, why = "A single name is left as a string.", "`deps` is always a list."
        elif not isinstance(deps, list | tuple):
            problem, why = "A task has no list under `deps`.", f"Look at {show(key)}."
        elif isinstance(needs, str) and list(deps) == list(needs):
            problem = "A single name is taken apart into its letters."
            why = "Looping over a string, as `list` does, gives its characters."
        elif sorted(map(show, deps)) != sorted(map(show, wanted)):
            problem = "A task's `deps` are not the jobs that it needs."
            why = f"{show(key)} needs {show(needs)}."
        else:
            continue
        form = NO_NEEDS if "needs" not in job else ONE_NAME if isinstance(needs, str) else LISTS
        yield Fault(problem, f"{evidence}\n{why}", form)


# route

BRANCH = "leaves out the branch that is not taken, to its end"
MEETING = "goes on where the branches meet"


def route(tasks: "Tasks", closed: list[tuple[str, str]]) -> set[str]:
    running: set[str] = set()
    for name in topo_sort(tasks):
        deps = tasks[name]["deps"]
        if not deps or any(dep in running and (dep, name) not in closed for dep in deps):
            running.add(name)
    return running


def _route_cases(seed: int) -> Iterator[Case]:
    def case(criterion: str, closed: str, *chains: str) -> Case:
        pairs = [tuple(closed.split(" -> "))]
        return {"tasks": graph(*chains), "closed": pairs, "criteria": [criterion]}

    yield case(BRANCH, "check -> refuse", "check -> ship", "check -> refuse")
    yield case(BRANCH, "check -> refuse", "check -> ship", "check -> refuse -> refund -> log")
    yield case(MEETING, "check -> refuse", "check -> ship -> log", "check -> refuse -> log")
    yield case(MEETING, "check -> ship", "check -> review -> ship", "check -> ship")
    yield case(MEETING, "check -> refuse", "ship -> log", "check -> ship", "check -> refuse")
    chance = Random(seed)
    for size in range(5, 12):
        tasks = random_graph(chance, size, PORTFOLIO_TASKS, most_deps=2)
        edges = [(dep, name) for name in tasks for dep in tasks[name]["deps"]]
        yield {"tasks": tasks, "closed": chance.sample(edges, len(edges) // 3)}


def _describe_route(case: Case) -> str:
    return f"{arrows(case['tasks'])} and closed={show(case['closed'])}"


def _judge_route(case: Case, observation: Any) -> Iterator[Fault]:
    tasks, closed, given = case["tasks"], case["closed"], expect(observation, set[str])
    setting = f"With {_describe_route(case)}, you returned {show(given)}.\n"
    if strangers := sorted(given - tasks.keys()):
        yield Fault("The result holds a name that is no task.", f"{setting}See {show(strangers)}.")
    for name in topo_sort(tasks):
        deps = tasks[name]["deps"]
        open_ways = [dep for dep in deps if (dep, name) not in closed]
        live = [dep for dep in open_ways if dep in given]
        if name in given and deps and not open_ways:
            problem = "A task runs although every arrow into it is closed."
            why = f"Nothing can reach {show(name)}."
        elif name in given and deps and not live:
            problem = "The branch that is not taken is left out only at its start."
            why = f"{show(name)} comes after {show(open_ways)}, which did not run."
        elif name not in given and not deps:
            problem, why = "A root is missing.", f"{show(name)} needs nothing, so it runs."
        elif name not in given and live:
            meeting = "Where branches meet, one way in is enough."
            problem = meeting if len(live) < len(deps) else "A task on the route is missing."
            why = f"{show(live[0])} runs, and its arrow to {show(name)} is open."
        else:
            continue
        notes = {task: "in your set" for task in tasks if task in given}
        picture = partial(plot_graph, tasks, missing_edges=closed, notes=notes, legend="closed")
        criterion = BRANCH if name in given else MEETING if len(live) < len(deps) else None
        yield Fault(problem, setting + why, criterion, picture)
        return


SAVINGS = [0, 20, 90, 220, 330, 420, 440]

check = Checks(
    Exercise(
        name="tasks_from_jobs",
        lesson=LESSON,
        criteria=[LISTS, ONE_NAME, NO_NEEDS],
        cases=_job_cases,
        observe=lambda answer, case: answer(case["jobs"]),
        judge=_judge_jobs,
        hints=[
            "`needs` comes in three forms: absent, one name, or a list. Make each into a list.",
            '`job.get("needs", [])` deals with the first, and `isinstance` tells the others apart.',
        ],
        worked=tasks_from_jobs,
        lesson_learnt="Bring a file's variety into one form as you read it, and nowhere else.",
    ),
    Exercise(
        name="route",
        lesson=LESSON,
        criteria=[BRANCH, MEETING],
        cases=_route_cases,
        observe=lambda answer, case: answer(case["tasks"], case["closed"]),
        judge=_judge_route,
        describe=_describe_route,
        hints=[
            "Whether a task runs depends on its dependencies, so decide those first.",
            "Go through `topo_sort(tasks)` with a set of the tasks that run. A task joins it if it "
            "is a root, or if any one arrow into it is open and comes from that set.",
        ],
        worked=route,
        lesson_learnt="A fan-in waits for all of its inputs. Where alternatives meet, one will do.",
    ),
    quiz(
        "savings",
        lesson=LESSON,
        choices=dict.fromkeys(
            ["quick oceania", "quick americas", "no barrier", "no report"], SAVINGS
        ),
        key={"quick oceania": 0, "quick americas": 330, "no barrier": 20, "no report": 90},
        nudges={
            "quick oceania": "It is the slowest task of its level. Is it on the critical path?",
            "quick americas": "Once the Americas are quick, which region is the slowest?",
            "no barrier": "Compare the time by level with the time by dependency.",
            "no report": "Every chain ends with `report`.",
        },
        hints=[
            "By dependency, only the slowest chain counts. Add up the two tasks of each region.",
            '`analyze(NIGHTLY_VALUATION, {"report": 0}).times` tries a change.',
        ],
        lesson_learnt="Speeding up the critical path pays only until another chain takes over.",
    ),
)
