"""Find the kind of problem that a user's reference plays, and the algorithm that it defines there."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hcb.protocol.spec import build_spec, parameters_of
from verify.conformance.algorithm import Algorithm, Stage, find, sample
from verify.conformance.catalogue import NAMES
from verify.conformance.decisions import chances_of
from verify.conformance.guard import Hang, bind
from verify.conformance.matches import drawing, follow, play, start
from verify.conformance.own.draws import TWINS, Sampled, needs_copies
from verify.conformance.own.scores import Scored, Unfit
from verify.conformance.settings import with_settings
from verify.conformance.variants import forgetful
from verify.errors import UsageError
from verify.execution.loading import Named

# One algorithm for each kind of problem, and whether the reference must have `select` to count as playing it.
# Code for one arm often takes k arms too, and the reverse, so only an action can show that k are meant.
KINDS = ("cucb", True), ("ucb", False), ("cucb", False), ("linucb", False), ("hc-ucb", False), ("ovi", True)
RANDOMISED_KINDS = "softmax", "lints"


class _Inconsistent(UsageError):
    """The reference runs on this kind of problem, but its scores cannot judge it."""


def adopt(make: Callable[..., Any], settings: Mapping[str, Any], extra: Collection[str]) -> Algorithm:
    """The kind is its `plays` attribute or, without one, the first whose rounds it can follow.

    Its scores must explain its own play. If they do not, or it has none, it must be randomised.
    """
    declared = getattr(make.__wrapped__ if isinstance(make, Named) else make, "plays", None)
    if declared is not None and declared not in NAMES:
        raise UsageError(f"the reference's plays = {declared!r} must be one of {', '.join(NAMES)}")
    scored = [(declared, find(declared).game.kind == "episodic")] if declared else KINDS
    attempts = [(kind, partial(_by_scores, selects=selects)) for kind, selects in scored]
    attempts = [attempt for attempt in attempts if not find(attempt[0]).randomised]
    drawn = [kind for kind in ([declared] if declared else RANDOMISED_KINDS) if find(kind).randomised]
    # Unless it is set, a parameter of its own must not pass for the spec's field of that name.
    unset = vars(build_spec({}, 1, {}, parameters_of(make))).keys() - {"delta"}
    parameters = {key: value for key, value in parameters_of(make).items() if key in unset or key in settings}
    refusals: dict[str, UsageError] = {}
    inconsistent = None
    for kind, attempt in [*attempts, *((kind, partial(_by_draws)) for kind in drawn)]:
        if inconsistent and kind not in drawn:
            continue
        base = _stripped(find(kind), parameters, bool(declared))
        try:
            fitted = with_settings(base, settings, extra)
            return attempt(bind(make, fitted.passed), base, fitted)
        except UsageError as error:
            if isinstance(error.__cause__, Hang):
                raise
            inconsistent = inconsistent or (error if isinstance(error, _Inconsistent) else None)
            refusals[kind] = error
    tried = "; ".join(f"as {kind}, {error}" for kind, error in refusals.items())
    raise inconsistent or UsageError(f"the reference fits no kind of problem: {tried}")


def _stripped(base: Algorithm, parameters: Mapping[str, Any], declared: bool) -> Algorithm:
    """What is left of a built-in algorithm when its rule is the user's: its game and its runs."""
    own = {key: value for key, value in parameters.items() if key not in ("rounds", *base.protocol.menus)}
    base = replace(base, late_conventions={}, fit=None, control=None, parameters={**base.parameters, **own})
    if declared:
        return replace(base, passed=tuple(key for key in base.passed if key not in own))
    # Some references are defined for rewards of 0 or 1 alone, and take others without a word.
    settings = {"rewards": "binary"} if base.randomised and base.game.kind == "bandit" else {}
    return replace(
        base, parameters=own, limits={}, passed=("alpha", "ridge") * base.randomised, settings=settings
    )


def _by_scores(make: Callable[..., Any], base: Algorithm, fitted: Algorithm, selects: bool) -> Algorithm:
    stage = fitted.stages["decisions"]
    for constrained in (True, False):
        maker, failures = partial(Scored, make, constrained), []
        for case in (sample(stage.menus, seed) for seed in range(8)):
            reference = start(maker, game := fitted.setup(case))
            if not (reference.guarded.has("upper_bounds") or reference.guarded.has("q_values")):
                raise _Inconsistent(
                    "a reference needs upper_bounds(context), the scores that it maximises, unless it plays "
                    "arms or rows and draws them with rng"
                )
            if not reference.guarded.has("select") and (not selects or game.kind == "episodic"):
                round = game.pose(reference)
                shape, meant = game.read(round.context)
                some = np.zeros(shape, int) if game.kind == "episodic" else np.arange(case.get("k", 1))
                round.action = meant[0] if meant is not ... else some if game.action.shape else 0
                game.judge(reference, round)
                reference.update(round.context, round.action, game.answer(reference, round))
                continue
            plain = fitted.setup({**case, "restore": False, "delay": 0})
            if (run := play(make, plain, {"": maker}, stage.rounds)).broken:
                raise Unfit(str(run.broken).replace("learner", "reference", 1)) from run.broken
            failures += [run.failure.fault] if run.failure else []
        if not failures:
            return replace(base, conventions={"": maker}, variants=forgetful(maker))
    raise _Inconsistent(
        "the reference fails a check against itself, so its upper_bounds (and on trees, its cost_bounds) do "
        f"not explain what it selects: {failures[0]}"
    )


def _by_draws(make: Callable[..., Any], base: Algorithm, fitted: Algorithm) -> Algorithm:
    stage, twins = fitted.stages["decisions"], partial(Sampled, make, False)
    randomised = copies = False
    for seed in range(8):
        game = fitted.setup({**sample(stage.menus, seed), "restore": False})
        if (run := play(make, game, {}, 20)).broken:
            raise Unfit(str(run.broken).replace("learner", "reference", 1)) from run.broken
        for t, (reference, round) in enumerate(follow(twins, run)):
            copies = copies or (t % 10 == 5 and needs_copies(reference, round.context))
            randomised |= chances_of(reference, round, drawing(game)).p.max() < TWINS / (TWINS + 1)
    if not randomised:
        raise _Inconsistent("the reference plays alike from every rng, so it needs upper_bounds(context)")
    stages = {
        name: Stage(stage.about, -(-stage.runs // 3), min(stage.rounds, 1500), stage.menus)
        for name, stage in base.stages.items()
    }
    return replace(base, conventions={"": partial(Sampled, make, copies)}, variants={}, stages=stages)
