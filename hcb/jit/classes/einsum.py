"""np.einsum on arrays of floats, as nested loops that add the products in the order of their letters."""

import re
from functools import cache, reduce
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import _empty_nd_impl

from hcb.jit.classes.guards import emit_doubt

_TOGETHER = 4  # Entries summed side by side, since each addition must wait for the one before.


@cache
def einsum(subscripts: str, ranks: tuple[int, ...]) -> Any:
    """A function of a tuple of arrays of these ranks. None for the forms that are left to NumPy."""
    parsed = re.fullmatch(r"([a-zA-Z]+(?:,[a-zA-Z]+)+)(?:->([a-zA-Z]*))?", subscripts.replace(" ", ""))
    if not parsed or tuple(map(len, inputs := parsed[1].split(","))) != ranks:
        return None
    letters, output = "".join(inputs), parsed[2]
    if output is None:
        output = "".join(sorted(letter for letter in letters if letters.count(letter) == 1))
    if len(set(output) & set(letters)) != len(output):
        return None
    result = types.Array(types.float64, len(output), "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[0])
        contraction = _Contraction(
            context, builder, list(zip(signature.args[0], values, inputs, strict=True))
        )
        return contraction.entries(result, output) if output else contraction.totals([{}])[0]

    return intrinsic(lambda typing, given: ((result if output else types.float64)(given), emit))


class _Contraction:
    def __init__(self, context: Any, builder: Any, factors: list[tuple[Any, Any, str]]) -> None:
        """A factor is an array's type, its value and its letters."""
        self.context, self.builder = context, builder
        self.factors = [
            (kind, context.make_array(kind)(context, builder, v), axes) for kind, v, axes in factors
        ]
        self.lengths: dict[str, Any] = {}
        for _, array, axes in self.factors:
            for axis, length in zip(axes, cgutils.unpack_tuple(builder, array.shape), strict=True):
                differs = builder.icmp_signed("!=", self.lengths.setdefault(axis, length), length)
                emit_doubt(context, builder, differs, "np.einsum on axes of different lengths")

    def entries(self, kind: Any, axes: str) -> Any:
        """The array that has these axes."""
        builder, shape = self.builder, [self.lengths[axis] for axis in axes]
        out, whole = _empty_nd_impl(self.context, builder, kind, shape), cgutils.intp_t
        last = builder.sub(shape[-1], whole(1))
        with (
            cgutils.loop_nest(builder, shape[:-1], whole) as leading,
            cgutils.for_range_slice(builder, whole(0), shape[-1], whole(_TOGETHER)) as (first, _),
        ):
            indices = [builder.add(first, whole(step)) for step in range(_TOGETHER)]
            indices = [builder.select(builder.icmp_signed("<", i, last), i, last) for i in indices]
            places = [dict(zip(axes, (*leading, index), strict=True)) for index in indices]
            for place, total in zip(places, self.totals(places), strict=True):
                builder.store(total, self._address(kind, out, axes, place))
        return out._getvalue()

    def totals(self, places: list[dict[str, Any]]) -> list[Any]:
        """For each place, which fixes the output's letters, the sum over all the other letters."""
        builder, summed = self.builder, sorted(self.lengths.keys() - places[0].keys())
        totals = [cgutils.alloca_once_value(builder, cgutils.ir.DoubleType()(0)) for _ in places]
        with cgutils.loop_nest(builder, [self.lengths[axis] for axis in summed], cgutils.intp_t) as indices:
            for place, total in zip(places, totals, strict=True):
                everywhere = place | dict(zip(summed, indices, strict=True))
                numbers = [builder.load(self._address(*factor, everywhere)) for factor in self.factors]
                builder.store(builder.fadd(builder.load(total), reduce(builder.fmul, numbers)), total)
        return [builder.load(total) for total in totals]

    def _address(self, kind: Any, array: Any, axes: str, place: dict[str, Any]) -> Any:
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, [place[a] for a in axes])
