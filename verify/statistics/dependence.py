"""Whether a side of a claim depends on chance, however seldom it shows that in a sample.

The claim runs on values that carry a mark if a random number went into them. Where Python needs a plain
value, as for a branch, the mark is lost. So the claim is run again with those values forced other ways.
"""

import inspect
import operator
import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

import hcb
from verify.claims.assumptions import Discard, Undecided, assume
from verify.claims.comparison import Comparison, Details, Relation, compared
from verify.search.instances.drawing import Instance
from verify.search.trial import Trial
from verify.search.twins import Twin, Unsupported, home_of, rebuilt

SideName = Literal["left", "right"]
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_CHANCES = (1.0, 0.0, 0.5, 0.5, 0.9, 0.1)  # In each further run, the chance that a branch is taken.
_MOST_FORCED = 2_000  # After so many, values are left alone, so that loops end.
_MOST_KEYS = 40
_ATTEMPTS = 200  # To find a draw that the claim's assumptions let through.
_SIZED_BY_VALUES = {"nonzero", "flatnonzero", "argwhere", "where", "unique", "repeat", "bincount", "extract"}
_SIZES = {"shape", "size", "ndim", "dtype", "spec", "checkpoints"}  # What is set before anything is drawn.


def depends_on_chance(trial: Trial, instance: Instance, sides: Sequence[SideName]) -> bool | None:
    """Whether chance goes into any of these sides. None if the claim's code cannot be followed."""
    for attempt in range(_ATTEMPTS):
        try:
            return _follow(trial, instance, sides, trial.seed("dependence", attempt))
        except Discard:
            continue
        except (Exception, Undecided, Unsupported):
            return None
    return None


def _follow(trial: Trial, instance: Instance, sides: Sequence[SideName], seed: int) -> bool | None:
    def run(tracer: _Tracer) -> list[float] | None:
        """The sides, or None if one is marked."""
        function = partial(tracer.run, **instance.values)
        found = trial.compare(Instance({}, {}), np.random.default_rng(seed), function=function)
        values = [getattr(found, side) for side in sides]
        return None if tracer.marked.intersection(zip(sides, values, strict=True)) else values

    natural = _Tracer(trial.claim.function)
    if (values := run(natural)) is None:
        return True
    forcings = [_Forcing(chance, turn) for turn, chance in enumerate(_CHANCES) if natural.escapes]
    if natural.has_hashed:  # A lookup can be forced only onto a key that we know of.
        if len(natural.keys) > _MOST_KEYS:
            return None
        forcings += [_Forcing(1.0, key=key) for key in natural.keys]
    for forcing in forcings:
        forced = _Tracer(trial.claim.function, forcing, most_work=10 * natural.work + 100_000)
        with suppress(Exception, Discard, Undecided, Unsupported):  # It was forced where it cannot go.
            if run(forced) != values:
                return True
    return False


class _Forcing(NamedTuple):
    chance: float  # That a branch is taken.
    seed: int = 0
    key: Hashable = None  # What each marked key of a dictionary or a set is taken for.


class _Tracer(Twin):
    left_alone = Twin.left_alone - {"random"}

    def __init__(
        self, function: Callable[..., Any], forcing: _Forcing | None = None, most_work: float = np.inf
    ) -> None:
        super().__init__(function)
        self.forcing, self._most_work = forcing, most_work
        self._coins = random.Random(forcing.seed if forcing else 0)
        self.marked: set[tuple[str, float]] = set()  # The marked sides that it has compared.
        self.escapes = self.work = 0
        self.has_hashed = False  # Whether a marked value was used as a key.
        self.keys: dict[Hashable, None] = {}  # The numbers in its code, and the keys of its tables.

    def __call__(self, value: Any) -> Any:
        if value is assume:
            return lambda condition: assume(self.bare(condition))
        return super().__call__(value)

    def data(self, value: Any) -> Any:
        return _Traced(self, value.copy()) if isinstance(value, np.ndarray) else value

    def literal(self, number: float) -> float:
        self.keys[number] = None
        return number

    def container(self, value: Any) -> Any:
        if isinstance(value, dict | set | frozenset):
            self.keys |= dict.fromkeys(value)
        return super().container(value)

    def wrapper(self, value: Any) -> Any:
        return _Traced(self, value) if hasattr(value, "cache_info") else super().wrapper(value)

    def foreign(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, float | np.generic | np.ndarray):
            return value
        return _Traced(self, value, isinstance(getattr(value, "__self__", value), GENERATORS))

    def compared(
        self, relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details
    ) -> Comparison:
        for side, value in (("left", a), ("right", b)):
            if any(traced.is_random for traced in _traced_in(value)):
                self.marked.update((side, x) for x in np.ravel(self.bare(value)).astype(float).tolist())
        return compared(relation, self.bare(a), self.bare(b), self.bare(atol), self.bare(rtol), None)

    def bare(self, value: Any) -> Any:
        if isinstance(value, _Traced):
            return value.value
        if isinstance(value, list | tuple):
            return rebuilt(value, map(self.bare, value))
        if type(value) is dict:
            return {key: self.bare(item) for key, item in value.items()}
        if type(value) is slice:
            return slice(*self.bare((value.start, value.stop, value.step)))
        return self.original(value)

    def apply(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """The function's result, which is marked if anything that went into it was."""
        self.work += 1
        if self.work > self._most_work:
            raise Unsupported
        inputs = list(_traced_in((function, arguments, keywords)))
        called = self.bare(function)
        result = called(*self.bare(arguments), **self.bare(keywords))
        is_unseeded = isinstance(result, GENERATORS) and not any(
            x is not None for x in (*arguments, *keywords)
        )
        is_random = is_unseeded or any(traced.is_random for traced in inputs)
        if is_random and (result is None or "out" in keywords):  # It has changed something, as shuffle does.
            is_ours = home_of(called).startswith("hcb.")  # Our learners change only themselves.
            self._mark(function, *(() if is_ours else (*arguments, keywords)))
        if called is hcb.simulate:  # Its seed sets nothing but what happens in the run.
            inputs = list(_traced_in((arguments[:3], arguments[4:], keywords | {"rng": None})))
            return self.traced(result, is_random, any(traced.is_random for traced in inputs))
        has_random_size = any(traced.may_set_a_size for traced in inputs)
        has_random_size |= (
            is_random and getattr(called, "__name__", "") in _SIZED_BY_VALUES and len(inputs) < 3
        )
        return self.traced(result, is_random, has_random_size)

    def _mark(self, *changed: Any) -> None:
        for traced in _traced_in(changed):
            traced.mark()
        for items in filter(lambda argument: type(argument) is list, changed):
            items[:] = [self.traced(self.bare(item), True) for item in items]

    def traced(self, value: Any, is_random: bool, has_random_size: bool = False) -> Any:
        if value is None or value is NotImplemented:
            return value
        if (
            is_random
            or isinstance(value, np.ndarray)
            or home_of(value).startswith(("hcb", "scipy", "numpy.random"))
        ):
            return _Traced(self, value, is_random, has_random_size)
        return _Traced(self, value) if callable(value) else value

    def escaped(self, natural: Any) -> Any:
        """A marked truth value, number or array, where Python needs a plain one."""
        self.escapes += 1
        if self.forcing is None or self.escapes > _MOST_FORCED:
            return natural
        heads = self._coins.random() < self.forcing.chance
        if isinstance(natural, bool):
            return heads
        return natural + 1 if heads else natural * 0


class _Traced:
    """A value, with whether chance went into it. Its operators are set below."""

    __array_priority__ = 100

    def __init__(
        self, tracer: _Tracer, value: Any, is_random: bool = False, has_random_size: bool = False
    ) -> None:
        vars(self).update(tracer=tracer, value=value, is_random=is_random, has_random_size=has_random_size)
        vars(self)["owner"] = None  # The array that it is a part of, or the object whose method it is.

    @property
    def may_set_a_size(self) -> bool:
        return bool(self.has_random_size or (self.is_random and isinstance(self.value, int | np.integer)))

    def mark(self) -> None:
        if not callable(self.value):
            vars(self)["is_random"] = True
        if self.owner is not None:
            self.owner.mark()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        is_random = self.has_random_size if name in _SIZES else self.is_random
        return self._owning(self.tracer.traced(getattr(self.value, name), is_random, self.has_random_size))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.tracer.apply(self, *arguments, **keywords)

    def __getitem__(self, key: Any) -> Any:
        item = self.tracer.apply(operator.getitem, self, key)
        if isinstance(item, _Traced) and any(traced.is_random for traced in _traced_in(key)):
            vars(item)["has_random_size"] = True
        return self._owning(item)

    def __setitem__(self, key: Any, item: Any) -> None:
        self.value[self.tracer.bare(key)] = self.tracer.bare(item)
        if any(traced.is_random for traced in _traced_in((key, item))):
            self.mark()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return self.tracer.apply(getattr(ufunc, method), *inputs, **keywords)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        array = np.asarray(self.value, dtype)
        return np.asarray(self._plain(array), array.dtype)

    def __len__(self) -> int:
        return int(self.tracer.escaped(len(self.value))) if self.has_random_size else len(self.value)

    def __iter__(self) -> Iterator[Any]:
        items = list(self.value)
        if self.has_random_size:  # With fewer, or with one more.
            items = [*items, items[-1] if items else 0][: len(self)]
        return (self.tracer.traced(item, self.is_random) for item in items)

    def __hash__(self) -> int:
        tracer = self.tracer
        tracer.has_hashed |= self.is_random
        is_forced = self.is_random and tracer.forcing and tracer.forcing.key is not None
        return hash(tracer.forcing.key if is_forced else self.value)

    def __format__(self, form: str) -> str:
        return format(self.value, form)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return _Traced if isinstance(self.value, type) else type(self.value)

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(self.tracer.bare(value), self.value)

    def _plain(self, value: Any) -> Any:
        return self.tracer.escaped(value) if self.is_random else value

    def _owning(self, part: Any) -> Any:
        if isinstance(part, _Traced) and (isinstance(self.value, np.ndarray) or inspect.ismethod(part.value)):
            vars(part)["owner"] = self
        return part


def _traced_in(value: Any) -> Iterator[_Traced]:
    if isinstance(value, _Traced):
        yield value
    elif type(value) is slice:
        yield from _traced_in((value.start, value.stop, value.step))
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _traced_in(item)


def _operator(operation: Callable[..., Any], swap: bool = False) -> Callable[..., Any]:
    def method(own: _Traced, *others: Any) -> Any:
        if operation is operator.mul and type(others[0]) in (int, float) and others[0] == 0:
            return own.tracer.traced(own.value * others[0], False)
        return (
            own.tracer.apply(operation, *others, own) if swap else own.tracer.apply(operation, own, *others)
        )

    return method


def _in_place(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(own: _Traced, other: Any) -> Any:
        result = own.tracer.apply(operation, own, other)
        if isinstance(own.value, np.ndarray) and result.is_random:
            own.mark()
        return own if isinstance(own.value, np.ndarray) else result

    return method


def _conversion(convert: Callable[[Any], Any]) -> Callable[[_Traced], Any]:
    return lambda own: own._plain(convert(own.value))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"):
    setattr(_Traced, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))
    setattr(_Traced, f"__r{_name}__", _operator(getattr(operator, f"__{_name}__"), swap=True))
    setattr(_Traced, f"__i{_name}__", _in_place(getattr(operator, f"__i{_name}__")))
for _name in ("lt", "le", "eq", "ne", "ge", "gt", "neg", "pos", "abs", "invert", "contains"):
    setattr(_Traced, f"__{_name}__", _operator(getattr(operator, _name)))
for _convert in (bool, int, float, operator.index):
    setattr(_Traced, f"__{_convert.__name__}__", _conversion(_convert))
setattr(_Traced, "__round__", _operator(round))  # noqa: B010
