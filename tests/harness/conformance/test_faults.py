"""Every fault is caught from actions alone, and named if it is a known one. Right learners pass."""

import pytest

import verify

UNKNOWN = "no known variant"
FAULTS = {
    "ucb1": {
        "counts swapped": "the count and the round are swapped",
        "bonus lost": "the bonus is lost",
        "first pull not counted": "first pull is not counted",
        "mean divided twice": "divided by the count twice",
        "no root": "square root is dropped",
        "nan": "NaN",
        "log10": "log10",
        "clipped": "clipped at 1",
        "horizon": "the horizon is used",
        "cold": "warm start",
        "t + 2": "a count is off by one",
        "t + 1 at times": UNKNOWN,
        "rewards rounded": "rewards=binary",
        "halved at 256": UNKNOWN,
    },
    "ucb": {"delta ignored": "the horizon is used", "n + 1": "n + 1", "bonus 2% large": "1.02 times"},
    "cucb": {"one arm updated": UNKNOWN, "clipped": "clipped at 1", "mean divided twice": "count twice"},
    "linucb": {
        "no root": "square root is dropped",
        "inverse starts wrong": "the inverse starts at ridge I",
        "first dim arms": "first dim arms",
        "nan": "NaN",
        "ridge ignored": "ridge is ignored",
        "alpha inside": "alpha is inside",
        "bonus lost": "the bonus is lost",
        "bonus 2% large": "1.02 times",
        "diagonal": "V + diag(x * x)",
        "feedback clipped": "rewards=unit",
        "stops at 1000": UNKNOWN,
    },
    "hc-ucb": {
        "no prior term": "norm_bound is dropped",
        "no union": "no union bound",
        "log10": "log10",
        "doubled": "doubled",
        "leaf's width": "leaf's width",
        "every second update": "every second update",
        "last level unchecked": "last level is unchecked",
        "reversed": "reversed",
        "log-det": "log-det radius",
        "union over H": "over H regressions",
        "no constraints": "constraints are ignored",
        "pessimistic": "upper bounds",
        "fallback by reward": "fallback",
        "fallback by sum": "fallback",
        "costs at the leaf": UNKNOWN,
        "margin": UNKNOWN,
    },
    "evi": {
        "starts at H": "starts at H",
        "one successor": "one successor",
        "no S": "factor S",
        "doubled": "doubled",
        "log10": "log10",
        "steps pooled": "share their counts",
        "best first": UNKNOWN,
        "first rewards": UNKNOWN,
        "idle at the end": UNKNOWN,
    },
    "ovi": {
        "starts at H": "starts at H",
        "one successor": "one successor",
        "no 3": "factor 3",
        "no T": "number of episodes",
        "no sd": "sd(U)",
        "no gap term": "(U - D)",
        "H - h + 1": "H - h + 1",
        "capped by steps": UNKNOWN,
        "lower lacks phi": UNKNOWN,
    },
}
RIGHT = {
    "ucb1": ["t + 1", "float32", "random ties"],
    "ucb": ["last tie"],
    "cucb": ["sets", "float32", "random ties"],
    "linucb": ["batch", "float32", "float32 batch", "random ties"],
    "hc-ucb": ["float32", "float32 batch", "random ties", "strict", "generous"],
    "evi": ["float32", "idle elsewhere"],
    "ovi": ["float32", "random ties", "idle elsewhere"],
}


def pairs(table):
    return [(algorithm, twist) for algorithm, twists in table.items() for twist in twists]


def by_cost(cases):
    """A few run by default, and one of each other algorithm in CI. The rest are slow."""
    firsts = {(algorithm, next(iter(twists))) for algorithm, twists in FAULTS.items()}
    for case in cases:
        quick = case in firsts and case[0] in ("ucb1", "linucb")
        yield pytest.param(
            *case, marks=[] if quick else pytest.mark.thorough if case in firsts else pytest.mark.slow
        )


@pytest.mark.usefixtures("judging_only")
@pytest.mark.parametrize(("algorithm", "twist"), list(by_cost(pairs(FAULTS))))
def test_a_fault_is_caught_and_named(learner, algorithm, twist):
    result = verify.check(learner(algorithm, twist), algorithm)[-1]
    assert result.verdict == "refuted"
    assert result.evidence["rounds_with_scores"] == 0
    assert FAULTS[algorithm][twist] in result.witness.details["likely cause"]


@pytest.mark.thorough
@pytest.mark.usefixtures("brief", "judging_only")
@pytest.mark.parametrize(("algorithm", "twist"), pairs(RIGHT))
def test_a_right_learner_passes(learner, algorithm, twist):
    audit = verify.check(learner(algorithm, twist, scores=True), algorithm)
    assert {result.verdict for result in audit} <= {"supported", "inconclusive"}  # Of so brief a control.
    assert audit[0].evidence["rounds_with_scores"] > 0


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("algorithm", RIGHT)
def test_the_built_in_passes(algorithm):
    verify.check(algorithm, algorithm).require()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("algorithm", "twist"), pairs(FAULTS) + pairs(RIGHT))
def test_the_whole_budget_on_other_seeds(learner, algorithm, twist, seed):
    right = twist in RIGHT[algorithm]
    verdict = verify.check(learner(algorithm, twist, scores=right), algorithm, seed=seed)[-1].verdict
    assert verdict == ("supported" if right else "refuted")
