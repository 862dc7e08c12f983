"""Which of a notebook's cells an answer depends on, going by the names that they set and read."""

import ast
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

LONGEST_PARSED = 20_000  # characters: parsing happens in the grader, which has no memory limit
DEFINED = re.compile(r"^(?:(?:async )?def |class |(?=\w+ = ))(\w+)", re.MULTILINE)
IMPORTED = re.compile(r"^(?:from \S+ )?import (.+)", re.MULTILINE)
WORD = re.compile(r"\w+")
UNPARSABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)
_PARSING = threading.Lock()  # `ast.parse` is not thread-safe before Python 3.11.8

warnings.filterwarnings("ignore", module="<submitted>")  # the instructor cannot mend those


@dataclass(frozen=True)
class Code:
    """A cell, with the global names that it sets and the names that it reads."""

    source: str
    sets: frozenset[str] = frozenset()  # "*" stands for any
    reads: frozenset[str] = frozenset()
    checks: tuple[tuple[str, str], ...] = ()  # the name and the expression of each `check(...)`


def as_python(source: str) -> str:
    """A cell's source, with its magics turned into calls."""
    return str(TransformerManager().transform_cell(source))


def parse(source: str) -> ast.Module:
    """A cell's syntax tree."""
    with _PARSING:
        try:
            return ast.parse(source, "<submitted>")
        except SyntaxError:  # IPython's transformer is slow, and few cells need it
            return ast.parse(as_python(source), "<submitted>")


def read_code(source: str) -> Code:
    """What a cell sets, reads and checks. If it does not parse, its words stand in."""
    code = _read_code(source[:LONGEST_PARSED])
    sets = code.sets.union(DEFINED.findall(source[LONGEST_PARSED:]))
    return Code(source.strip(), sets, code.reads, code.checks)


def needed_by(test: Code, cells: Sequence[Code]) -> list[Code]:
    """The cells that set a name which the test reads, or which those cells read, and so on."""
    setters = defaultdict(list)
    for cell in cells:
        for name in cell.sets:
            setters[name].append(cell)
    needed, waiting = set(), [*test.reads, "*"]
    while waiting:
        for cell in setters.pop(waiting.pop(), []):
            if cell not in needed:
                needed.add(cell)
                waiting += cell.reads
    return [cell for cell in cells if cell in needed]


@lru_cache(maxsize=256)  # most cells are the same in every submission
def _read_code(source: str) -> Code:
    try:
        tree = parse(source)
        sets, reads = frozenset(_names_set(tree)), frozenset(_names_read(tree))
    except UNPARSABLE:
        names = DEFINED.findall(source) + WORD.findall(" ".join(IMPORTED.findall(source)))
        return Code(source, frozenset(names), frozenset(WORD.findall(source)))
    return Code(source, sets - {"check"}, reads, tuple(_checks(tree)))


def _names_set(node: ast.AST) -> Iterator[str]:
    """The global names that are defined, imported, assigned to or changed by a method."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias(name, other_name):
            yield other_name or name.partition(".")[0]
        case ast.Name() | ast.Subscript() | ast.Attribute() if isinstance(node.ctx, ast.Store):
            yield from (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(changed)))):
            yield changed
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            pass  # their variables are their own
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _names_set(child)


def _names_read(node: ast.AST) -> set[str]:
    """The names that are used, less those that are a function's own."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = set().union(*map(_names_read, ast.iter_child_nodes(node)))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        inside = list(ast.walk(node))
        own = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        own |= {n.arg for n in ast.walk(node.args) if isinstance(n, ast.arg)}
        own -= {name for n in inside if isinstance(n, ast.Global) for name in n.names}
        return (names - own) | _names_read(node.args)  # defaults are read outside
    return names


def _checks(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for statement in tree.body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), answer])):
                yield name, ast.unparse(answer)
