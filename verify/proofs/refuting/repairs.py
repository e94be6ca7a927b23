"""Carry out one stage of a plan, in floats, on many points at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.kernel.terms import TOTALS, subterms
from verify.proofs.refuting import matrices
from verify.proofs.refuting.estimates import Estimate, Layout, Mask, Rows, name_of
from verify.proofs.refuting.plans import DEFINITE, Constraint, Move, Stage
from verify.proofs.refuting.solving import entries_in
from verify.proofs.refuting.unknowns import names_in

Repair = Callable[[Floats], None]  # It changes the points in place.
Only = tuple[int, float] | None  # One binder, by its place among the others, and one value of its index.

_INSIDE = 1e-13  # How far a move passes a bound, so that rounding does not undo it.
_STRICTLY_INSIDE = 1e-9
_NEWTON_STEPS = 10
_MOST_UNKNOWNS = 100  # Of Newton's method, whose cost grows with their cube.


def repair_for(stage: Stage, layout: Layout, trial: Floats) -> Repair:
    """The cheapest method that does best on some trial points, which it repairs."""
    methods = list(_methods(stage, layout))
    tries = []
    for method in methods:
        method(points := trial.copy())
        count = _count_inside(stage, Estimate(points, layout)) if len(methods) > 1 else 0
        tries.append((count, method, points))
        if count == trial.shape[1]:
            break
    _, best, trial[:] = max(tries, key=itemgetter(0))
    return best


def _count_inside(stage: Stage, estimate: Estimate) -> int:
    missed = sum(estimate.violation(c.formula, lenient=True) for c in stage.constraints)
    return int((missed + np.zeros(estimate.points.shape[1]) == 0).sum())


def _methods(stage: Stage, layout: Layout) -> Iterator[Repair]:
    yield partial(_at_once, stage.moves, layout)
    recurrent = [move for move in stage.moves if _is_recurrent(move, stage)]
    plain = [move for move in stage.moves if move not in recurrent]
    nesting = max((len(move.where.binders) for move in recurrent), default=0)
    for level in (0, -1)[:nesting]:
        for way in (1, -1):
            yield partial(_in_turn, plain, recurrent, level, way, layout)
    rows = np.concatenate([np.r_[layout.blocks[name].span] for name in sorted(stage.names)])
    if stage.equations and len(rows) <= _MOST_UNKNOWNS:
        yield partial(_by_newton, stage, rows, layout)


def _is_recurrent(move: Move, stage: Stage) -> bool:
    """Whether it runs over an index, and reads other terms that its stage settles."""
    others = (x for x in entries_in(move.value) if x is not move.target)
    totals = (u for u in subterms(move.value) if u.head in TOTALS)
    is_own_range = all(binder.head == "all" for binder in move.where.binders)
    return bool(move.where.binders and is_own_range and names_in(*others, *totals) & stage.names)


def _at_once(moves: Sequence[Move], layout: Layout, points: Floats, only: Only = None) -> None:
    for move in moves:
        if move.where.relation.head in DEFINITE:
            _make_definite(move, layout, points)
        else:
            _make(move, layout, points, only)


def _in_turn(
    plain: Sequence[Move], recurrent: Sequence[Move], level: int, way: int, layout: Layout, points: Floats
) -> None:
    """A recurrence, one index after another."""
    _at_once(plain, layout, points)
    scopes = (_inside(move.where, Estimate(points, layout))[0] for move in recurrent)
    indices = np.unique(np.concatenate([scope.indices[-1 - level].ravel() for scope in scopes]))
    for index in indices[::way].tolist():
        _at_once([*recurrent, *recurrent[:-1]], layout, points, (level, index))


def _make(move: Move, layout: Layout, points: Floats, only: Only) -> None:
    scope, reached = _inside(move.where, Estimate(points, layout), only)
    relation, value, old = move.where.relation, scope(move.value), scope(move.target)
    wanted = reached & np.isfinite(value)
    if relation.head != "==":
        excess = scope(relation.parts[0]) - scope(relation.parts[1])
        wanted = wanted & (excess >= 0 if relation.head == "<" else excess > 0)
        value = _past(value, np.sign(value - old), move)
    everywhere = np.arange(points.shape[1])
    wanted, rows, columns, value, old = np.broadcast_arrays(
        wanted, scope.rows(move.target), everywhere, value, old
    )
    layout.work += 10_000 + 5 * wanted.size
    places, value = (rows[wanted], columns[wanted]), value[wanted]
    if relation.head != "==" and move.target.loose.bit_count() < len(move.where.binders):
        order = np.argsort(abs(value - old[wanted]), kind="stable")  # Of several moves, the longest wins.
        places, value = (places[0][order], places[1][order]), value[order]
    points[places] = value


def _past(bound: Floats, way: Floats, move: Move) -> Floats:
    is_strict = move.where.relation.head == "<"
    beyond = bound + way * abs(bound) * (_STRICTLY_INSIDE if is_strict else _INSIDE)
    if move.target.head != "whole":
        return beyond
    return np.where(way == 0, bound, way * np.ceil(way * (beyond if is_strict else bound)))


def _make_definite(move: Move, layout: Layout, points: Floats) -> None:
    """The target is a summand of the matrix that must be definite."""
    estimate = Estimate(points, layout)
    total, target = estimate(move.value)[0], estimate(move.target)[0]
    layout.work += 100 * total.size
    upper = np.triu(total) + matrices.transpose(np.triu(total, 1))
    is_fine = (matrices.least_eigenvalue(upper) >= 0)[..., None, None]
    value = np.where(is_fine, upper, matrices.absolute(upper)) + (target - total)
    indices = np.arange(float(total.shape[-1]))
    rows = layout.blocks[name_of(move.target)].rows(indices[:, None], indices[None, :])
    points[rows] = np.moveaxis(value, 0, -1)


def _by_newton(stage: Stage, rows: Rows, layout: Layout, points: Floats) -> None:
    """Gauss-Newton steps. On a Bellman equation they are policy iteration."""
    _at_once(stage.moves, layout, points)
    active = np.arange(points.shape[1])
    for _ in range(_NEWTON_STEPS):
        residuals = _residuals(stage, layout, points[:, active])
        scale = abs(points[rows][:, active]).max(axis=0) + 1e-100
        is_off = abs(residuals).max(axis=0, initial=0) > 4e-15 * scale
        if not is_off.any():
            return
        active, residuals, step = active[is_off], residuals[:, is_off], 1e-5 * scale[is_off]
        probes = np.repeat(points[:, None, active], len(rows), axis=1)
        probes[rows, range(len(rows))] += step
        nearby = _residuals(stage, layout, probes.reshape(len(points), -1))
        slopes = (nearby.reshape(len(residuals), len(rows), -1) - residuals[:, None]) / step
        layout.work += probes.size + 10 * slopes.size
        points[np.ix_(rows, active)] -= _least_squares(np.moveaxis(slopes, -1, 0), residuals.T).T
    points[np.ix_(rows, active)] = np.nan  # A small residual may hide a large error.


def _least_squares(slopes: Floats, residuals: Floats) -> Floats:
    normal = matrices.transpose(slopes) @ slopes
    ridge = 1e-15 * matrices.largest(normal)[:, None, None] * np.eye(slopes.shape[-1])
    return (matrices.inverse(normal + ridge) @ (matrices.transpose(slopes) @ residuals[..., None]))[..., 0]


def _residuals(stage: Stage, layout: Layout, points: Floats) -> Floats:
    """A row for each equation at each of its indices."""
    estimate, count, found = Estimate(points, layout), points.shape[1], []
    for equation in stage.equations:
        scope, reached = _inside(equation, estimate)
        left, right = map(scope, equation.relation.parts)
        found.append((np.where(reached, left - right, 0) + np.zeros(count)).reshape(-1, count))
    return np.concatenate(found)


def _inside(constraint: Constraint, scope: Estimate, only: Only = None) -> tuple[Estimate, Mask]:
    """The scope of its relation, and which of the indices there are in range."""
    reached = np.ones((1, 1), bool)
    for level, binder in enumerate(constraint.binders):
        index = only[1] if only and level == only[0] % len(constraint.binders) else None
        scope, in_range = scope.under(binder, index)
        reached = reached[..., None, :, :] & in_range
    return scope, reached
