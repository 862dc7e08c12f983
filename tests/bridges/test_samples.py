"""The public samples, against expectations that share no code with the readers."""

import json

import networkx as nx
import pytest
import yaml

from course_lib.bridges.analysis import analyze
from course_lib.plots import plot_analysis

N8N = {  # tasks, levels, the width in one run, and the size of each loop
    "01_minimal_ai": (2, 2, 1, []),
    "02_linear": (4, 4, 1, []),
    "03_invoice_agent": (10, 5, 1, []),
    "04_if_branch": (9, 5, 1, []),
    "05_switch": (13, 6, 1, []),
    "06_fanout_merge": (15, 14, 2, []),
    "07_loop_over_items": (13, 5, 1, [7]),
}


def files(samples, pattern):
    found = sorted(samples.glob(pattern))
    assert found
    return found


def edges(analysis):
    return {(dep, name) for name, task in analysis.workflow.tasks.items() for dep in task["deps"]}


def agrees(analysis, graph):
    assert set(analysis.workflow.tasks) == set(graph)
    assert edges(analysis) == set(graph.edges)
    assert [*map(set, analysis.levels)] == [*map(set, nx.topological_generations(graph))]
    assert nx.is_path(graph, analysis.longest_chain)
    assert len(analysis.longest_chain) == nx.dag_longest_path_length(graph) + 1


@pytest.mark.parametrize("name", N8N)
def test_n8n(samples, name):
    path = samples / "n8n" / f"{name}.json"
    analysis = analyze(path)
    assert edges(analysis) == {
        (source, end["node"])
        for source, kinds in json.loads(path.read_bytes())["connections"].items()
        for output in kinds.get("main", [])
        for end in output
    }
    loops = [len(members) for members in analysis.folded.loops.values()]
    shape = len(analysis.workflow.tasks), len(analysis.levels), analysis.width_in_one_run, loops
    assert shape == N8N[name]
    assert plot_analysis(analysis).width < 1000


def test_github_actions(samples):
    for path in files(samples, "github-actions/*.yml"):
        needs = {
            k: job.get("needs", []) for k, job in yaml.safe_load(path.read_bytes())["jobs"].items()
        }
        lists = {key: [names] if isinstance(names, str) else names for key, names in needs.items()}
        agrees(analyze(path), nx.DiGraph(lists).reverse())


def test_wfformat(samples):
    for path in files(samples, "wfformat/*.json"):
        workflow, analysis = json.loads(path.read_bytes())["workflow"], analyze(path)
        graph = nx.DiGraph({t["id"]: t["children"] for t in workflow["specification"]["tasks"]})
        agrees(analysis, graph)
        seconds = {t["id"]: t["runtimeInSeconds"] for t in workflow["execution"]["tasks"]}
        slowest = [max(map(seconds.get, level)) for level in nx.topological_generations(graph)]
        graph.add_edges_from([(name, "end") for name in seconds])
        nx.set_edge_attributes(graph, {edge: seconds[edge[0]] for edge in graph.edges}, "weight")
        assert analysis.times.in_sequence == pytest.approx(sum(seconds.values()))
        assert analysis.times.by_level == pytest.approx(sum(slowest))
        assert analysis.times.by_dependency == pytest.approx(nx.dag_longest_path_length(graph))
