"""The strategies that users write. These tests also cover every use of Hypothesis's private API."""

import math
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import verify
from verify.claims import encoding
from verify.search.instances.drawing import draw

UNIT = st.floats(0, 1)


@dataclass
class Counter:
    count: int


@st.composite
def ordered_pairs(draw, assume):
    a, b = draw(st.integers(0, 50)), draw(st.integers(0, 50))
    assume(a < b)
    return a, b


# A strategy, what all its values satisfy, and what only some do.
CASES = {
    "lists": (st.lists(UNIT, max_size=9), lambda x: len(x) <= 9, lambda x: sum(x) > 3),
    "long lists": (
        st.lists(UNIT, min_size=1000, max_size=1000),
        lambda x: len(x) == 1000,
        lambda x: x[-1] > 0.5,
    ),
    "tuples": (st.tuples(st.booleans(), UNIT), lambda x: 0 <= x[1] <= 1, lambda x: x[0] and x[1] > 0.9),
    "one_of": (st.none() | st.integers(3, 9) | UNIT, lambda x: x is None or x <= 9, lambda x: x == 7),
    "composite": (ordered_pairs(hypothesis.assume), lambda x: x[0] < x[1], lambda x: x[0] > 30),
    "our assume": (ordered_pairs(verify.assume), lambda x: x[0] < x[1], lambda x: x[0] > 30),
    "filter": (st.integers(0, 999).filter(lambda n: n % 7 == 3), lambda x: x % 7 == 3, lambda x: x > 900),
    "flatmap": (
        st.integers(1, 5).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n)),
        lambda x: max(x) <= len(x),
        lambda x: sum(x) > 12,
    ),
    "builds": (st.builds(Counter, st.integers(0, 99)), lambda x: x.count < 100, lambda x: x.count > 90),
    "sampled_from": (st.sampled_from(range(40)), lambda x: x in range(40), lambda x: x == 23),
    "unique": (
        st.lists(st.integers(0, 9), unique=True),
        lambda x: len(set(x)) == len(x),
        lambda x: len(x) > 6,
    ),
    "sets": (st.sets(st.integers(0, 20), min_size=2), lambda x: len(x) >= 2, lambda x: {3, 4} <= x),
    "dictionaries": (
        st.dictionaries(st.integers(0, 5), UNIT),
        lambda x: len(x) <= 6,
        lambda x: x.get(2, 0) > 0.5,
    ),
    "permutations": (
        st.permutations(range(4)),
        lambda x: sorted(x) == [0, 1, 2, 3],
        lambda x: x == [3, 1, 0, 2],
    ),
    "text": (st.text("ab", max_size=6), lambda x: set(x) <= {"a", "b"}, lambda x: "bab" in x),
    "any text": (st.text(), lambda x: isinstance(x, str), lambda x: not x.isascii()),
    "fractions": (st.fractions(0, 1), lambda x: 0 <= x <= 1, lambda x: Fraction(1, 4) < x < Fraction(1, 3)),
    "exclude_min": (st.floats(0, 1, exclude_min=True), lambda x: x > 0, lambda x: x < 1e-300),
    "width": (st.floats(0, 1, width=32), lambda x: float(np.float32(x)) == x, lambda x: 0.3 < x < 0.32),
    "allow_nan": (st.floats(allow_nan=True), math.isfinite, lambda x: x < -1e6),
    "any integer": (st.integers(), lambda x: type(x) is int, lambda x: -20 < x < -10),
    "small in a wide range": (st.floats(0, 1e9), lambda x: 0 <= x <= 1e9, lambda x: 0 < x < 0.3),
    "huge": (st.floats(0, 1e300), lambda x: 0 <= x <= 1e300, lambda x: x > 1e299),
    "arrays": (
        arrays(float, (2, 3), elements=UNIT),
        lambda x: x.shape == (2, 3),
        lambda x: x[1, 2] - x[0, 1] > 0.5,
    ),
    "recursive": (
        st.recursive(UNIT, st.lists, max_leaves=4),
        lambda x: isinstance(x, float | list),
        lambda x: x == [[]],
    ),
    "shared": (st.tuples(*[st.shared(UNIT, key="a")] * 2), lambda x: x[0] == x[1], lambda x: x[0] > 0.9),
    "bandits": (verify.strategies.bandits(), lambda x: max(x.means) <= 1, lambda x: min(x.means) > 0.3),
}


@pytest.mark.parametrize("name", CASES)
def test_values_keep_their_limits_and_their_choices_draw_them_again(name):
    strategy, valid, _ = CASES[name]
    random = Random(0)
    drawn = [
        i for _ in range(3 if name == "long lists" else 60) if (i := draw({"x": strategy}, None, random))
    ]
    assert drawn
    for instance in drawn:
        assert valid(instance.values["x"])
        assert encoding.encode(draw({"x": strategy}, instance.script).values) == encoding.encode(
            instance.values
        )


@pytest.mark.parametrize("name", [name for name in CASES if name != "long lists"])
def test_the_search_reaches_a_small_part_of_each_strategy(judge, name):
    strategy, _, rare = CASES[name]
    assert judge(verify.always, lambda x: verify.at_most(rare(x), 0), {"x": strategy}).verdict == "refuted"


@pytest.mark.parametrize("name", verify.strategies.__all__)
def test_problems_are_saved_and_read_back(name):
    needed = (
        (0.1, 10)
        if name == "scales"
        else ()
        if name.endswith(("problems", "mdps", "bandits", "cascades"))
        else (3,)
    )
    strategy = getattr(verify.strategies, name)(*needed)
    data = encoding.encode(draw({"x": strategy}, None, Random(1)).values)
    assert encoding.encode(encoding.decode(data)) == data


@pytest.mark.parametrize(
    ("strategy", "use"), [(st.data(), lambda x: x.draw(UNIT)), (st.randoms(), lambda x: x.random())]
)
def test_a_strategy_that_draws_during_the_claim_is_a_clear_error(judge, strategy, use):
    result = judge(verify.always, lambda x: verify.at_most(use(x), 0.5), {"x": strategy})
    assert result.verdict == "error"
    assert "use st.composite" in result.reason


def test_every_call_gets_an_unchanged_instance(judge):
    def spoil(rng, items, counter):
        items.append(0)
        counter.count += 1
        return verify.at_most(len(items) + counter.count, 2)

    given = {"items": st.just([]), "counter": st.builds(Counter, st.just(0))}
    result = judge(verify.with_probability, spoil, given, failure=0.1, budget=verify.Budget(samples=200))
    assert result.verdict == "supported"


def test_sampled_objects_keep_their_identity(judge):
    one = Counter(1)
    result = judge(verify.always, lambda x: verify.equal(x is one, True), {"x": st.sampled_from([one])})
    assert result.verdict == "supported"
