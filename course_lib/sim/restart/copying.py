"""Carry live objects over to a new process, where there is no source to make them again."""

from collections import UserDict
from contextlib import suppress
from copy import copy
from enum import Enum
from functools import lru_cache, partial, reduce
from operator import or_
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
    UnionType,
)
from typing import Any

from course_lib.sim.restart.objects import ATOMS, CACHED, CONTAINERS, is_own
from course_lib.workflow import Workflow

COPIED = (*CONTAINERS, tuple, frozenset, bytearray, partial, SimpleNamespace, UserDict)


class Copier:
    """A deep copy that also copies the student's functions and classes, and shares libraries'.

    `modules` has the new module for each namespace, and `known` the copies so far, both by id.
    """

    def __init__(self, modules: dict[int, ModuleType], known: dict[int, Any]) -> None:
        self.modules, self.known = modules, known
        self._met: dict[int, object] = {}  # holds each, so that its id is not given out again

    def __call__(self, value: Any) -> Any:
        if type(value) in ATOMS:
            return value
        key = id(value)  # once only: each call of `id` runs the audit hook that watches files
        if key not in self.known and key not in self._met:
            self._met[key] = value
            try:
                self.known[key] = self._copy(value)
            except Exception:  # it holds something that cannot be copied, so it is shared
                self.known[key] = value
        return self.known.get(key, value)

    def remember(self, old: object, new: object) -> None:
        """Take `new` for the copy of `old` from now on."""
        if type(old) not in ATOMS:
            self.known[id(old)] = new

    def _copy(self, value: Any) -> Any:
        match value:
            case FunctionType() if is_own(value):
                return self._function(value)
            case dict() if type(value) is dict:  # as `_rebuilt` would, but quicker
                new = self.known[id(value)] = {}
                new.update((self(key), self(each)) for key, each in value.items())
                return new
            case CellType():
                cell = self.known[id(value)] = CellType()
                with suppress(ValueError):  # the variable has no value yet
                    cell.cell_contents = self(value.cell_contents)
                return cell
            case ModuleType():
                return self.modules.get(id(vars(value)), value)
            case type():
                return self._class(value)
            case MethodType():
                return MethodType(self(value.__func__), self(value.__self__))
            case BuiltinMethodType() if isinstance(value.__self__, CONTAINERS):
                return getattr(self(value.__self__), value.__name__)
            case staticmethod() | classmethod():
                return type(value)(self(value.__func__))
            case property():
                return property(self(value.fget), self(value.fset), self(value.fdel))
            case UnionType():
                return reduce(or_, map(self, value.__args__))
            case Enum():
                return self(type(value))(value.value)
            case Workflow():
                twin = copy(value)
                vars(twin)["handlers"] = self(value.handlers)
                return twin
            case _ if type(value) is CACHED and is_own(value.__wrapped__):
                return lru_cache(**value.cache_parameters())(self(value.__wrapped__))
            case tuple() if type(value) is tuple:
                return tuple(map(self, value))
            case _ if isinstance(value, COPIED) or is_own(type(value)):
                return self._rebuilt(value)
        return value

    def _rebuilt(self, old: Any) -> Any:
        """By the pickle protocol. `deepcopy` would leave the functions and classes in it alone."""
        make, args, state, items, pairs = (*old.__reduce_ex__(4), None, None, None)[:5]
        new = self.known[id(old)] = self(make)(*self(args))
        if state is not None and hasattr(new, "__setstate__"):
            new.__setstate__(self(state))
        elif state is not None:
            for attributes in state if isinstance(state, tuple) else [state]:  # a pair has slots
                for name, each in (attributes or {}).items():
                    object.__setattr__(new, name, self(each))
        for each in items or ():
            new.append(self(each))
        for key, each in pairs or ():
            new[self(key)] = self(each)
        return new

    def _function(self, old: FunctionType) -> FunctionType:
        module = self.modules.get(id(old.__globals__))
        cells = old.__closure__ or ()
        empty = [cell for cell in cells if id(cell) not in self.known]
        self.known |= {id(cell): CellType() for cell in empty}  # filled below: one may hold `old`
        closure = tuple(self.known[id(cell)] for cell in cells)
        namespace = vars(module) if module else old.__globals__
        new = FunctionType(old.__code__, namespace, old.__name__, None, closure)
        self.known[id(old)] = new
        for cell in empty:
            with suppress(ValueError):
                self.known[id(cell)].cell_contents = self(cell.cell_contents)
        new.__qualname__ = old.__qualname__
        with suppress(NameError):  # Python 3.14 works them out only now
            new.__annotations__ = old.__annotations__
        new.__defaults__, new.__kwdefaults__ = self(old.__defaults__), self(old.__kwdefaults__)
        new.__dict__ = self(vars(old))
        return new

    def _class(self, old: type) -> type:
        """Only a plain class can be copied. An exception must stay the one that others catch."""
        plain = type(old) is type and "__slots__" not in vars(old)
        if not (plain and is_own(old)) or issubclass(old, BaseException):
            return old
        new = self.known[id(old)] = type(old.__name__, tuple(map(self, old.__bases__)), {})
        for name, each in vars(old).items():
            if not isinstance(each, GetSetDescriptorType):
                setattr(new, name, self(each))
        return new
