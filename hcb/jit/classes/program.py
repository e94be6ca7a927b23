"""Compile a function for some ordinary objects, and run it on their state."""

import contextlib
import functools
import hashlib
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

from hcb.errors import InputError
from hcb.jit import cache
from hcb.jit.classes.instance import Attempt, Fields, attempts, exchange, struct_type
from hcb.jit.classes.layout import Instance, convert, holds, join, type_of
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


_nested = functools.cache(partial(Instance, "a program"))
_programs: dict[Any, _Program] = {}
_exchange_part = Part(
    lambda program, label, address, values, inward: exchange(program, label, address, values, inward),
    _nrt=True,
)


@contextlib.contextmanager
def running(function: Callable[..., Any], given: Sequence[Any], rest: int) -> Iterator[Callable[..., Any]]:
    """`function`, compiled and bound to the `given` arguments. It takes `rest` more, which are integers.

    The ordinary objects among the arguments are up to date again when the block ends.
    """
    reach = Reach([item for item in given if is_object(item)], function.__code__.co_names)
    if len(set(map(id, reach.lists))) < len(reach.lists):
        raise InputError("cannot compile a list that is held in two places: give each place its own copy")
    program, state = _program(function, reach, given, rest), _State(reach)
    try:
        state.enter(program)
        yield partial(program.run, *(state.addresses.get(id(item), item) for item in given))
    finally:
        state.leave(program)


def _program(function: Any, reach: Reach, given: Sequence[Any], rest: int) -> _Program:
    classes = list(reach.objects)
    instances = {kind: _nested(label) for label, kind in enumerate(classes)}
    fields, functions = zip(*(_attributes(reach, kind, instances) for kind in classes), strict=True)
    signature = [instances.get(type(item)) or type_of(item, {}) for item in given] + [types.int64] * rest
    key = function, tuple(reach.code), tuple(tuple(f.items()) for f in fields), tuple(signature)
    if key not in _programs:
        name = hashlib.sha256(_SOURCE + repr(key[1:]).encode()).hexdigest()
        attempt = Attempt(classes, list(fields), list(functions), reach.assigned, UserPart)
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
    arguments = Instance(version, 0), types.int64, types.int64, types.int64, types.boolean
    held, context = [attempt.held(label) for label in range(len(attempt.classes))], cpu_target.target_context
    sizes = [context.get_abi_sizeof(struct_type(context, fields)) for fields in held]
    return _Program(run, _exchange.compile(arguments), held, sizes)  # type: ignore[attr-defined]


@jit
def _exchange(program: Any, label: int, address: int, values: int, inward: bool) -> None:
    _exchange_part(program, label, address, values, inward)


class _State:
    """The objects' attributes, in machine memory for the length of a run."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.addresses = reach, dict[int, int]()
        self.objects: dict[int, Any] = {}  # By address.
        self.kept: dict[int, Any] = {}  # What the machine code points to, by id.
        self.entered: list[tuple[int, Any]] = []

    def enter(self, program: _Program) -> None:
        everything = [
            (label, item) for label, items in enumerate(self.reach.objects.values()) for item in items
        ]
        for label, item in everything:
            memory = np.empty(program.sizes[label] // 8 + 1)
            self.kept[id(memory)], self.addresses[id(item)] = memory, (address := memory.ctypes.data)
            self.objects[address] = item
        for label, item in everything:
            found = self.reach.attributes[id(item)]
            values = [
                convert(kind, found.get(name), self._inward) for name, kind in program.held[label].items()
            ]
            program.exchange(0, label, self.addresses[id(item)], id(values), True)
            self.entered.append((label, item))

    def leave(self, program: _Program) -> None:
        for label, item in self.entered:
            values: list[Any] = []
            program.exchange(0, label, self.addresses[id(item)], id(values), False)
            found = self.reach.attributes[id(item)]
            for (name, kind), value in zip(program.held[label].items(), values, strict=True):
                before = found.get(name)
                if type(before) in (list, tuple) or name in self.reach.assigned:
                    after = (
                        convert(kind, value, self._outward) if holds(kind, (Instance, types.Array)) else value
                    )
                    if type(before) is list and type(after) is list and name not in self.reach.assigned:
                        before[:] = after  # Whoever else holds the list sees the change, as in Python.
                    elif after is not before:
                        object.__setattr__(item, name, after)

    def _inward(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, Instance):
            return self.addresses[id(value)]
        if isinstance(kind, types.Array):
            value = value.astype(kind.dtype.name, copy=False)
            self.kept[id(value)] = value
        return value.item() if isinstance(value, np.generic) else value

    def _outward(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, Instance):
            return self.objects[value]
        borrowed = isinstance(value, np.ndarray) and value.base is None and not value.flags.owndata
        return value.copy() if borrowed else value
