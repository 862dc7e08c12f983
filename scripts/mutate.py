"""Mutation testing of the checks: does each small fault in a solution lose points?

    python scripts/mutate.py [ASSIGNMENT ...]

A mutant is a solution with one operator, constant, condition or statement changed. It is judged
on one seed, as at grading. A mutant that keeps full marks is printed, unless the assignment's
module in tests/checks/answers lists it in STILL_RIGHT as meeting the brief all the same.
"""

import ast
import copy
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat

from course_lib.checks import Exercise
from course_lib.checks.engine.judging import assess_until_fault

ROOT = Path(__file__).parents[1]
SEED = 20270102
PAIRS = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.BitAnd, ast.BitOr),
    (ast.Break, ast.Continue),
]
OPPOSITE: dict[type, type] = dict(PAIRS) | {second: first for first, second in PAIRS}
NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}


def changes(node: Any) -> Iterator[ast.AST]:
    """What may stand in the place of this node."""

    def but(**fields: object) -> ast.AST:
        return type(node)(**(dict(ast.iter_fields(node)) | fields))  # type: ignore[no-any-return]

    match node:
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                yield but(ops=[*ops[:place], OPPOSITE[type(op)](), *ops[place + 1 :]])
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OPPOSITE:
            yield but(op=OPPOSITE[type(node.op)]())
        case ast.Break() | ast.Continue():
            yield OPPOSITE[type(node)]()
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float() as value):
            yield ast.Constant(value + 1)
        case ast.Name(id=name) if name in NAMES:
            yield ast.Name(NAMES[name], ast.Load())
        case ast.If() | ast.IfExp():
            yield from (but(test=ast.Constant(value)) for value in (True, False))
        case ast.Expr(value=ast.Call() | ast.Await()) | ast.Raise():
            yield ast.Pass()
    if isinstance(node, ast.BoolOp):
        yield from node.values


def mutants(source: str) -> Iterator[tuple[str, ast.Module]]:
    """Each mutant of the solution regions of a cell, with a label that says what has changed."""
    tree, lines = ast.parse(source), set[int]()
    for region in re.finditer("### BEGIN SOLUTION.*?### END SOLUTION", source, re.DOTALL):
        lines.update(range(*(source.count("\n", 0, end) + 1 for end in region.span())))
    seen = Counter[str]()
    for node in ast.walk(tree):
        for new in changes(node) if getattr(node, "lineno", 0) in lines else ():
            label = " => ".join(ast.unparse(each).splitlines()[0][:60] for each in (node, new))
            seen[label] += 1
            mutant = copy.deepcopy(tree, {id(node): new})  # the memo puts `new` for `node`
            yield (
                label + (f" #{seen[label]}" if seen[label] > 1 else ""),
                ast.parse(ast.unparse(mutant)),
            )


def loses_points(exercise: Exercise, cells: list[ast.Module], test: str) -> bool:
    """Run the notebook up to its check. One failing case is enough."""
    namespace: dict[str, Any] = {}
    given = []
    try:
        for cell in cells:
            quiet = [statement for statement in cell.body if not isinstance(statement, ast.Expr)]
            with redirect_stdout(None):
                exec(compile(ast.Module(quiet, []), "<cell>", "exec"), namespace)
        exec(test, namespace | {"check": lambda _, answer, key=None: given.append((answer, key))})
    except Exception:
        return True
    answer, key = given[-1]
    hasty = replace(exercise, seconds=exercise.seconds / 4, shrink=None)
    return assess_until_fault(hasty, answer, seed=SEED, key=key).state != "passed"


def try_assignment(name: str) -> Counter[str]:
    exercises = import_module(f"course_lib.checks.{name}").check.exercises
    excused = getattr(import_module(f"tests.checks.answers.{name}"), "STILL_RIGHT", {})
    tally = Counter[str]()
    cells: list[ast.Module] = []
    answers: dict[int, str] = {}  # the answer cells since the last check, by place in `cells`
    for cell in nbformat.read(ROOT / "solutions" / name / f"{name}.ipynb", as_version=4).cells:
        if cell.cell_type == "code" and (called := re.match(r'check\("(\w+)"', cell.source)):
            if loses_points(exercises[called[1]], cells, cell.source):
                raise SystemExit(
                    f"{called[1]} loses points unmutated, so its mutants prove nothing."
                )
            for place, source in answers.items():
                for label, mutant in mutants(source):
                    mutated = [*cells[:place], mutant, *cells[place + 1 :]]
                    if loses_points(exercises[called[1]], mutated, cell.source):
                        tally["lose points"] += 1
                    elif label in excused.get(called[1], ()):
                        tally["are still right"] += 1
                    else:
                        tally["get away"] += 1
                        print(f"  {called[1]}: {label!r}", flush=True)
            answers = {}
        elif cell.cell_type == "code":
            if "### BEGIN SOLUTION" in cell.source:
                answers[len(cells)] = cell.source
            cells.append(ast.parse(cell.source))
    return tally


def main() -> None:
    sys.path.insert(0, str(ROOT))
    total = Counter[str]()
    known = sorted(path.name for path in ROOT.glob("solutions/a*"))
    if not set(sys.argv[1:]) <= set(known):
        sys.exit(f"{__doc__}\nThe assignments are: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        total += (tally := try_assignment(name))
        print(f"{name}:", ", ".join(f"{count} {fate}" for fate, count in sorted(tally.items())))
    caught, mutated = total["lose points"], total.total()
    print(
        f"{caught} of all {mutated} mutants lose points: {caught / (mutated or 1):.0%}. Of the "
        f"others, {total['are still right']} are listed as still right, and {total['get away']} "
        "are not."
    )


if __name__ == "__main__":
    main()
