"""Fit an algorithm's cases to a user's settings."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import hcb
from hcb.protocol.inputs import integer, positive, real, reals, switch
from hcb.protocol.interface import REWARDS
from verify.conformance.algorithm import Algorithm, Stage
from verify.errors import UsageError

MIN_RIDGE = 0.01
MAX_DISCOUNT = 1 - 1e-9
MAX_SIZES = {"arms": 1000, "dim": 200, "states": 50, "actions": 50, "steps": 50, "levels": 10}
# The fields of a case that are the check's own business.
_STYLES = {"payouts", "features", "correlation", "signal", "trees", "starts", "terminals", "spread"}


def names_of(algorithm: Algorithm) -> list[str]:
    fields = [name for name in algorithm.stages["decisions"].menus if name not in _STYLES]
    features = ["feature_scale"] * ("dim" in fields)
    options = ["rewards", "tolerance", "restore", *["delay"] * algorithm.takes_delay]
    return [*algorithm.parameters, "rounds", *fields, *features, *options]


def with_settings(
    algorithm: Algorithm, settings: Mapping[str, Any], extra: Collection[str] = ()
) -> Algorithm:
    """The algorithm under these settings. `extra` are parameters that only the learner has."""
    known = names_of(algorithm)
    extra = [name for name in extra if name not in known]
    for key in settings:
        if key not in known and key not in extra:
            raise UsageError(f"cannot set {key}: here you can set {', '.join([*known, *extra])}")
    fixed = dict(settings)
    chosen = {key: fixed.pop(key) for key in (*algorithm.parameters, *extra) if key in fixed}
    try:
        chosen |= {
            key: real(key, chosen[key], *algorithm.limits[key]) for key in chosen.keys() & algorithm.limits
        }
        options = _read_options(algorithm, fixed)
        fixed, chosen = _read_fields(fixed), vars(hcb.Spec(**chosen))
    except hcb.InputError as error:
        raise UsageError(str(error)) from None
    parameters = {**algorithm.parameters, **chosen}
    stages = algorithm.stages_for(parameters) if algorithm.stages_for else algorithm.stages
    narrowed = {name: _narrow(stage, fixed) for name, stage in stages.items()}
    for size in "arms", "actions":
        if (name := f"many-{size}") in stages and narrowed[name].menus[size] != stages[name].menus[size]:
            del narrowed[name]
    return replace(
        algorithm,
        stages=narrowed,
        conventions={**algorithm.conventions, **(algorithm.late_conventions if options.get("delay") else {})},
        parameters=parameters,
        passed=(*algorithm.passed, *chosen, *(fixed.keys() & {"alpha", "ridge"})),
        settings={**algorithm.settings, **options},
    )


def _narrow(stage: Stage, fixed: Mapping[str, Any]) -> Stage:
    """With these fields fixed in every case, and the other menus cut to agree with them."""
    menus = {"rounds": (stage.rounds, 2 * stage.rounds, 10 * stage.rounds), **stage.menus}
    menus |= {key: (value,) for key, value in fixed.items()}
    if "k" in fixed and "arms" not in fixed:
        menus["arms"] = tuple(fixed["k"] + more for more in (1, 2, 4, 9))
    if menus.get("blocks") == (True,) and "dim" in fixed:
        sizes = menus["arms"] if "arms" in fixed else range(2, fixed["dim"] + 1)
        if not (arms := tuple(arms for arms in sizes if fixed["dim"] % arms == 0)):
            raise UsageError("with blocks, dim must be a multiple of the number of arms, which is 2 or more")
        menus["arms"] = arms
    return replace(stage, menus=menus)


def _read_options(algorithm: Algorithm, fixed: dict[str, Any]) -> dict[str, Any]:
    """Take out the settings that are no part of a spec or a menu. An MDP's `rewards` may be its table."""
    readers: dict[str, Any] = {
        "tolerance": lambda key, value: max(real(key, value, 0, 1), 1e-12),
        "delay": lambda key, value: integer(key, value, 0, 1000),
        "restore": switch,
        "feature_scale": lambda key, value: positive(key, value, 1e4),
    }
    options = {key: read(key, fixed.pop(key)) for key, read in readers.items() if key in fixed}
    if isinstance(fixed.get("rewards", ""), str) or not algorithm.game.tells_rewards:
        allowed = REWARDS[: REWARDS.index(algorithm.rewards) + 1]
        if "rewards" in fixed:
            options["rewards"] = kind = fixed.pop("rewards")
            if not (isinstance(kind, str) and kind in allowed):
                raise UsageError(f"rewards must be {' or '.join(allowed)} for this algorithm, not {kind!r}")
    return options


def _read_fields(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as plain data, checked as a spec checks them."""
    fixed = dict(settings)
    if isinstance(fixed.get("thresholds"), int | float):
        fixed["thresholds"] = [fixed["thresholds"]]
    if "rewards" in fixed:
        fixed["rewards"] = reals("rewards", fixed["rewards"], 3, low=0, high=1)
        for key, size in zip(("steps", "states", "actions"), fixed["rewards"].shape, strict=True):
            if fixed.setdefault(key, size) != size:
                raise UsageError(f"rewards has {size} {key}, not {fixed[key]}")
    for key in fixed.keys() & {"blocks", "warm_start"}:
        fixed[key] = switch(key, fixed[key])
    if "discount" in fixed:
        fixed["discount"] = real("discount", fixed["discount"], 0, MAX_DISCOUNT)
    if "limit" in fixed:
        fixed["limit"] = integer("limit", fixed["limit"] or 0)
    fixed = {key: np.asarray(value).tolist() for key, value in vars(hcb.Spec(**fixed)).items()}
    sizes = {**fixed, "levels": len(fixed.get("thresholds", ()))}
    for key, limit in MAX_SIZES.items():
        if sizes.get(key, 0) > limit:
            raise UsageError(f"a check takes at most {limit} {key}, not {sizes[key]}")
    if fixed.get("k", 0) > fixed.get("arms", MAX_SIZES["arms"]):
        raise UsageError(f"k = {fixed['k']} is more than the number of arms")
    if fixed.get("ridge", math.inf) < MIN_RIDGE:
        raise UsageError(
            f"ridge = {fixed['ridge']:g} is below {MIN_RIDGE}, where rounding would pass for a fault"
        )
    return fixed
