"""The hypotheses in scope that bear on a display, each at the indices where it is needed."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.claims.places import Malformed
from verify.latex.meaning.assumed import Outline, in_doubt, outline_of, relations_of
from verify.latex.meaning.binders import bearing_on
from verify.latex.meaning.context import Context, Limits, Notes
from verify.latex.meaning.letters import domain
from verify.latex.meaning.names import Name
from verify.latex.meaning.scope import Declaration, Hypothesis
from verify.latex.meaning.sequences import Use, require_names_apart, uses_in

MAX_INSTANCES = 40  # Of one hypothesis. This ends a recurrence that is stated in two of them.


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
    while True:
        bearing = {each: outline for each, outline in outlines.items() if _bears(context, outline, mentions)}
        if not (instances := _missing(context, bearing, uses, found)):
            break
        for instance in instances:
            outline = outlines[instance.hypothesis]
            _require_unbound(context, instance.hypothesis, outline.fixed - in_display)
            found[instance] = _relations(context, instance, outline)
            uses = list(dict.fromkeys(uses + uses_in(context, found[instance])))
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


def _bears(context: Context, outline: Outline, mentions: Counter[Declaration]) -> bool:
    about = {outline.met_by} if outline.met_by and mentions[outline.met_by] == 1 else outline.about
    return not about.isdisjoint(context.symbols.declared)


def _missing(
    context: Context, outlines: Mapping[Hypothesis, Outline], uses: list[Use], found: Collection[_Instance]
) -> list[_Instance]:
    needed = [each for item in outlines.items() for each in _instances(context, *item, uses)]
    if missing := [instance for instance in dict.fromkeys(needed) if instance not in found]:
        return missing
    # With no term in use, |a_t| <= B still says that B >= 0.
    taken = {instance.hypothesis for instance in found}
    return [_Instance(each) for each, outline in outlines.items() if outline.positions and each not in taken]


def _instances(
    context: Context, hypothesis: Hypothesis, outline: Outline, uses: list[Use]
) -> list[_Instance]:
    """A hypothesis about each term by itself is needed at just the terms that are in use."""
    if not outline.free:
        return [_Instance(hypothesis)]
    if outline.positions is None:
        is_needed = any(use.sequence in outline.about for use in uses)
        return [_over_the_displays_range(context, hypothesis, outline)] if is_needed else []
    instances: list[_Instance] = []
    for use in uses:
        if use.sequence in outline.positions:
            indices = tuple(use.indices[place] - shift for place, shift in outline.positions[use.sequence])
            # Whether a_{t+1} <= 1 says anything of a_1 depends on where t starts.
            may_be_early = not all(i.is_positive or i.is_Symbol for i in indices)
            is_shifted = any(shift != 0 for _, shift in outline.positions[use.sequence])
            if len(instances) > MAX_INSTANCES or (is_shifted and may_be_early and not outline.has_range):
                raise _needs_a_range(hypothesis, outline.free[0])
            instances.append(_Instance(hypothesis, indices, bearing_on(sp.Tuple(*indices), use.limits)))
    return instances


def _needs_a_range(hypothesis: Hypothesis, index: Name) -> Malformed:
    return hypothesis.atoms[0].refusal(rf"this needs a range: add \text{{ for }} {index} = 1, \dots, n")


def _over_the_displays_range(context: Context, hypothesis: Hypothesis, outline: Outline) -> _Instance:
    """Each free index runs as the display's sums of that letter do, or is the display's own free index."""
    if any(each.parameters and each.is_in_a_space for each in outline.about):
        raise hypothesis.atoms[0].refusal(
            "this ties vectors or matrices of a sequence together, which is not read: name each one, or "
            "declare its index so that it holds at that one"
        )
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
            raise _needs_a_range(hypothesis, name)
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
