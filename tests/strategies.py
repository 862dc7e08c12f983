from hypothesis import strategies as st


@st.composite
def graphs(draw, acyclic=True):
    """Tasks dicts declared in any order, with repeated dependencies and isolated tasks."""
    names = [f"t{n}" for n in range(draw(st.integers(0, 14)))]
    tasks = {}
    for place, name in enumerate(names):
        allowed = names[:place] if acyclic else names
        deps = draw(st.lists(st.sampled_from(allowed), max_size=4)) if allowed else []
        tasks[name] = {"deps": deps}
    return {name: tasks[name] for name in draw(st.permutations(names))}


@st.composite
def timed_graphs(draw):
    tasks = draw(graphs())
    return tasks, {name: draw(st.floats(0, 1e8)) for name in tasks}
