"""The functions of math, NumPy and SciPy, for numbers with 200 digits. Any other is computed in floats."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from verify.search.rounding.precise.numbers import (
    LARGEST_EXPONENT,
    Real,
    Whole,
    arithmetic,
    ceil,
    floor,
    lifted,
    real,
    real_part,
    rounded,
    trunc,
    wide,
    widened,
)

_LARGEST_MATRIX = 8


def _xlogy(x: Any, y: Any) -> Any:
    return x * wide.log(y) if x else x


def _rel_entr(x: Any, y: Any) -> Any:
    return wide.inf if x < 0 or y < 0 or (x and not y) else x and x * wide.log(x / y)


def _log_beta(a: Any, b: Any) -> Any:
    return wide.re(wide.loggamma(a) + wide.loggamma(b) - wide.loggamma(a + b))


# These never round to a limit, or to their own argument, so an exact result is exact.
_ALGEBRAIC: dict[str, Callable[..., Any]] = {
    "sqrt": wide.sqrt,
    "cbrt": lambda x: wide.sign(x) * wide.cbrt(abs(x)),
    "log": wide.log,
    "log2": lambda x: wide.log(x, 2),
    "log10": wide.log10,
    "exp2": lambda x: 2**x,
    "fabs": abs,
    "hypot": lambda *x: wide.norm(x),
    "copysign": lambda x, y: -abs(x) if y < 0 else abs(x),
    "ldexp": lambda x, n: wide.ldexp(x, int(n)),
    "fmod": lambda x, y: x - y * int(x / y),
    "gamma": wide.gamma,
    "binom": wide.binomial,
    "comb": wide.binomial,
    "factorial": wide.factorial,
    "perm": wide.ff,
    "poch": wide.rf,
    "xlogy": _xlogy,
    "entr": lambda x: -wide.inf if x < 0 else -_xlogy(x, x),
    "rel_entr": _rel_entr,
    "kl_div": lambda x, y: _rel_entr(x, y) - x + y,
}
_INVERSES = ("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh")
_SAME_NAME = "exp expm1 log1p sin cos tan sinh cosh tanh erf erfc erfinv digamma beta degrees radians"
_TRANSCENDENTAL: dict[str, Callable[..., Any]] = {
    **{name: getattr(wide, name) for name in (*_SAME_NAME.split(), *_INVERSES)},
    **{f"arc{name[1:]}": getattr(wide, name) for name in _INVERSES},
    **dict.fromkeys(["lgamma", "gammaln", "loggamma"], lambda x: wide.re(wide.loggamma(x))),
    "logaddexp": lambda x, y: max(x, y) + (wide.log1p(wide.exp(-abs(x - y))) if x != y else wide.ln2),
    "psi": wide.digamma,
    "betaln": _log_beta,
    "erfcx": lambda x: wide.exp(x * x) * wide.erfc(x),
    "ndtr": wide.ncdf,
    "log_ndtr": lambda x: wide.log(wide.ncdf(x)) if x < 0 else wide.log1p(-wide.ncdf(-x)),
    "ndtri": lambda p: wide.sqrt(2) * wide.erfinv(2 * p - 1),
    "expit": lambda x: 1 / (1 + wide.exp(-x)),
    "log_expit": lambda x: -wide.log1p(wide.exp(-x)),
    "logit": lambda p: wide.log(p) - wide.log1p(-p),
    "xlog1py": lambda x, y: x * wide.log1p(y) if x else x,
}


def _apply(name: str, strict: bool, *numbers: Any) -> Any:
    """With `strict` it raises outside its domain, as `math` does. NumPy and SciPy give NaN or infinity."""
    arithmetic.spend(5)
    xs = [widened(x) for x in numbers]
    sizes = [wide.mag(x) for x in xs if x and wide.isfinite(x)]
    if max(sizes, default=0) > LARGEST_EXPONENT and not name.startswith(("log", "sqrt")):
        raise OverflowError(f"too large an argument for {name}")
    y = real_part((_ALGEBRAIC.get(name) or _TRANSCENDENTAL[name])(*xs))
    if not wide.isfinite(y) and all(map(wide.isfinite, xs)):
        arithmetic.singular = True
        if strict:
            raise ValueError("math domain error")
    saturates = name in _TRANSCENDENTAL and any(not -60 < size <= 4 for size in sizes)
    return rounded(y, saturates, (*name.encode(), *(x._mpf_ for x in xs)))


def _each(function: Callable[..., Any], dtype: type = object) -> Callable[..., Any]:
    def apply(*arguments: Any) -> Any:
        result = np.frompyfunc(function, len(arguments), 1)(*arguments)
        return result.astype(dtype) if isinstance(result, np.ndarray) else result

    return apply


def _test(question: Callable[[Any], Any]) -> Callable[..., Any]:
    return _each(lambda x: np.bool_(question(widened(x))), bool)


_exp, _log, _sqrt = (_each(partial(_apply, name, False)) for name in ("exp", "log", "sqrt"))


def _logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _log(np.sum(_exp(np.array(a, object, ndmin=1)), axis=axis, keepdims=keepdims))


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = lifted(np.asarray(x))
    if ord == 2 and x.ndim == 2 and axis is None:
        return _sqrt(_eigh(x.T @ x)[0][-1])
    if ord in (None, 2, "fro") and np.ndim(axis) == 0:
        return _sqrt((x * x).sum(axis=axis, keepdims=keepdims))
    return np.linalg.norm(x, ord, axis, keepdims)


def _matrix(a: Any, sweeps: int = 1) -> Any:
    a = np.asarray(a)
    if a.ndim not in (1, 2) or max(a.shape) > _LARGEST_MATRIX:
        raise TypeError("left to floats")
    arithmetic.spend(sweeps * a.size * len(a))
    return wide.matrix(lifted(a, widened).tolist())


def _array(matrix: Any) -> Any:
    return lifted(np.array(matrix.tolist(), object), lambda x: rounded(wide.mpf(x)))


def _eigh(a: Any) -> tuple[Any, Any]:
    values, vectors = wide.eigsy(_matrix(np.tril(a) + np.tril(a, -1).T, sweeps=5))
    return _array(values).ravel(), _array(vectors)


def _singular_values(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if compute_uv:
        raise TypeError("left to floats")
    return _array(wide.svd_r(_matrix(a, sweeps=5), compute_uv=False)).ravel()


def _det(a: Any) -> Any:
    return rounded(wide.mpf(wide.det(_matrix(a))))


def _slogdet(a: Any) -> Any:
    determinant = _det(a)
    return type(np.linalg.slogdet(np.eye(1)))(np.sign(determinant), _log(abs(determinant)))


_SCALAR: dict[str, Callable[..., Any]] = {
    **{name: partial(_apply, name, True) for name in (*_ALGEBRAIC, *_TRANSCENDENTAL)},
    "comb": lambda n, k: Whole(math.comb(n, k)),
    "factorial": lambda n: Whole(math.factorial(n)),
    "perm": lambda n, k=None: Whole(math.perm(n, k)),
    "floor": floor,
    "ceil": ceil,
    "trunc": trunc,
    "fsum": sum,
    "prod": math.prod,
    "pow": lambda x, y: real(x) ** y,
    "dist": lambda p, q: _norm(np.subtract(p, q)),
    "modf": lambda x: (x - trunc(x), real(trunc(x))),
    "remainder": lambda x, y: x - y * round(real(x) / y),
    **{name: _test(getattr(wide, name)) for name in ("isfinite", "isinf", "isnan")},
}
_ARRAY: dict[str, Callable[..., Any]] = {
    **{name: _each(partial(_apply, name, False)) for name in (*_ALGEBRAIC, *_TRANSCENDENTAL)},
    **{name: _SCALAR[name] for name in ("isfinite", "isinf", "isnan")},
    **{name: _each(lambda x, f=_SCALAR[name]: real(f(x))) for name in ("floor", "ceil", "trunc")},
    **dict.fromkeys(["round", "around", "rint"], _each(lambda x, digits=0: round(real(x), digits))),
    **dict.fromkeys(["power", "pow", "float_power"], _each(lambda x, y: real(x) ** y)),
    "logsumexp": _logsumexp,
    "log_softmax": lambda x, axis=None: x - _logsumexp(x, axis, keepdims=True),
    "softmax": lambda x, axis=None: _exp(x - _logsumexp(x, axis, keepdims=True)),
    "norm": _norm,
    "inv": lambda a: _array(_matrix(a) ** -1),
    "solve": lambda a, b: _array(_matrix(a) ** -1 * _matrix(b)).reshape(np.shape(b)),
    "det": _det,
    "slogdet": _slogdet,
    "eigh": _eigh,
    "eigvalsh": lambda a: _eigh(a)[0],
    "svd": _singular_values,
    "svdvals": partial(_singular_values, compute_uv=False),
}
_HOMES = {"math": _SCALAR} | dict.fromkeys(["numpy", "numpy.linalg", "scipy.special", "scipy.linalg"], _ARRAY)

for _name in ("sqrt", "exp", "log"):  # NumPy's own code calls x.sqrt() on a number that it does not know.
    for _type in (Real, Whole):
        setattr(_type, _name, lambda x, name=_name: _apply(name, False, x))


def precise_version(function: Any) -> Callable[..., Any] | None:
    """It raises TypeError on arguments that it does not cover."""
    name = getattr(function, "__name__", None)
    for home, table in _HOMES.items():
        if isinstance(name, str) and name in table and getattr(sys.modules.get(home), name, None) is function:
            return table[name]
    return None
