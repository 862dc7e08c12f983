"""Start an answer again: run the source that it needs in a new namespace."""

import builtins
import operator
import sys
from collections import deque
from contextvars import ContextVar
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from course_lib.sim.restart import environment
from course_lib.sim.restart.copying import Copier
from course_lib.sim.restart.files import next_process, separate_files
from course_lib.sim.restart.library_state import LibraryState
from course_lib.sim.restart.objects import (
    Namespace,
    globals_used,
    is_own,
    leads_to,
    names_in,
    reached_from,
)
from course_lib.sim.restart.recipe import Recipe
from course_lib.sim.restart.source import Source

restarts: ContextVar[int] = ContextVar("restarts", default=0)  # so far, in this story
_starting: ContextVar[bool] = ContextVar("starting", default=False)
_recent: deque["Program"] = deque(maxlen=4)


class Process(NamedTuple):
    """One start of a program."""

    answer: Any
    namespaces: list[Namespace]
    variables: list[tuple[Namespace, str]]  # the globals that it uses, the same in each process


class Program:
    """An answer, with all that it needs of the student's notebook and modules.

    The live answer is never run, and nothing that it holds is changed.
    """

    def __init__(self, answer: Any) -> None:
        if _starting.get():
            raise RuntimeError("A restart does not repeat an experiment.")
        self._answer: Any = answer._answer if isinstance(answer, Program) else answer
        reached = list(reached_from(self._answer))
        self._contents: list[object] = [part for each in reached for part in leads_to(each)]
        if known := next(filter(self._is_same, list(_recent)), None):
            self._recipes: list[Recipe] = known._recipes
            self._clock: bool = known._clock
            self._library_state: LibraryState = known._library_state
            return
        self._recipes = _recipes(self._answer, reached)
        code = [each.__code__ for each in reached if type(each) is FunctionType and is_own(each)]
        code += [each.code for recipe in self._recipes for each in recipe.statements]
        self._clock = any(names_in(each) & environment.CLOCK_AND_PID for each in code)
        self._library_state = LibraryState(code, reached)
        if self._recipes:
            self._try_recipes()
            _recent.append(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the answer in a new process, numbered by the restarts so far in this story."""
        return self.start(restarts.get())(*args, **kwargs)

    def start(self, number: int) -> Any:
        """The answer as process `number` sees it. All that can differ does so in the next one."""
        return self.launch(number).answer

    def launch(self, number: int) -> Process:
        """As `start`, with the process's globals too."""
        if not self._recipes:
            return Process(self._answer, [], [])
        self._library_state.put_back_with(next_process())
        clock = self._clock and number > 0
        modules = {id(each.live): _module(each.snapshot, number, clock) for each in self._recipes}
        copy = Copier(modules, dict(environment.stand_ins(number)) if clock else {})
        namespaces = [vars(module) for module in modules.values()]
        variables = []
        token = _starting.set(True)
        try:
            for recipe, namespace in zip(self._recipes, namespaces, strict=True):
                recipe.follow(namespace, copy)
                variables += [(namespace, name) for name in recipe.used]
        finally:
            _starting.reset(token)
        return Process(copy(self._answer), namespaces, variables)

    def _is_same(self, other: "Program") -> bool:
        """Whether that one was made of the very same objects, so that its recipes will do."""
        ours, theirs = self._contents, other._contents
        same_root = self._answer is other._answer or type(self._answer) is tuple
        return same_root and len(ours) == len(theirs) and all(map(operator.is_, ours, theirs))

    def _try_recipes(self) -> None:
        trials = []
        for number in 0, 1:
            with separate_files():
                trials.append(self.launch(number).namespaces)
        for recipe, one, other in zip(self._recipes, *trials, strict=True):
            recipe.revise(one, other)


def _recipes(answer: object, reached: list[Any]) -> list[Recipe]:
    """One for each notebook or module that the answer leads to. What is imported comes first."""
    uses: dict[int, tuple[Namespace, set[str]]] = {}
    for namespace, names in map(globals_used, reached):
        if namespace:
            uses.setdefault(id(namespace), (namespace, set()))[1].update(names)
    roots = {
        id(each) for each in (answer if type(answer) is tuple else [answer]) if each is not None
    }
    code = {id(each) for each in reached if callable(each) and is_own(each)}
    recipes = []
    for namespace, needed in reversed(uses.values()):
        named = {name: id(value) for name, value in namespace.items() if name.strip("_0123456789")}
        answers = {name for name, value in named.items() if value in roots}
        held = {name for name, value in named.items() if value in code}  # as in a table of handlers
        recipes.append(Recipe(namespace, needed | answers | held, Source(namespace, answers)))
    return recipes


def _module(snapshot: Namespace, number: int, clock: bool) -> ModuleType:
    """A twin of the live module, with a name under which pickle and pydantic find its classes."""
    name = f"{snapshot.get('__name__', '__main__')} restarted"
    module = sys.modules[name] = ModuleType(name)
    own_builtins = vars(builtins) | environment.builtins_of(number, clock)
    vars(module).update(snapshot, __name__=name, __builtins__=own_builtins, __annotations__={})
    return module
