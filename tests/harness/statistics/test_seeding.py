"""Claims that take their randomness from somewhere other than `rng`."""

import random
from random import seed as imported_seed

import numpy as np
import pytest
from hypothesis import strategies as st
from numpy.random import default_rng

import hcb
import verify
from verify import at_most, with_probability

GIVEN = {"n": st.integers(1, 100)}
BUDGET = verify.Budget(instances=100, samples=400)
# Each is a standard normal if its seed is taken as random. It passes 1 with probability 0.16.
SEEDED = {
    "default_rng": lambda rng, n: default_rng(n).normal(),
    "a bit generator": lambda rng, n: np.random.Generator(np.random.Philox([n, 7])).normal(),
    "RandomState": lambda rng, n: np.random.RandomState(n).normal(),
    "np.random.seed": lambda rng, n: np.random.seed(n) or np.random.normal(),  # noqa: NPY002
    "random.seed": lambda rng, n: random.seed(n) or random.gauss(),
    "random.Random": lambda rng, n: random.Random(f"run {n}").gauss(),
    "beside an idle rng": lambda rng, n: 0 * rng.random() + default_rng(n).normal(),
    "RandomState in part": lambda rng, n: 0.28 * rng.normal() + 0.96 * np.random.RandomState([n, 1]).normal(),
    "in part": lambda rng, n: 0.28 * rng.normal() + 0.96 * default_rng(n).normal(),
}
SHARED = default_rng(0)
UNSEEDED = {
    "np.random": lambda: np.random.normal(),  # noqa: NPY002
    "random": random.gauss,
    "a module's generator": SHARED.normal,
}


def tail(audited, draw, radius, given=GIVEN):
    def claim(rng, **arguments):
        return at_most(draw(rng, *arguments.values()), radius)

    return audited(with_probability, claim, given, failure=0.2, budget=BUDGET)


@pytest.mark.parametrize("name", SEEDED)
def test_an_unlucky_seed_refutes_nothing_but_a_false_claim_still_falls(audited, name):
    true, false = (tail(audited, SEEDED[name], radius) for radius in (1, -1))
    assert (true.verdict, false.verdict) == ("inconclusive", "refuted")
    assert all("seeds a generator itself" in result.reason for result in (true, false))


@pytest.mark.parametrize(
    ("draw", "given"),
    [
        (lambda rng, n: imported_seed(n) or random.gauss(), GIVEN),
        (lambda rng, n: hcb.simulate("random", hcb.Bandit([0, 1]), 100, n).regret[-1] / 5 - 10, GIVEN),
        (lambda rng, own: own.normal(), {"own": GIVEN["n"].map(default_rng)}),
        (SEEDED["default_rng"], {"seed": GIVEN["n"]}),
    ],
)
def test_other_ways_to_a_repeated_draw_are_noticed(audited, draw, given):
    result = tail(audited, draw, 1, given)
    assert result.verdict == "inconclusive"
    assert "seeds a generator itself" in result.reason


def test_a_lucky_seed_supports_nothing(audited):
    result = tail(audited, lambda rng, n: default_rng(0).normal(), 0.2)  # The draw is 0.126.
    assert result.verdict == "inconclusive"
    assert "ignores rng" in result.reason


def test_a_seed_that_builds_the_instance_is_part_of_it(audited):
    assert tail(audited, SEEDED["in part"], 1, {"seed": GIVEN["n"]}).verdict == "refuted"


def test_seeds_that_come_from_rng_are_not_remarked_on(audited):
    for draw in (
        lambda rng, n: default_rng([rng.integers(2**63), 0]).normal(),
        lambda rng, n: rng.spawn(1)[0].normal(),
    ):
        results = [tail(audited, draw, radius) for radius in (2, -1)]
        assert [result.verdict for result in results] == ["supported", "refuted"]
        assert not any("seed" in result.reason or "rng" in result.reason for result in results)


def test_a_claim_with_no_randomness_is_taken_at_its_word(audited):
    assert [tail(audited, lambda rng, n: n, radius).verdict for radius in (100, 50)] == [
        "supported",
        "refuted",
    ]


@pytest.mark.parametrize("name", UNSEEDED)
def test_independent_draws_from_elsewhere_keep_their_verdicts(audited, name):
    true, false = (tail(audited, lambda rng, n: UNSEEDED[name](), radius) for radius in (2, -1))
    assert (true.verdict, false.verdict) == ("supported", "refuted")
    assert "do not come from rng" in true.reason


def test_the_libraries_are_left_as_they_were(audited):
    def draws():
        return (
            default_rng(1).random(),
            np.random.RandomState(1).rand(),
            random.Random(1).random(),
            random.seed,
        )

    before = draws()
    tail(audited, SEEDED["default_rng"], 1)
    assert draws() == before


@pytest.mark.parametrize(("radius", "verdict"), [(1, "supported"), (-1, "refuted")])
def test_putting_a_generator_back_as_it_was_sets_no_seed(audited, radius, verdict):
    def draw(rng, n):
        np.random.set_state(np.random.get_state())  # noqa: NPY002
        return rng.normal()

    result = tail(audited, draw, radius)
    assert (result.verdict, "seed" in result.reason) == (verdict, False)
