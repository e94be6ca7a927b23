"""Put a fitted parameter, the variants that fit and the settings that help into one sentence."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from verify.conformance.algorithm import Algorithm, Maker
from verify.conformance.settings import names_of
from verify.conformance.variants import retuned

NO_CAUSE = "none fits: no known variant explains the learner's runs, nor does any small change that was tried"
MANY_FIT = "several changes to a formula fit the learner's runs equally well, so none is named"
CUT = "a value is cut"
MOST_NAMED = 4  # Causes that the runs cannot tell apart.
KNOWN_FACTORS = {
    math.log(10) ** -0.5: "as with log10",
    math.log(2) ** -0.5: "as with log2",
    2.0: "so it is doubled",
    0.5: "so it is halved",
    2**0.5: "as with a further 2 under the root",
    0.5**0.5: "as with a 2 missing under the root",
}
Passes = Callable[[Mapping[str, Any]], bool]  # Whether further runs pass with these settings added.


def scaled(algorithm: Algorithm, maker: Maker, factor: float) -> Maker:
    """The reference with the number that its `fit` names multiplied."""
    assert algorithm.fit
    if algorithm.fit.scaled:
        return algorithm.fit.scaled(maker, factor)
    name = str(algorithm.fit.parameter)
    return retuned(
        maker, **{name: lambda spec: min(factor * getattr(spec, name), algorithm.range_of(name)[1])}
    )


def fixed_value(algorithm: Algorithm) -> float | None:
    """That of the fitted parameter, if it is the same in every case."""
    name = algorithm.fit.parameter or "" if algorithm.fit else ""
    values = {algorithm.parameters.get(name)} - {None} or set(algorithm.protocol.menus.get(name, ()))
    return values.pop() if len(values) == 1 else None


def roundings(unit: float, factor: float) -> list[float]:
    """Factors near this one whose multiple of `unit` is a round number, the roundest first."""
    power = 10.0 ** math.floor(math.log10(value := factor * unit))
    roundest = min((step * power for step in (1, 2, 5, 10)), key=lambda near: abs(near - value))
    return [near / unit for near in (roundest, *(float(f"{value:.{digits}g}") for digits in range(1, 7)))]


def sentence(
    algorithm: Algorithm,
    settings: Mapping[str, Any],
    factor: float | None,
    variants: list[str],
    passes: Passes,
) -> str:
    parts = ["; or ".join(dict.fromkeys(variants))] if variants else []
    if factor is not None:
        parts = [_fitted(algorithm, factor, passes), *(f"or {part}" for part in parts)]
    helps: dict[str, Any] = {}
    explained = any(not part.startswith(CUT) for part in parts)  # Cutting rewards may be by design.
    for key, value in _candidates(algorithm, settings, explained):
        if key not in helps and f"{key}=" not in "".join(parts) and passes({key: value}):
            helps[key] = value
    for key, trouble in {
        "restore": "state is lost in a restore",
        "delay": "late feedback is mishandled",
    }.items():
        parts += [f"{trouble}, since further runs pass without `--set {key}`"] * (
            helps.pop(key, None) is not None
        )
    if helps:
        parts = parts or [NO_CAUSE]
        parts.append(
            "further runs pass with " + ", or with ".join(f"`--set {k}={v}`" for k, v in helps.items())
        )
    return "; ".join(parts) or NO_CAUSE


def _fitted(algorithm: Algorithm, factor: float, passes: Passes) -> str:
    assert algorithm.fit
    wanted = fixed_value(algorithm) or 1.0
    found = next(value * wanted for value in roundings(wanted, factor) if abs(value / factor - 1) < 5e-5)
    shown = next(
        near for digits in range(2, 9) if abs((near := round(factor, digits)) - 1) > 10**-digits > 0 < near
    )
    numbers = {"found": found, "wanted": wanted, "percent": 100 * found, "wanted_percent": 100 * wanted}
    text = algorithm.fit.finding.format(factor=shown, **numbers)
    if text.startswith("the bonus"):
        text += "".join(f", {why}" for known, why in KNOWN_FACTORS.items() if math.isclose(factor, known))
    name, found = algorithm.fit.parameter, float(f"{found:.6g}")
    # A learner that takes the parameter from the check would follow it, and be as far off as before.
    if name and fixed_value(algorithm) and passes({name: found}):
        text += f"; try `--set {name}={found:g}`"
    return text


def _candidates(
    algorithm: Algorithm, settings: Mapping[str, Any], explained: bool
) -> Iterator[tuple[str, Any]]:
    yield from ((key, 0) for key in ("restore", "delay") if settings.get(key))
    others: list[tuple[str, Any]] = [("ridge", 1), ("alpha", 1)]
    others += [("warm_start", 1), ("blocks", 1)] * (not (explained and algorithm.randomised))
    others += [("feature_scale", 1)] * (settings.get("feature_scale", 1) > 1)
    if not explained and not algorithm.slow_start:  # These blunt the check, so they hide known faults too.
        kind = algorithm.settings.get("rewards", algorithm.game.rewards)
        others += [
            ("rewards", narrower)
            for narrower in {"real": ("unit", "binary"), "unit": ("binary",)}.get(kind, ())
        ]
    if not (explained or algorithm.randomised):
        others += [("tolerance", tie) for tie in (0.001, 0.01) if tie > settings.get("tolerance", 0)]
    yield from (
        pair for pair in others if pair[0] in names_of(algorithm) and settings.get(pair[0]) != pair[1]
    )
