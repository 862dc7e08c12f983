import pytest

from course_lib.bridges.analysis import analyze
from tests.bridges.files import deps, read, refusal, trace


@pytest.mark.parametrize(
    ("version", "key", "runtime", "ids", "names"),
    [
        ("1.0", "jobs", "runtime", [None, None], ["a", "b"]),
        ("1.2", "jobs", "runtime", ["ID1", "ID2"], ["ID1", "ID2"]),
        ("1.3", "tasks", "runtime", ["ID1", "ID1"], ["a", "b"]),
        ("1.4", "tasks", "runtimeInSeconds", [1, 2], ["1", "2"]),
    ],
)
def test_before_1_5_tasks_refer_to_each_other_by_name(version, key, runtime, ids, names):
    tasks = [
        {"name": "a", "id": ids[0], runtime: 3, "parents": []},
        {"name": "b", "id": ids[1], runtime: "4.5", "parents": ["a"]},
    ]
    found = read({"schemaVersion": version, "workflow": {key: tasks, "makespan": 9}})
    assert found.tasks == {names[0]: {"deps": []}, names[1]: {"deps": names[:1]}}
    assert (found.durations, found.recorded) == ({names[0]: 3, names[1]: 4.5}, 9)


def test_an_edge_counts_whichever_end_declares_it():
    data = trace({"a": "", "b": "a", "c": ""})
    data["workflow"]["specification"]["tasks"][0]["children"] = ["b", "c"]
    assert deps(data) == {"a": [], "b": ["a"], "c": ["a"]}
    assert read(data).notes[0].endswith("lists them: a -> c.")


def test_missing_runtimes_are_named_and_can_be_typed_in():
    found = read(trace({"a": "", "b": "a", "c": "b"}, {"a": 0, "b": None, "gone": 5}))
    assert analyze(found).untimed == ["b", "c"]
    assert "gone" in found.notes[0]
    assert analyze(found, {"*": 7, "c": 1}).times.by_dependency == 8


def test_a_specification_alone_has_no_times():
    data = trace({"a": ""})
    del data["workflow"]["execution"]
    assert analyze(read(data)).times is None


@pytest.mark.parametrize("runtime", [-1, "soon", float("nan"), 1e999, [1], True])
def test_a_runtime_that_is_no_time(runtime):
    assert 'runtime of "a"' in refusal(trace({"a": ""}, {"a": runtime}))


def test_edges_to_nowhere_and_repeated_ids():
    assert '"b" lists "x", which is not a task' in refusal(trace({"a": "", "b": "x"}))
    assert "several tasks share" in refusal(trace({"a": "", "b": ["step"]}))
    data = trace({"a": ""})
    data["workflow"]["specification"]["tasks"] *= 2
    assert 'Two tasks are called "a"' in refusal(data)
