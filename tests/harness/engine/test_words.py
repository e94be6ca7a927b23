"""A result states whole ranges, in words and numbers."""

from dataclasses import dataclass

import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import verify
from verify.search.instances.words import declared

UNIT, SMALL = st.floats(0, 1), st.integers(1, 5)
IN_UNIT, IN_SMALL = "real numbers from 0 to 1", "whole numbers from 1 to 5"


@dataclass
class Arm:
    mean: float
    pulls: int


@st.composite
def budgets(draw):
    rounds = draw(SMALL)
    spent = draw(st.integers(0, rounds))
    return rounds, spent


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        (st.floats(0, 1, exclude_min=True), f"{IN_UNIT}, without 0"),
        (st.lists(UNIT, min_size=2), f"lists of 2 or more items ({IN_UNIT})"),
        (arrays(float, (2, 3), elements=UNIT), f"arrays of 2 by 3 entries ({IN_UNIT})"),
        (st.builds(Arm, UNIT, pulls=SMALL), f"Arm, made from (mean: {IN_UNIT}; pulls: {IN_SMALL})"),
        (st.builds(lambda gap: gap / 2, UNIT), f"values computed from (gap: {IN_UNIT})"),
        (SMALL.filter(lambda n: n % 2), f"{IN_SMALL}, where they meet a condition"),
        (st.sampled_from([i / 2 for i in range(99)]), "one of 99 numbers from 0 to 49"),
        (st.sampled_from([min, max]), "one of min, max"),
        (st.integers(2, 2), "exactly 2"),
        (
            verify.strategies.episodic_mdps(max_states=3, max_actions=2, max_steps=2),
            "episodic MDPs with 2 to 3 states, 2 actions and 2 steps",
        ),
        (
            budgets(),
            f"budgets, made from (rounds: {IN_SMALL}; spent: whole numbers from 0 to 5, within ends that "
            "other draws set)",
        ),
        (
            verify.strategies.bandits(max_arms=3) | st.none(),
            "Bernoulli bandits with 2 to 3 arms or exactly None",
        ),
    ],
)
def test_what_a_strategy_declares(strategy, words):
    assert declared(strategy) == words


@pytest.mark.parametrize(
    "strategy",
    [
        st.recursive(UNIT, lambda inner: st.lists(inner, max_size=2)),
        st.deferred(lambda: SMALL),
        st.dictionaries(st.text(max_size=2), UNIT),
        st.sets(SMALL),
        st.fractions(0, 1),
        st.permutations([1, 2, 3]),
        SMALL.flatmap(lambda n: arrays(float, n, elements=UNIT)),
    ],
)
def test_no_strategy_is_shown_as_code(strategy):
    assert not any(code in declared(strategy) for code in ("lambda", "=", "_", "...", "invalid"))


def test_nothing_is_cut_off(judge):
    names = [f"field_with_a_long_name_{i}" for i in range(15)]
    given = {"case": st.fixed_dictionaries(dict.fromkeys(names, SMALL)), "arm": st.builds(Arm, UNIT, SMALL)}
    result = judge(
        verify.always, lambda case, arm: verify.at_most(0, 1), given, budget=verify.Budget(instances=99)
    )
    case, arm = result.evidence["ranges"].values()
    assert all(
        f"{name}: {IN_SMALL}" in case["declared"] and f"{name} 1 to 5" in case["searched"] for name in names
    )
    assert arm["searched"] == "mean 0 to 1, pulls 1 to 5"
