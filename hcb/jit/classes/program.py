"""Compile a function for some ordinary objects, and run it on their state."""

import functools
import hashlib
import itertools
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, NumbaWarning
from numba.core.registry import cpu_target
from numba.np.numpy_support import as_dtype

from hcb.errors import InputError
from hcb.jit import cache
from hcb.jit.classes.instance import ENTER, LEAVE, SHOW, Attempt, Fields, attempts, exchange, struct_type
from hcb.jit.classes.layout import Instance, convert, holds, is_narrow, is_number, join, present, type_of
from hcb.jit.classes.pipeline import UserPart
from hcb.jit.classes.reach import SCALARS, Reach, is_object
from hcb.jit.classes.repair import FAULT
from hcb.jit.compiler import Part, jit

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_MOST_WIDENINGS = 50


class _Program(NamedTuple):
    run: Callable[..., Any]
    exchange: Callable[..., Any]
    held: Fields
    sizes: list[int]  # Of each class's attributes, in bytes.
    uses: Iterator[int]  # Counts the machines that have run it.


_nested = functools.cache(partial(Instance, "a program"))
_programs: dict[Any, _Program] = {}
_exchange_part = Part(
    lambda program, label, address, values, way: exchange(program, label, address, values, way), _nrt=True
)


class Machine:
    """`function`, compiled for the `given` arguments and `rest` more, which are integers.

    The ordinary objects among the arguments have their attributes in machine memory, until `leave`.
    """

    def __init__(self, function: Callable[..., Any], given: Sequence[Any], rest: int) -> None:
        self.reach = reach = Reach([item for item in given if is_object(item)], function.__code__.co_names)
        if len(set(map(id, reach.lists))) < len(reach.lists):
            raise InputError("cannot compile a list that is held in two places: give each place its own copy")
        self._program = _program(function, reach, given, rest)
        self.earlier_runs = next(self._program.uses)  # Of the same code, in this process.
        self._items = [(label, item) for label, items in enumerate(reach.objects.values()) for item in items]
        self._memory = {
            id(item): np.empty(self._program.sizes[label] // 8 + 1) for label, item in self._items
        }
        self._addresses = {key: memory.ctypes.data for key, memory in self._memory.items()}
        self._objects = {self._addresses[id(item)]: item for _, item in self._items}
        self._borrowed: list[Any] = []  # The arrays that the machine code points to.
        for label, item in self._items:
            found, held = reach.attributes[id(item)], self._program.held[label]
            values = [convert(kind, found.get(name), self._inward) for name, kind in held.items()]
            self._program.exchange(0, label, self._addresses[id(item)], id(values), ENTER)
        self.run = partial(self._program.run, *(self._addresses.get(id(item), item) for item in given))

    def show(self) -> None:
        """Bring the objects up to date. They share their arrays with the machine, which can go on."""
        self._export(SHOW)

    def leave(self) -> None:
        """Bring the objects up to date, for good."""
        self._export(LEAVE)

    def _export(self, way: int) -> None:
        for label, item in self._items:
            values: list[Any] = []
            self._program.exchange(0, label, self._addresses[id(item)], id(values), way)
            for (name, kind), value in zip(self._program.held[label].items(), values, strict=True):
                before = self.reach.attributes[id(item)].get(name)
                if type(before) in (list, tuple) or name in self.reach.assigned:
                    if holds(kind, (Instance, types.Array)):
                        value = convert(kind, value, partial(self._outward, way))
                    self._set(item, name, before, _as_before(kind, before, value))

    def _set(self, item: Any, name: str, before: Any, after: Any) -> None:
        if type(before) is list and type(after) is list and name not in self.reach.assigned:
            before[:] = after  # Whoever else holds the list sees the change, as in Python.
        elif after is not getattr(item, name, None):
            object.__setattr__(item, name, after)

    def _inward(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, Instance):
            return self._addresses[id(value)]
        if isinstance(kind, types.Array):
            if value.flags.writeable and not kind.mutable:  # Not even NumPy may write to it.
                value = value.view()
                value.flags.writeable = False
            self._borrowed.append(value)
        return value.item() if isinstance(value, np.generic) else value

    def _outward(self, way: int, kind: Any, value: Any) -> Any:
        if isinstance(kind, Instance):
            return self._objects[value]
        borrowed = isinstance(value, np.ndarray) and value.base is None and not value.flags.owndata
        return value.copy() if borrowed and way == LEAVE else value


def _as_before(kind: Any, before: Any, value: Any) -> Any:
    """Machine memory does not tell whether a number is NumPy's. It is taken to be what it was."""
    numpy_s = is_number(present(kind)) and (isinstance(before, np.generic) or is_narrow(present(kind)))
    return as_dtype(present(kind)).type(value) if numpy_s and value is not None else value


def _program(function: Any, reach: Reach, given: Sequence[Any], rest: int) -> _Program:
    classes = list(reach.objects)
    instances = {kind: _nested(label) for label, kind in enumerate(classes)}
    fields, functions = zip(*(_attributes(reach, kind, instances) for kind in classes), strict=True)
    signature = [instances.get(type(item)) or type_of(item, {}) for item in given] + [types.int64] * rest
    fixed = [_fixed_numbers(reach, kind) for kind in classes]
    key = function, repr((reach.code, fixed)), tuple(tuple(f.items()) for f in fields), tuple(signature)
    if key not in _programs:
        name = hashlib.sha256(_SOURCE + repr(key[1:]).encode()).hexdigest()
        attempt = Attempt(reach, classes, list(fields), list(functions), fixed, UserPart)
        with global_compiler_lock, warnings.catch_warnings(action="ignore", category=NumbaWarning):
            cpu_target.target_context.refresh()  # Cached code too needs numba's allocator.
            attempts.append(attempt)
            try:
                _programs[key] = _compile(function, signature, name, attempt)
            finally:
                attempts.pop()
    return _programs[key]


def _attributes(
    reach: Reach, kind: type, instances: dict[type, Instance]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The types of a class's data, joined over its objects, and the attributes that hold a function."""
    found, fields, functions = [reach.attributes[id(item)] for item in reach.objects[kind]], {}, {}
    for name in sorted({name for attributes in found for name in attributes}):
        values = [attributes.get(name) for attributes in found]
        if callable(values[0]) and type(values[0]) not in instances and _is_fixed(values):
            functions[name] = values[0]
        else:
            fields[name] = reduce(join, [type_of(value, instances) for value in values])
    return fields, functions


def _fixed_numbers(reach: Reach, kind: type) -> dict[str, Any]:
    """For each attribute that no code assigns and that holds one type of number, a zero of that type."""
    found = [reach.attributes[id(item)] for item in reach.objects[kind]]
    return {
        name: type(value)(0)
        for name, value in found[0].items()
        if type(value) in (bool, int, float, np.bool_, np.int64, np.float64) and name not in reach.assigned
        if all(type(other.get(name)) is type(value) for other in found)
    }


def _is_fixed(functions: list[Any]) -> bool:
    """Whether these are one function, which has not captured anything that the run could change."""
    cells = getattr(functions[0], "__closure__", None) or ()
    captures = not all(isinstance(cell.cell_contents, SCALARS) for cell in cells)
    return not (captures or hasattr(functions[0], "__func__")) and all(f is functions[0] for f in functions)


def _compile(function: Any, signature: list[Any], name: str, attempt: Attempt) -> _Program:
    path = cache.cache_folder() / "compiled" / f"types-{name[:32]}"
    if stored := cache.read(path):
        attempt.fields = pickle.loads(stored)
    for _ in range(_MOST_WIDENINGS):
        # The cache knows a program by its arguments' types, so their names cover the code and the layout.
        version = hashlib.sha256(f"{name}{attempt.fields}".encode()).hexdigest()[:32]
        marked = [Instance(version, k.label) if isinstance(k, Instance) else k for k in signature]
        try:
            run = jit(function).compile(tuple(marked))
            break
        except NumbaError as error:
            if not attempt.wider:
                fault = FAULT.search(str(error))
                raise InputError(f"cannot compile {fault[1] if fault else error}") from None
        for (label, attribute), kind in attempt.wider.items():
            attempt.fields[label][attribute] = kind
        attempt.wider, attempt.parts = {}, {}
    else:
        raise InputError("cannot compile: the type of an attribute keeps changing")
    if not stored:
        cache.write(path, pickle.dumps(attempt.fields))
    arguments = Instance(version, 0), types.int64, types.int64, types.int64, types.int64
    held, context = [attempt.held(label) for label in range(len(attempt.classes))], cpu_target.target_context
    sizes = [context.get_abi_sizeof(struct_type(context, fields)) for fields in held]
    return _Program(run, _exchange.compile(arguments), held, sizes, itertools.count())  # type: ignore[attr-defined]


@jit
def _exchange(program: Any, label: int, address: int, values: int, way: int) -> None:
    _exchange_part(program, label, address, values, way)
