"""KL-UCB: the largest q with n kl(m, q) <= log t."""

import numpy as np

from verify.conformance.bandit.index import index_algorithm, index_formula
from verify.conformance.decisions import Array


def largest(m: Array, level: Array) -> Array:
    """In y = -log(1 - q), kl(m, q) is convex and nearly straight. So Newton's method descends from above."""
    m = np.minimum(np.maximum(m, 1e-12), 1 - 1e-12)
    target = level - m * np.log(m) - (1 - m) * np.log1p(-m)  # For -m log q + (1 - m) y.
    pinsker = np.minimum(m + np.sqrt(level / 2) + 1e-9, 1)
    with np.errstate(divide="ignore"):
        y = np.minimum(target / (1 - m), -np.log1p(-pinsker))
    q, least = -np.expm1(-y), -np.log1p(-m)
    for _ in range(40):
        step = np.maximum((1 - m) * y - m * np.log(q) - target, 0) / np.maximum(1 - m / q, 1e-13)
        y = np.maximum(y - step, least)
        before, q = q, -np.expm1(-y)
        if (before - q).max() < 1e-9:
            break
    return q


def bisected(m: Array, level: Array, steps: int, end: float) -> Array:
    """A point of what so many halvings leave of [m, 1], from its low `end` 0 to its high end 1."""
    m = np.minimum(np.maximum(m, 1e-12), 1 - 1e-12)
    width = (1 - m) / 2**steps
    return m + width * (np.minimum((largest(m, level) - m) // width, 2**steps - 1) + end)


INDEX = index_formula("kl_bound(m, log(t) / n)", functions={"kl_bound": largest, "bisected": bisected})
OTHERS = {
    "log t has a term 3 log log t": "kl_bound(m, (log(t) + 3 * log(maximum(log(t), 1))) / n)",
    "log t is log(1 + t log(t)^2)": "kl_bound(m, log(1 + t * log(t) ** 2) / n)",
    "log10 is used for the natural log": "kl_bound(m, log10(t) / n)",
    "kl is in bits": "kl_bound(m, log(2) * log(t) / n)",
    "log t is doubled": "kl_bound(m, 2 * log(t) / n)",
    "the horizon is used in the logarithm": "kl_bound(m, log(T) / n)",
    "kl is the Gaussian one, 2 (q - m)^2": "m + sqrt(log(t) / (2 * n))",
}
for steps in range(1, 9):
    for end, point in {0: "low end", 0.5: "middle", 1: "high end"}.items():
        rough = f"the root is found too roughly: bisection stops after {steps} step{'s' * (steps > 1)}"
        OTHERS[f"{rough}, at the {point} of its interval"] = f"bisected(m, log(t) / n, {steps}, {end})"
ALGORITHM = index_algorithm(INDEX, OTHERS, clocked=True, rewards="unit", fit=None)
