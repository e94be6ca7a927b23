"""Generated learners: each plays its plain run, raises as that does, or is refused with its own line."""

import random

import numpy as np
import pytest

import hcb

from .compiled_pairs import learner, outcome, rounds_in_python

ROUNDS, STATEMENTS = 30, 6
DTYPES = {
    "a": "float",
    "b": "float",
    "i": "int",
    "m": "bool",
    "c": "np.int8",
    "u": "np.uint8",
    "f": "np.float32",
}
START = "; ".join(f"self.{name} = (rng.random(5) * 9 // 2).astype({dtype})" for name, dtype in DTYPES.items())
START += "; self.x, self.k, self.rate = 0.5, 3, 0.1"
# In a form, S stands for a number, V for a vector, A for an attribute's array, and O for an operator.
OPERATORS = "+ - * / + - * / // % ** < >= == & |".split()  # noqa: SIM905
LEAVES = {
    "S": [
        "self.t",
        "arm",
        "reward",
        "self.x",
        "self.k",
        "self.rate",
        "0",
        "2",
        "-3",
        "0.3",
        "A[arm]",
        "A[0]",
    ],
    "V": ["A", "A", "A[::-1]", "self.n", "self.s"],
}
FORMS = {
    "S": [
        *["(S O S)"] * 6,
        *("(-S)", "abs(S)", "int(S)", "float(S)", "max(S, S)", "min(V)", "round(S, 1)", "(S if S else S)"),
        *("math.sqrt(S)", "math.exp(S)", "np.log(S)", "V.sum()", "V.max()", "V.mean()", "np.argmax(V)"),
        *("V[arm]", "(V @ V)", "max(range(5), key=lambda j: V[j])", "sum(V)"),
    ],
    "V": [
        *["(V O V)", "(V O S)", "(S O V)"] * 3,
        *(
            "np.sqrt(V)",
            "np.exp(V)",
            "np.abs(V)",
            "np.maximum(V, S)",
            "np.where(V > S, V, S)",
            "np.cumsum(V)",
        ),
        *("np.sort(V)", "np.clip(V, 0, 3)", "V[np.argsort(V)]", "np.full(5, S)", "V.astype(float)"),
    ],
}
STATEMENT_FORMS = [
    *["self.log.append(float(S))", "self.log.append(float(V[arm]))"] * 3,
    *("A[arm] = S", "A[arm] += S", "A += V", "A *= S", "A[1:] -= A[:-1]", "A = V", "A[V > S] = S"),
    *("self.x = S", "self.k = self.k * 3 + arm"),
]


def expand(form, depth, draw):
    def part(letter):
        if letter == "A":
            return f"self.{draw.choice(list(DTYPES))}"
        if letter == "O":
            return draw.choice(OPERATORS)
        if letter in FORMS:
            return expand(
                draw.choice((FORMS if draw.random() < depth / 2 else LEAVES)[letter]), depth - 1, draw
            )
        return letter

    return "".join(map(part, form))


def build(statements):
    return learner("return self.rng.integers(5)", START, "\n".join(statements))


def generated(seed):
    """Statements that Python can play, and perhaps a last one that it cannot."""
    draw, statements = random.Random(seed), []
    while len(statements) < STATEMENTS:
        statement = expand(draw.choice(STATEMENT_FORMS), 2, draw)
        is_last = len(statements) == STATEMENTS - 1
        if not isinstance(outcome(build([*statements, statement]), 1 if is_last else ROUNDS), str):
            statements.append(statement)
    return [*statements, *(f"self.log.append(float(self.{name}[arm]))" for name in DTYPES)]


def verdict(seed):
    plain = build(statements := generated(seed))
    with rounds_in_python() as count:
        found = outcome(hcb.compiled(plain), ROUNDS)
    if isinstance(found, str) and found.startswith("InputError: cannot compile mine.py, line"):
        return "refused"
    np.testing.assert_equal(found, outcome(plain, ROUNDS), err_msg="\n".join(statements))
    return "in Python" if sum(count) > ROUNDS / 2 else "compiled"


@pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(8), marks=pytest.mark.thorough, id="a few"),
        pytest.param(range(8, 200), marks=pytest.mark.slow, id="many"),
    ],
)
def test_a_generated_learner_plays_its_plain_run(seeds):
    verdicts = [verdict(seed) for seed in seeds]
    assert verdicts.count("compiled") >= len(seeds) / 3, "Python agrees with itself: that tests nothing"
