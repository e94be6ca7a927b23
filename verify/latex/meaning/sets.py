r"""The sets that a symbol may lie in: `\mathbb{N}`, `\mathbb{R}^{d \times d}`, `(0, 1]` and so on."""

from dataclasses import dataclass, replace

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import is_whole
from verify.latex.meaning.ranges import ends_of_set
from verify.latex.notation.atoms import Atom, Atoms, listed, only, spelled, split


@dataclass(frozen=True)
class Domain:
    low: sp.Expr = -sp.oo
    high: sp.Expr = sp.oo
    is_open_below: bool = False
    is_open_above: bool = False
    is_whole: bool = False
    shape: tuple[sp.Expr, sp.Expr] | None = None

    @property
    def assumptions(self) -> dict[str, bool]:
        """As much of it as a sympy symbol can hold."""
        known = {
            "integer" if self.is_whole else "real": True,
            "nonnegative": self.low.is_nonnegative,
            "positive": self.low.is_positive or (self.is_open_below and self.low.is_nonnegative),
        }
        return {name: True for name, holds in known.items() if holds}

    @property
    def is_inhabited(self) -> Boolean:
        if self.low is -sp.oo or self.high is sp.oo:
            return sp.true
        return self.low < self.high if self.is_open_below or self.is_open_above else self.low <= self.high

    def holding(self, value: sp.Expr, at: Atom) -> list[Boolean]:
        if (value.shape if value.is_Matrix else None) != self.shape:
            raise at.refusal(f"{value} has another shape than this set: declare it by `% hcb let`")
        found = [sp.Eq(value, sp.floor(value))] if self.is_whole and not is_whole(value) else []
        if self.low is not -sp.oo:
            found.append(value > self.low if self.is_open_below else value >= self.low)
        if self.high is not sp.oo:
            found.append(value < self.high if self.is_open_above else value <= self.high)
        return found


_NAMED = {
    r"\mathbb{R}": Domain(),
    r"\mathbb{Z}": Domain(is_whole=True),
    r"\mathbb{R}_{>0}": Domain(sp.S.Zero, is_open_below=True),
    r"\mathbb{R}_{\ge 0}": Domain(sp.S.Zero),
    r"\mathbb{Z}_{>0}": Domain(sp.S.One, is_whole=True),
    r"\mathbb{Z}_{\ge 0}": Domain(sp.S.Zero, is_whole=True),
}


def domain_of(context: Context, sign: Atom, atoms: Atoms) -> Domain:
    r"""That which `\in SET` or `> 0` gives."""
    if sign.text == r"\in":
        return _set(context, atoms, sign)
    if sign.text == r"\succ":
        raise sign.refusal(r"\succ needs a matrix: first declare it \in \mathbb{R}^{d \times d}")
    if sign.text in (">", r"\ge"):
        bound = split(atoms, ["<", r"\le", ">", r"\ge"])[0][0]
        return Domain(context.number(bound, sign), is_open_below=sign.text == ">")
    return Domain()


def _set(context: Context, atoms: Atoms, at: Atom) -> Domain:
    if spelled(atoms) in _NAMED:
        return _NAMED[spelled(atoms)]
    if ends := ends_of_set(context, atoms):
        return Domain(*ends, is_whole=True)
    atom = only(atoms)
    if atom and spelled([replace(atom, sups=())]) == r"\mathbb{R}" and len(atom.sups) == 1:
        return Domain(shape=_shape(context, atom))
    is_interval = atom and atom.text in ("(", "[") and atom.closer in (")", "]") and not atom.has_scripts
    if atom and is_interval and len(items := listed(atom.parts[0])) == 2:
        low, high = (context.end(item, atom) for item in items)
        return Domain(low, high, atom.text == "(", atom.closer == ")")
    raise at.refusal(
        rf"{spelled(atoms)[:60] or 'nothing'} is not a set that is read: write \mathbb{{N}}, \mathbb{{N}}_0, "
        r"\mathbb{Z}, \mathbb{R}, \mathbb{R}^d, \mathbb{R}^{d \times d}, [n] or an interval"
    )


def _shape(context: Context, space: Atom) -> tuple[sp.Expr, sp.Expr]:
    sizes = [context.number(size, space) for size in split(space.sups[0], [r"\times"])[0]]
    if len(sizes) > 2 or not all(size.is_integer and size.is_positive for size in sizes) or set(sizes) == {1}:
        raise space.refusal(
            rf"{spelled([space])} is no space of vectors or matrices: declare each size \in \mathbb{{N}}"
        )
    return sizes[0], sizes[1] if len(sizes) == 2 else sp.S.One
