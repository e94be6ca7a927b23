"""The hypotheses in scope that bear on a display, each at the indices where it is needed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.assumed import Outline, in_doubt, outline_of, relations_of
from verify.latex.meaning.binders import bearing_on
from verify.latex.meaning.context import Context, Limits, Notes
from verify.latex.meaning.letters import domain
from verify.latex.meaning.scope import Declaration, Hypothesis
from verify.latex.meaning.sequences import Use, require_names_apart, uses_in


class _Instance(NamedTuple):
    hypothesis: Hypothesis
    indices: tuple[sp.Expr, ...] = ()  # The values of its free indices.
    limits: Limits = ()


def hypotheses_for(context: Context, formulas: Sequence[sp.Basic]) -> list[Boolean]:
    """One that shares no symbol with the formulas, even by way of others, cannot change a verdict."""
    outlines = dict(_outlines(context))
    mentions = Counter(declaration for outline in outlines.values() for declaration in outline.about)
    in_display, uses = set(context.symbols.declared), uses_in(context, formulas)
    found: dict[_Instance, list[Boolean]] = {}
    count = -1
    while count < len(found):
        count = len(found)
        for hypothesis, outline in outlines.items():
            about = {outline.met_by} if outline.met_by and mentions[outline.met_by] == 1 else outline.about
            if about.isdisjoint(context.symbols.declared):
                continue
            _require_unbound(context, hypothesis, outline.fixed - in_display)
            for instance in _instances(context, hypothesis, outline, uses):
                if instance not in found:
                    found[instance] = _relations(context, instance, outline)
                    uses += uses_in(context, found[instance])
    require_names_apart(context, uses)
    order = {hypothesis: position for position, hypothesis in enumerate(outlines)}
    in_order = sorted(found, key=lambda instance: order[instance.hypothesis])
    return [relation for instance in in_order for relation in found[instance]]


def _outlines(context: Context) -> Iterator[tuple[Hypothesis, Outline]]:
    """A `let` that cannot be read matters only to the claims that use its name."""
    for hypothesis in context.scope.hypotheses:
        try:
            yield hypothesis, outline_of(context, hypothesis)
        except ValueError:
            if not hypothesis.declares or hypothesis.declares in context.symbols.declared:
                raise


def _instances(
    context: Context, hypothesis: Hypothesis, outline: Outline, uses: list[Use]
) -> list[_Instance]:
    """A hypothesis about each term by itself is needed at just the terms that are in use."""
    if not outline.free:
        return [_Instance(hypothesis)]
    if outline.positions is None:
        is_needed = any(use.sequence in outline.about for use in uses)
        return [_over_the_displays_range(context, hypothesis, outline)] if is_needed else []
    instances = []
    for use in uses:
        if use.sequence in outline.positions:
            indices = tuple(use.indices[position] for position in outline.positions[use.sequence])
            instances.append(_Instance(hypothesis, indices, bearing_on(sp.Tuple(*indices), use.limits)))
    return instances or [_Instance(hypothesis)]  # With no term in use, |a_t| <= B still says that B >= 0.


def _over_the_displays_range(context: Context, hypothesis: Hypothesis, outline: Outline) -> _Instance:
    """Each free index runs as the display's sums of that letter do, or is the display's own free index."""
    indices: list[sp.Expr] = []
    limits: Limits = ()
    for name in outline.free:
        ranges = [*{bearing_on(each[-1].symbol, each) for each in context.notes.ranges.get(name, ())}]
        if name in context.notes.free and not ranges and _covers_the_display(context, hypothesis, outline):
            indices.append(context.notes.free[name])
        elif name not in context.notes.free and [len(each) for each in ranges] == [1]:
            indices.append(ranges[0][0].symbol)
            limits += ranges[0]
        else:
            raise hypothesis.atoms[0].refusal(
                rf"this ties terms together, so it needs a range: add \text{{ for }} {name} = 1, \dots, n"
            )
    return _Instance(hypothesis, tuple(indices), limits)


def _covers_the_display(context: Context, hypothesis: Hypothesis, outline: Outline) -> bool:
    """Whether, at the display's own indices, it has each term of its sequences that the display has."""
    own = replace(context, scope=hypothesis.scope, notes=Notes(free=dict(context.notes.free)))
    stated = uses_in(own, relations_of(own, hypothesis))
    return all(
        use in stated for use in uses_in(context, context.notes.sides) if use.sequence in outline.about
    )


def _relations(context: Context, instance: _Instance, outline: Outline) -> list[Boolean]:
    hypothesis, first = instance.hypothesis, (sp.S.One,) * len(outline.free)
    own = Context(context.evaluate, hypothesis.scope, context.symbols, limits=instance.limits)
    if hypothesis.declares and first and not instance.indices:
        return in_doubt([domain(own, hypothesis.declares, first).is_inhabited], hypothesis.atoms[0])
    bound = dict(zip(outline.free, instance.indices or first, strict=True))
    return relations_of(replace(own, bound=bound), hypothesis)


def _require_unbound(context: Context, hypothesis: Hypothesis, indices: frozenset[Declaration]) -> None:
    for index in indices:
        if index.name in context.notes.ranges:
            raise hypothesis.atoms[0].refusal(
                f"{index.name} is declared, so this holds at that one index, and the display runs over "
                rf"others: add \text{{ for }} {index.name} = 1, \dots, n"
            )
