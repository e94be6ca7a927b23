"""Find the family of problems that a user's reference plays, and the algorithm that it defines there."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from hcb.protocol.spec import build_spec, parameters_of
from verify.conformance.algorithm import Algorithm, Maker, find, sample
from verify.conformance.bandit.own import SampledArms
from verify.conformance.catalogue import NAMES
from verify.conformance.decisions import chances_of
from verify.conformance.discounted.own import SampledSteps
from verify.conformance.distribution import run_test
from verify.conformance.episodic.own import ScoredPolicies
from verify.conformance.guard import Guarded, Hang, bind
from verify.conformance.hierarchical.own import ScoredPaths
from verify.conformance.linear.own import SampledRows
from verify.conformance.matches import Match, drawing, follow, play, start
from verify.conformance.own.draws import TWINS, Sampled, draws_in_update, needs_copies
from verify.conformance.own.scores import Manner, Scored, Unfit
from verify.conformance.own.snapshot import Snapshot
from verify.conformance.settings import with_settings
from verify.conformance.variants import forgetful
from verify.errors import UsageError
from verify.execution.loading import Named

TRIAL_RUNS = 8  # In which a reference plays against itself.


@dataclass(frozen=True)
class Role:
    """A built-in algorithm, whose game and runs serve a user's reference."""

    algorithm: str
    wrapper: type[Scored] | type[Sampled]
    selects: bool = False  # Whether the reference must have `select` to count as playing it.
    settings: Mapping[str, Any] = field(default_factory=dict)
    lends_parameters: bool = (
        False  # Whether the algorithm's stay in the spec, though `plays` does not name it.
    )


ROLES = (
    # Code for one arm often takes k arms too, and the reverse, so only an action can show that k are meant.
    Role("cucb", Scored, selects=True),
    Role("ucb", Scored),
    Role("cucb", Scored),
    Role("linucb", Scored),
    Role("hc-ucb", ScoredPaths),
    Role("ovi", ScoredPolicies),
    # Some references are defined for rewards of 0 or 1 alone, and take others without a word.
    Role("softmax", SampledArms, settings={"rewards": "binary"}),
    Role("lints", SampledRows),
    Role("q-learning", SampledSteps, lends_parameters=True),
)


class _Inconsistent(UsageError):
    """The reference runs on this kind of problem, but its scores cannot judge it."""


class _Unfollowable(UsageError):
    """The reference runs on this kind of problem, but what it plays does not follow from a history."""


def adopt(make: Callable[..., Any], settings: Mapping[str, Any], extra: Collection[str]) -> Algorithm:
    """The kind is its `plays` attribute or, without one, the first whose rounds it can follow.

    Its scores must explain its own play. If they do not, or it has none, it must be randomised.
    """
    declared = getattr(make.__wrapped__ if isinstance(make, Named) else make, "plays", None)
    if declared is not None and declared not in NAMES:
        raise UsageError(f"the reference's plays = {declared!r} must be one of {', '.join(NAMES)}")
    # Unless it is set, a parameter of its own must not pass for the spec's field of that name.
    unset = vars(build_spec({}, 1, {}, parameters_of(make))).keys() - {"delta"}
    parameters = {key: value for key, value in parameters_of(make).items() if key in unset or key in settings}
    refusals: dict[str, UsageError] = {}
    inconsistent = None
    for role in [_role_of(declared)] if declared else ROLES:
        base = _stripped(role, parameters, bool(declared))
        if inconsistent and not base.randomised:
            continue
        try:
            fitted = with_settings(base, settings, extra)
            attempt = _by_draws if base.randomised else _by_scores
            return attempt(bind(make, fitted.passed), role, base, fitted)
        except UsageError as error:
            if isinstance(error, _Unfollowable) or isinstance(error.__cause__, Hang):
                raise
            inconsistent = inconsistent or (error if isinstance(error, _Inconsistent) else None)
            refusals[role.algorithm] = error
    tried = "; ".join(f"as {name}, {error}" for name, error in refusals.items())
    raise inconsistent or UsageError(f"the reference fits no kind of problem: {tried}")


def require_fair(make: Callable[..., Any], algorithm: Algorithm, seed: int, depth: float) -> None:
    """A randomised reference must pass a test against itself."""
    if _fails_itself(make, algorithm, seed, depth):
        raise _Unfollowable(
            "the reference fails a check against itself: its update must learn from the action that it is "
            "given and draw nothing, and its select must draw afresh from rng"
        )


def _fails_itself(make: Callable[..., Any], algorithm: Algorithm, seed: int, depth: float) -> bool:
    plain = replace(algorithm, settings={**algorithm.settings, "restore": False})
    test = run_test(make, plain, seed, 1e-5, depth)
    return test.refuted or bool(test.failed)


def _role_of(name: str) -> Role:
    def nature(algorithm: Algorithm) -> tuple[type, bool]:
        return algorithm.game, algorithm.randomised

    alike = next(role for role in ROLES if nature(find(role.algorithm)) == nature(find(name)))
    return Role(name, alike.wrapper)


def _stripped(role: Role, parameters: Mapping[str, Any], declared: bool) -> Algorithm:
    """What is left of a built-in algorithm when its rule is the user's: its game and its runs."""
    base = find(role.algorithm)
    own = {key: value for key, value in parameters.items() if key not in ("rounds", *base.protocol.menus)}
    base = replace(base, variants={}, late_conventions={}, fit=None, formulas=(), control=None)
    if declared or role.lends_parameters:
        passed = tuple(key for key in base.passed if key not in own)
        return replace(base, parameters={**base.parameters, **own}, passed=passed)
    passed = ("alpha", "ridge") * base.randomised
    return replace(base, parameters=own, limits={}, passed=passed, settings=role.settings)


def _by_scores(make: Callable[..., Any], role: Role, base: Algorithm, fitted: Algorithm) -> Algorithm:
    """In the first manner under which its scores explain its own play."""
    assert issubclass(role.wrapper, Scored)
    game = fitted.setup(sample(fitted.protocol.menus, 0))
    reference = start(partial(role.wrapper, make, Manner()), game)
    if not reference.has_scores():
        raise _Inconsistent(
            "a reference needs upper_bounds(context), the scores that it maximises, unless it draws its "
            "actions with rng"
        )
    if not (reference.guarded.has("select") or role.selects):
        return _adopted(base, _tried_without_select(partial(role.wrapper, make, Manner()), fitted), Manner())
    refusals: list[UsageError] = []
    for manner in role.wrapper.manners:
        try:
            runs = _against_itself(
                make, partial(role.wrapper, make, manner, selects=manner.keeps != "nothing"), fitted
            )
        except (Unfit, _Inconsistent) as refusal:
            refusals.append(refusal)
            continue
        if manner.keeps == "its choices" and _keeps_only_a_clock(make, runs):
            manner = replace(manner, keeps="a clock")
        return _adopted(base, partial(role.wrapper, make, manner), manner)
    raise next((refusal for refusal in refusals if isinstance(refusal, _Inconsistent)), refusals[0])


def _adopted(base: Algorithm, maker: Maker, manner: Manner) -> Algorithm:
    symptoms = base.symptoms if manner.constrained else {}
    return replace(base, conventions={"": maker}, variants=forgetful(maker), symptoms=symptoms)


def _tried_without_select(maker: Maker, fitted: Algorithm) -> Maker:
    for seed in range(TRIAL_RUNS):
        reference = start(maker, game := fitted.setup(sample(fitted.stages["decisions"].menus, seed)))
        round = game.pose(reference)
        round.action = game.any_action(round.context)
        game.judge(reference, round)
        reference.update(round.context, round.action, game.answer(reference, round))
    return maker


def _against_itself(make: Callable[..., Any], maker: Maker, fitted: Algorithm) -> list[Match]:
    """Short runs and, since `select` may matter only late, a long one."""
    stages = [fitted.stages["decisions"]] * TRIAL_RUNS + [fitted.stages["long-runs"]] * (
        not fitted.slow_start
    )
    runs = []
    for seed, stage in enumerate(stages):
        game = fitted.setup({**sample(stage.menus, seed), "restore": False})
        runs.append(run := _unbroken(play(make, game, {"": maker}, stage.rounds)))
        if _loses_count(maker, run):
            raise _Inconsistent("the reference's upper_bounds stay infinite when it is told its own play")
        if run.failure:
            raise _Inconsistent(
                "the reference fails a check against itself, so its upper_bounds (and on trees, its "
                f"cost_bounds) do not explain what it selects: {run.failure.fault}"
            )
    if 2 * sum(bool(run.forgone) for run in runs) > len(runs):
        raise _Inconsistent("the reference keeps its choices in select, so it must not break ties at random")
    return runs


def _loses_count(maker: Maker, run: Match) -> bool:
    """Infinite scores allow any play, so passing under them shows nothing."""
    for reference, round in follow(maker, replace(run, history=run.history[:50])):
        if (
            round.scores is not None
            and (np.isposinf(reference.upper_bounds(round.context)) > np.isposinf(round.scores)).any()
        ):
            return True
    return False


def _unbroken(run: Match) -> Match:
    if run.broken:
        raise Unfit(str(run.broken).replace("learner", "reference", 1)) from run.broken
    return run


def _keeps_only_a_clock(make: Callable[..., Any], runs: list[Match]) -> bool:
    """Whether what `select` changes in its attributes depends on the round alone, in all these runs."""
    changes: set[tuple[int, frozenset[tuple[str, bytes]]]] = set()

    def attributes(guarded: Guarded) -> frozenset[tuple[str, bytes]]:
        return frozenset((name, Snapshot(value).state) for name, value in vars(guarded.learner).items())

    with contextlib.suppress(Exception):  # What cannot be looked into may keep anything.
        for run in runs[:TRIAL_RUNS]:
            guarded = Guarded(make, run.game, 0, "reference")
            for t, round in enumerate(run.decided):
                before = attributes(guarded)
                guarded.select(round.context)
                changes.add((t, attributes(guarded) - before))
                guarded.update(round.context, round.action, round.feedback)
        return any(change for _, change in changes) and len(changes) == len({t for t, _ in changes})
    return False


def _by_draws(make: Callable[..., Any], role: Role, base: Algorithm, fitted: Algorithm) -> Algorithm:
    assert issubclass(role.wrapper, Sampled)
    wrapper = role.wrapper
    stage, twins = fitted.stages["decisions"], partial(wrapper, make, False, False)
    randomised = copies = draws_later = False
    for seed in range(TRIAL_RUNS):
        game = fitted.setup({**sample(stage.menus, seed), "restore": False})
        for t, (reference, round) in enumerate(follow(twins, _unbroken(play(make, game, {}, 20)))):
            copies = copies or (t % 10 == 5 and needs_copies(reference, round.context))
            draws_later = draws_later or (t % 10 == 5 and draws_in_update(reference, round))
            randomised |= chances_of(reference, round, drawing(game)).p.max() < TWINS / (TWINS + 1)
    if role.wrapper.must_draw and not (randomised or draws_later):
        raise _Inconsistent("the reference plays alike from every rng, so it needs upper_bounds(context)")
    stages = {
        name: replace(stage, runs=-(-stage.runs // 3), rounds=min(stage.rounds, 1500))
        for name, stage in base.stages.items()
    }

    def rule(states: bool) -> dict[str, Any]:
        return {"conventions": {"": partial(wrapper, make, copies, states)}, "has_chances": states}

    # Probabilities that it does not bear out itself, such as estimates, are left aside.
    states = reference.guard.takes("probabilities", 1)
    states = states and not _fails_itself(make, replace(fitted, **rule(True)), 0, 0.05)
    if draws_later and _fails_itself(make, replace(fitted, **rule(states)), 0, 1 / 3):
        raise _Unfollowable(
            "a reference that draws in update cannot be followed: what it plays depends on those draws, and "
            "the learner's are not known. Draw in select, or check against a built-in algorithm"
        )
    return replace(base, **rule(states), stages=stages)
