"""The value of one atom with its superscripts: a number, a letter, a fraction, a root or a bracket."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy as sp

from verify.claims.indexed import MaxOver
from verify.latex.meaning import algebra
from verify.latex.meaning.binders import branch, over
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import for_factorial, require
from verify.latex.meaning.letters import letter_value
from verify.latex.meaning.matching import match
from verify.latex.meaning.names import Name
from verify.latex.meaning.relations import conjuncts
from verify.latex.notation.atoms import PRIME, STAR, Atom, Atoms, listed, only, spelled
from verify.latex.notation.brackets import with_bars_paired
from verify.latex.vocabulary import BRACKETS

MAX_COUNT = 1000  # The largest number whose factorial is worked out.
INDICATORS = (r"\mathbb{I}", r"\mathbb{1}", r"\mathbf{1}", r"\bm{1}")
_TRANSPOSES = (r"\top", r"\mathsf{T}", r"\mathrm{T}", "T")


def operand(context: Context, atom: Atom) -> sp.Expr:
    sups: Sequence[Atoms] = atom.sups
    if atom.kind == "letter" and atom.nucleus in INDICATORS and atom.sub and not match(context, atom):
        value = indicator(context, atom.sub, atom)
    elif atom.kind == "letter":
        value, sups = letter_value(context, atom)
        if any(_may_be_a_label(sup) for sup in sups) and value is not sp.E:
            raise atom.refusal(f"{spelled([atom])} may be a name or a power: declare it, or write (x)^n")
    elif atom.kind == "bracket":
        value, sups = _bracketed(context, atom)
    elif atom.sub is not None:
        raise atom.refusal(f"{spelled([atom])[:60]} has a subscript that means nothing: remove it")
    else:
        value = _number(atom) if atom.kind == "number" else _CONSTRUCTS[atom.text](context, atom)
    return raised(context, value, sups, atom)


def raised(context: Context, value: sp.Expr, sups: Sequence[Atoms], at: Atom) -> sp.Expr:
    powers = 0
    for sup in sups:
        text = spelled(sup)
        if value.is_Matrix and text.removeprefix("-") in _TRANSPOSES:
            if text.removeprefix("-") == "T" and context.knows(Name("T")):
                raise at.refusal(r"^T may be a transpose or a power, since T is declared: write ^\top")
            value = algebra.power(context, value.T, sp.S.NegativeOne, at) if text[0] == "-" else value.T
        elif text in (PRIME, STAR, r"\top") or powers:
            raise at.refusal(
                rf"the superscript {text} is not read on {spelled([at])[:60]}: add brackets, or a name"
            )
        else:
            value, powers = algebra.power(context, value, context.number(sup, at), at), 1
    return value


def indicator(context: Context, atoms: Atoms, at: Atom) -> sp.Expr:
    if (inner := only(atoms)) and inner.text in ("(", "[", r"\{") and inner.parts and not inner.has_scripts:
        atoms = inner.parts[0]
    return branch(sp.And(*conjuncts(context, atoms, at)), sp.S.One, sp.S.Zero)


def factorial(context: Context, count: sp.Expr, at: Atom) -> sp.Expr:
    _require_small(count, at)
    require(context, for_factorial(count), at)
    return sp.factorial(count)


def _require_small(count: sp.Expr, at: Atom) -> None:
    if count.is_Matrix or (count.is_number and abs(count) > MAX_COUNT):
        raise at.refusal(
            f"a factorial or a binomial takes a symbol, or a number up to the limit of {MAX_COUNT:,}"
        )


def _may_be_a_label(sup: Atoms) -> bool:
    r"""As in `x^{(n)}` and `V^\pi`."""
    return len(sup) == 1 and sup[0].text in ("(", r"\pi") and not sup[0].has_scripts


def _number(atom: Atom) -> sp.Expr:
    if not re.fullmatch(r"(0|[1-9]\d{0,999})?(\.\d{1,999})?", atom.text):
        raise atom.refusal(f"{atom.text[:60]} is not a number: write one such as 0.5 or 1000, with no commas")
    return sp.Rational(atom.text)


def _fraction(context: Context, atom: Atom) -> sp.Expr:
    above, below = atom.parts
    starts = [part[0].nucleus for part in atom.parts if part]
    if len(below) == 2 and below[1].kind == "letter" and starts in (["d"] * 2, [r"\mathrm{d}"] * 2):
        raise atom.refusal("this may be a derivative, which is not read: write it out, or cancel the d")
    if atom.sups:
        raise atom.refusal("this superscript may belong to the fraction or to its top: add brackets")
    return algebra.quotient(context, context.value(above, atom), context.value(below, atom), atom)


def _binomial(context: Context, atom: Atom) -> sp.Expr:
    counts = [context.number(part, atom) for part in atom.parts]
    for count in counts:
        _require_small(count, atom)
    return sp.binomial(*counts, evaluate=all(count.is_Integer for count in counts))


def _root(context: Context, atom: Atom) -> sp.Expr:
    radicand, degree, *_ = [*(context.number(part, atom) for part in atom.parts), sp.Integer(2)]
    exponent = algebra.quotient(context, sp.S.One, degree, atom)
    if degree.is_odd and not radicand.is_nonnegative:
        sign = branch(radicand < 0, sp.S.NegativeOne, sp.S.One)
        return sign * _norm_of_number(radicand) ** exponent
    return algebra.power(context, radicand, exponent, atom)


_CONSTRUCTS = {r"\frac": _fraction, r"\binom": _binomial, r"\sqrt": _root}


def _bracketed(context: Context, atom: Atom) -> tuple[sp.Expr, Sequence[Atoms]]:
    if BRACKETS[atom.text] != atom.closer:
        raise atom.refusal(f"{atom.text} is closed by {atom.closer}: make the two match")
    if atom.text in _BRACKETS:
        return _BRACKETS[atom.text](context, atom), atom.sups
    if atom.sub is not None and spelled(atom.sub) != "+":
        raise atom.refusal(f"the subscript {spelled(atom.sub)} is not read on a bracket: put it on a name")
    is_raised_plus = bool(atom.sups) and spelled(atom.sups[0]) == "+"
    if atom.sub is not None or is_raised_plus:
        return sp.Max(context.number(atom.parts[0], atom), 0, evaluate=False), atom.sups[is_raised_plus:]
    return context.value(atom.parts[0], atom), atom.sups


def _rounded(context: Context, atom: Atom) -> sp.Expr:
    if atom.sub is not None:
        raise atom.refusal("a subscript is not read on a floor or a ceiling: remove it")
    number = context.number(atom.parts[0], atom)
    rounding = sp.floor if atom.text == r"\lfloor" else sp.ceiling
    return rounding(number, evaluate=number.is_Rational or bool(number.is_integer))


def _absolute(context: Context, atom: Atom) -> sp.Expr:
    inner = only(with_bars_paired(atom.parts[0]))
    if inner and inner.text == r"\lvert" and inner.parts and not inner.has_scripts:
        return _norm(context, replace(atom, parts=inner.parts))
    value = context.value(atom.parts[0], atom)
    if value.is_Matrix or atom.sub is not None:
        raise atom.refusal(r"single bars are read only around a number: write \|x\| or \det")
    return _norm_of_number(value)


def _norm_of_number(number: sp.Expr) -> sp.Expr:
    """Left to itself, sympy takes the modulus of what it cannot see to be real."""
    return sp.Abs(number, evaluate=number.is_Rational)


def _norm(context: Context, atom: Atom) -> sp.Expr:
    value, kind = context.value(atom.parts[0], atom), spelled(atom.sub or ()) or "2"
    if not value.is_Matrix:
        if kind != "2":
            raise atom.refusal(r"this is a norm of a number: declare a vector \in \mathbb{R}^d, or write |x|")
        return _norm_of_number(value)
    is_frobenius = kind in ("F", r"\mathrm{F}") and not context.knows(Name("F"))
    if 1 not in value.shape and not is_frobenius:
        raise atom.refusal(r"of a matrix's norms only \|A\|_F is read: write this one out")
    vector = value if value.cols == 1 or is_frobenius else value.T
    if kind == "2" or is_frobenius:
        return sp.sqrt(sp.Trace(vector.T * vector))
    if kind in ("1", r"\infty"):
        limit = context.binding(Atom("i", atom.at, "letter"), sp.S.One, vector.rows).limits[-1]
        return over(sp.Sum if kind == "1" else MaxOver, _norm_of_number(vector[limit.symbol - 1, 0]), limit)
    return algebra.power(context, _form(context, vector, vector, atom), sp.S.Half, atom)


def _inner_product(context: Context, atom: Atom) -> sp.Expr:
    vectors = [context.value(item, atom) for item in listed(atom.parts[0])]
    if len(vectors) != 2 or not vectors[0].is_Matrix or len(set(map(algebra.shape_of, vectors))) > 1:
        raise atom.refusal(r"an inner product takes two vectors of one size: declare them \in \mathbb{R}^d")
    left, right = vectors
    return sp.Trace(left.T * right) if atom.sub is None else _form(context, left, right, atom)


def _form(context: Context, left: sp.Expr, right: sp.Expr, atom: Atom) -> sp.Expr:
    """left^T V right, where V is the atom's subscript."""
    weight = context.value(atom.sub or (), atom)
    if not weight.is_Matrix or weight.shape != (left.rows, left.rows):
        raise atom.refusal(r"below a norm stands 1, 2, \infty or a square matrix of its size: write it out")
    return sp.Trace(left.T * weight * right)


_BRACKETS: dict[str, Callable[[Context, Atom], sp.Expr]] = {
    r"\lfloor": _rounded,
    r"\lceil": _rounded,
    r"\lvert": _absolute,
    r"\lVert": _norm,
    r"\langle": _inner_product,
}
