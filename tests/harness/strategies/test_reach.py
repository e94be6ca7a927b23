"""The wider strategies refute bounds that hold on the narrower ones."""

import pytest

import hcb
import verify
from verify import strategies

FEW = verify.Budget(instances=300)


def verdict(function, strategy):
    return verify.audit(verify.always("a", {"problem": strategy}, budget=FEW)(function))[0].verdict


@pytest.mark.parametrize(("signed", "expected"), [(False, "supported"), (True, "refuted")])
def test_a_round_of_linucb_costs_at_most_1_only_without_negative_means(signed, expected):
    def claim(problem):
        return verify.at_most(hcb.simulate("linucb", problem, 1, 0).regret[-1], 1)

    assert verdict(claim, strategies.linear_problems(signed=signed)) == expected


@pytest.mark.parametrize(("changing", "expected"), [(False, "supported"), (True, "refuted")])
def test_a_learner_meets_few_contexts_only_if_the_arms_seldom_change(changing, expected):
    def claim(problem):
        contexts = set()

        class Watching:
            def __init__(self, spec, rng):
                pass

            def select(self, context):
                contexts.add(context.tobytes())
                return 0

            def update(self, context, action, feedback):
                pass

        hcb.simulate(Watching, problem, 20, 0)
        return verify.at_most(len(contexts), 7)

    assert verdict(claim, strategies.linear_problems(signed=True, changing=changing)) == expected


@pytest.mark.parametrize(("signed", "expected"), [(False, "supported"), (True, "refuted")])
def test_values_span_twice_the_horizon_with_signed_rewards(signed, expected):
    def claim(problem):
        values = problem.q_values()
        return verify.at_most(values.max() - values.min(), 1 / (1 - problem.discount))

    assert verdict(claim, strategies.discounted_mdps(signed=signed)) == expected
