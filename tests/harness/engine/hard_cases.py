"""True claims that floats or chance make look false, each beside a false twin. The labels are model-derived.

With `false=True` each claim is plainly false, at the same size and through the same code.
"""

import functools
import math

import numba
import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.special
import scipy.stats
from hypothesis import strategies as st

import hcb
import verify
from verify import at_least, at_most, equal, strategies

SEED, FEW = {"seed": st.integers(0, 1000)}, verify.Budget(instances=40, samples=2000)
CASES = []


def case(kind, given=None, **terms):
    def declare(function):
        CASES.append((function.__name__, kind, function, given or {}, terms))
        return function

    return declare


def claim_of(name, false):
    _, kind, function, given, terms = next(each for each in CASES if each[0] == name)
    return kind("hard.case", given | {"false": st.just(false)}, budget=FEW, **terms)(function)


# Too large for more digits, and with nothing to move but a seed.


@case(verify.always, SEED)
def projection(seed, false):
    """A projection is idempotent."""
    x = np.random.default_rng(seed).normal(size=(120, 60))
    p = x @ np.linalg.inv(x.T @ x + false * np.eye(60)) @ x.T
    return equal(1e6 * (p @ p - p), 0)


@case(verify.always, SEED)
def centred(seed, false):
    x = np.random.default_rng(seed).normal(1e5, 1, 50_000)
    return equal((x - (np.median(x) if false else x.mean())).sum(), 0)


@case(verify.always, {"n": st.integers(6_000, 9_000)})
def long_loop(n, false):
    total = 0.0
    for _ in range(n):
        total += 0.3
    return equal(total - 0.3 * (n + false), 0)


@case(verify.always, {"n": st.integers(10**4, 10**5)})
def running_total(n, false):
    return equal(np.cumsum(np.full(n, 0.1))[-1] - (n + false) / 10, 0)


@case(verify.always, {"n": st.integers(12, 20)})
def hilbert(n, false):
    """Solving for a matrix's own row sums gives ones."""
    matrix = scipy.linalg.hilbert(n) + false * np.eye(n)
    return equal(np.linalg.solve(matrix, matrix.sum(axis=1)), 1 + false)


@case(verify.always, SEED)
def no_negative_eigenvalue(seed, false):
    x = np.random.default_rng(seed).normal(size=(30, 80))
    return equal((np.linalg.eigvalsh(x.T @ x - false * np.eye(80)) < 0).sum(), 0)


@case(verify.always, SEED)
def sparse_residual(seed, false):
    rng = np.random.default_rng(seed)
    matrix, x = scipy.sparse.csr_array(rng.random((80, 80))), 1e4 * rng.random(80)
    return equal((matrix @ x).sum() - matrix.sum(axis=0) @ x, 1.0 * false)


@case(verify.always, SEED)
def regret_of_pulls(seed, false):
    """On two arms, the regret is a whole number of gaps."""
    regret = hcb.simulate("ucb1", hcb.Bandit([0.6, 0.3]), 50_000, seed).regret[-1]
    gap = 0.31 if false else 0.3
    return equal(regret - gap * round(regret / gap), 0)


@case(verify.always, SEED)
def learner_with_ties(seed, false):
    """A round costs the largest gap at most."""
    rng, means = np.random.default_rng(seed), np.array([0.7, 0.4, 0.4])
    estimates, pulls, regret = np.zeros(3), np.zeros(3), 0.0
    for t in range(1, 400):
        arm = t - 1 if t <= 3 else np.argmax(estimates + np.sqrt(2 * np.log(t) / pulls))
        pulls[arm] += 1
        estimates[arm] += ((rng.random() < means[arm]) - estimates[arm]) / pulls[arm]
        regret += means[0] - means[arm]
    return at_most(regret, 5 if false else 120)


@numba.njit
def compiled_residual(n, step):
    total = 0.0
    for _ in range(n):
        total += step
    return total - n * 0.1


@case(verify.always, {"n": st.integers(10**6, 2 * 10**6)})
def compiled_loop(n, false):
    return equal(compiled_residual(n, 0.11 if false else 0.1), 0)


@case(verify.in_expectation, within=(-1, 1))
def mean_residual(rng, false):
    x = rng.normal(size=(40, 70)) * 30
    return at_least(np.linalg.eigvalsh(x.T @ x)[0] - false / 2, 0)


# Overflow and underflow.


@case(verify.always, {"n": st.integers(3000, 9000)})
def narrow_squares(n, false):
    steps = np.arange(1, n + 1, dtype=np.int32)
    return at_least(np.dot(steps, steps), n**3 / (2 if false else 3))


@case(verify.always, {"n": st.integers(2500, 5000)})
def unsigned_difference(n, false):
    counts = np.arange(n, dtype=np.uint32)
    return at_most((counts - counts[::-1]).max(), n - 1 - false)


@case(verify.always, {"n": st.integers(1, 1500)})
def central_binomial(n, false):
    return at_most(np.log(scipy.special.comb(2 * n, n)), n * math.log(3.9 if false else 4))


@case(verify.always, {"d": st.integers(10, 300)})
def determinant(d, false):
    return at_least(np.log(np.linalg.det(0.01 * np.eye(d))), d * (-4 if false else -5))


@case(verify.always, {"n": st.integers(100, 5000), **SEED})
def likelihood(n, seed, false):
    chances = np.random.default_rng(seed).uniform(0.4, 0.6, n)
    return at_least(np.log(np.prod(chances)), n * math.log(0.55 if false else 0.4))


@case(verify.always, {"n": st.integers(1, 10**6)})
def scalar_power(n, false):
    return at_least(np.int64(n) ** 4, n**3 * (10**7 if false else 1))


# Floats that were rounded before the claim ran.

LOG10, ROOT3, THIRDS = math.log(10), 3**0.5, np.log(3.0 ** np.arange(1, 30))


@case(verify.always, {"k": st.integers(1, 100)})
def digits(k, false):
    return equal(math.floor(math.log(10**k) / LOG10), k + false)


@case(verify.always, {"k": st.integers(1, 100)})
def folded_root(k, false, root=ROOT3):
    return equal(math.floor(k * root * 3**0.5), 3 * k + false)


@case(verify.always, {"k": st.integers(1, 29)})
def table(k, false):
    return equal(math.ceil(THIRDS[k - 1] / math.log(3)), k + false)


@case(verify.always, {"x": st.integers(1, 60).map(lambda k: math.log(5**k))})
def mapped(x, false):
    return equal(math.ceil(x / math.log(5)) + false, round(x / math.log(5)))


@case(verify.always, {"k": st.integers(1, 60)})
def one_step_out(k, false, unit=math.log(7)):  # noqa: B008
    return equal(math.ceil(math.log(7**k) / unit), k + false)


# float32.


@case(verify.always, {"p": strategies.simplex(6)})
def cast_mean(p, false):
    return equal(np.asarray(p, dtype="f4").mean(), 1 / 6 + false * 1e-4)


@case(verify.always, SEED)
def narrow_softmax(seed, false):
    weights = np.exp(np.random.default_rng(seed).standard_normal(5000, dtype=np.float32))
    return at_most((weights / weights.sum()).sum(), 1 - false * 1e-4)


@case(verify.always, {"p": strategies.simplex(5).map(lambda p: p.astype(np.float32))})
def narrow_instance(p, false):
    return at_most(p.sum(), 1 - false * 1e-4)


# A right side that seldom varies. Each has mean 1, or in the twin is 0.1.


@case(verify.in_expectation, within=(0, math.inf))
def lottery(rng, false):
    return at_most(rng.random(), 0.1 if false else 1e7 * (rng.integers(10**7) == 4321))


@case(verify.in_expectation, within=(0, 3**14))
def weight_by_branches(rng, false):
    weight = 1.0
    for _ in range(14):
        if rng.integers(3) == 1:
            weight *= 3
        else:
            weight = 0.0
    return at_most(rng.random(), 0.1 if false else weight)


@case(verify.in_expectation, within=(0, 8**9))
def weight_from_a_generator(rng, false):
    weight = math.prod(8.0 if rng.random() < 1 / 8 else 0.0 for _ in range(9))
    return at_most(rng.random(), 0.1 if false else weight)


@case(verify.in_expectation, within=(0, math.inf))
def weight_from_a_dictionary(rng, false):
    distinct = len(set(rng.integers(0, 50, 5)))
    return at_most(distinct / 10, 0.1 if false else {4321: 1e7}.get(rng.integers(10**7), 0))


RATIOS = np.array([0, 0, 5.0, 0, 0])


def estimate_and_bound(rng, false):
    sample = rng.random(20)
    return sample.mean(), 2 / len(sample) if false else RATIOS[rng.choice(5, 9)].prod()


@case(verify.in_expectation, within=(0, 5**9))
def weight_from_a_helper(rng, false):
    return at_most(*estimate_and_bound(rng, false))


# One draw, repeated. A normal is above 1 less often than 1 time in 5, and above -1 more often.

STORED = np.random.default_rng(3).normal(size=100)


@numba.njit
def start(seed):
    np.random.seed(seed)  # noqa: NPY002


@numba.njit
def compiled_noise(n):
    start(n)
    return np.random.randn()  # noqa: NPY002


@functools.cache
def cached_noise(n):
    return np.random.default_rng(n).normal()


@case(verify.with_probability, {"n": st.integers(0, 99)}, failure=0.2)
def stored_noise(rng, n, false):
    return at_most(STORED[n] + 9 * rng.random() if false else STORED[n], 1)


@case(verify.with_probability, {"n": st.integers(0, 99)}, failure=0.2)
def noise_in_a_cache(rng, n, false):
    return at_most(cached_noise(n), -1 if false else 1)


@case(verify.with_probability, {"n": st.integers(0, 99)}, failure=0.2)
def partly_compiled_noise(rng, n, false):
    return at_most(0.28 * rng.normal() + 0.96 * compiled_noise(n), -1 if false else 1)


@case(verify.with_probability, {"n": st.integers(0, 99)}, failure=0.2)
def stored_noise_beside_an_idle_rng(rng, n, false):
    shift = 9 * rng.random()
    return at_most(STORED[n] + (shift if false else 0), 1)
