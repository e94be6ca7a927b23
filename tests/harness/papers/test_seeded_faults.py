"""Each built-in claim that rests on a search fails once the code that it is about is broken.

The faultless twins are the claims themselves, which the audit runs against its baseline.
"""

import dataclasses
import importlib
from functools import partial

import numpy as np
import pytest

import hcb
import verify
from hcb import registry
from verify.audits.judge import judge
from verify.audits.selection import built_in
from verify.search.trial import Conditions

ENTRIES = {entry.claim.id: entry for entry in built_in()}


def learners(change):
    """Every built-in factory becomes `change(factory, problem)`."""

    def seed(patch):
        patch.setattr("hcb.simulation.resolve", lambda make, p: change(registry.resolve(make, p), p))

    return seed


def plays(name):
    return learners(lambda factory, problem: registry.resolve(name, problem))


def misinformed(factory, **fields):
    return lambda spec, rng: factory(hcb.Spec(**vars(spec) | fields), rng)


def told(**fields):
    return learners(lambda factory, problem: misinformed(factory, **fields))


def tuned(**parameters):
    return learners(lambda factory, problem: lambda spec, rng: factory(spec, rng, **parameters))


def changed(place, name, change):
    """The attribute `name` of a class, or of the module at `place`, becomes `change` of what it was."""

    def seed(patch):
        owner = importlib.import_module(place) if isinstance(place, str) else place
        patch.setattr(owner, name, change(getattr(owner, name)))

    return seed


def returns(place, name, change):
    return changed(place, name, lambda true: lambda *given, **named: change(true(*given, **named)))


def noisy(values):
    return values + np.random.default_rng(0).random(np.shape(values))


def narrow(module, radius):
    return changed(f"verify.papers.{module}", radius, lambda true: true / 30)


def without_log(oracle):
    return lambda log, *others: oracle(0.0, *others)


def with_zeta(factory, spec, rng, *, zeta=1.2):
    return factory(spec, rng, zeta=100 * zeta)


def greedy_sampler(algorithm):
    return lambda name: misinformed(algorithm(name), norm_bound=0)


FAULTS = {
    "the ridge learners lose their radius": (
        told(noise=0, norm_bound=0, alpha=0),
        "hcb.coverage hcb.coverage.optimism hcb.ridge hcb.step-regret hcb.thm2.safe hcb.selection.scalable "
        "hcb.linucb hcb.thm1.repaired hcb.per-action.regret hcb.thm4.explicit hcb.thm5 hcb.thm5.two-level "
        "hcb.thm1.low-level hcb.thm2.safe.scalable-regret standard.linucb.regret",
    ),
    "the learner does not look ahead": (
        plays("hc-ucb-level-by-level"),
        "hcb.selection hcb.selection.safe hcb.selection.two-level",
    ),
    "the learner looks ahead": (plays("hc-ucb"), "hcb.selection.level-by-level"),
    "the sampler draws no noise": (changed(hcb, "algorithm", greedy_sampler), "hcb.selection.thompson"),
    "the regret is not counted": (
        returns(hcb, "simulate", lambda run: dataclasses.replace(run, regret=0 * run.regret)),
        "hcb.thm7.repaired",
    ),
    "the discounted solver returns noise": (
        returns(hcb.Discounted, "q_values", noisy),
        "hcb.thm3.bellman hcb.thm3.lower.restriction",
    ),
    "the index policies lose their bonus": (
        told(delta=1),
        "cmab.ucb.rule cmab.cucb.rule cmab.hoeffding.union cmab.cucb.coverage cmab.ucb.optimism "
        "cmab.cucb.optimism cmab.ucb.gap cmab.trigger.rule.cascade cmab.trigger.rule.influence "
        "standard.ucb.lock-in standard.cucb.lock-in",
    ),
    "the bonus has the constant 0": (
        tuned(c=0.0),
        "cmab.ucb1.rule standard.ucb1.optimism standard.ucb1.lock-in standard.ucb-q.optimism",
    ),
    "a bonus outlives its data": (told(delta=1e-9), "cmab.trigger.rule.sampled"),
    "EVI loses its bonus": (
        returns("hcb.algorithms.evi", "union_log", lambda log: 0.0),
        "cmab.evi.scores cmab.evi.oracle cmab.evi.optimism cmab.evi.regret",
    ),
    "OVI loses its bonus": (
        returns("hcb.algorithms.ovi", "union_log", lambda log: 0.0),
        "cmab.ovi.scores cmab.ovi.sandwich cmab.decomposition cmab.ovi.regret",
    ),
    "OVI's bonus is too large": (
        returns("hcb.algorithms.ovi", "union_log", lambda log: 3 * log),
        "cmab.ovi.radii",
    ),
    "the coverage oracle loses its bonus": (
        changed("hcb.algorithms.cucb_mt", "CoverageOracle", without_log),
        "cmab.pmc.rule cmab.pmc.oracle cmab.pmc.alpha-regret cmab.pmc.regret",
    ),
    "the baseline is CUCB-MT": (
        learners(lambda factory, p: registry.resolve("cucb-mt", p) if p.exclusive else factory),
        "cmab.pmc.baseline.rule",
    ),
    "CUCB-MT is the baseline": (plays("per-edge-cucb"), "cmab.pmc.saving"),
    # These bounds are so loose that only a gross fault breaks them.
    "the learner ignores what it sees": (
        plays("random"),
        "hcb.thm2.violation cmab.cucb.regret cmab.trigger.regret cmab.theorem cmab.theorem.ovi "
        "cmab.theorem.pmc cmab.ovi.gap-dependent standard.ucb1.regret standard.moss.regret "
        "standard.exp3.regret",
    ),
    "UCB-V's bonus is huge": (
        learners(lambda factory, problem: partial(with_zeta, factory)),
        "standard.ucb-v.regret",
    ),
    "the episodic solver returns noise": (
        returns(hcb.Episodic, "q_values", lambda q: 30 * noisy(0 * q)),
        "cmab.mdp.planner cmab.ovi.variance",
    ),
    "a policy's value is noise": (returns(hcb.Episodic, "evaluate", noisy), "cmab.mdp.bellman"),
    "coverage is squared": (
        returns(hcb.Coverage, "mean_reward", np.square),
        "cmab.pmc.submodular cmab.pmc.greedy cmab.pmc.smoothness",
    ),
    "a click is worth 2": (returns(hcb.Cascade, "mean_reward", lambda r: 2 * r), "cmab.trigger.cascade"),
    "a spread is squared": (
        returns(hcb.Influence, "mean_reward", np.square),
        "cmab.trigger.influence.repaired",
    ),
    "the least regret is 0": (
        returns(verify, "least_regret", lambda r: 0 * r),
        "standard.minimax.lower-bound",
    ),
    "mass is not moved": (
        changed("verify.papers.li.mdp_evi", "_shifted", lambda true: lambda p, radius, order: (p, 0)),
        "cmab.evi.cost",
    ),
    "beta is too small": (narrow("baheri.bounds", "BETA"), "hcb.coverage.ellipsoids"),
    "Hoeffding's radius is too small": (narrow("li.hoeffding", "UCB_RADIUS"), "cmab.hoeffding"),
    "the L1 radius is too small": (narrow("li.mdp_bounds", "L1_RADIUS"), "cmab.l1.coverage"),
    "phi is too small": (narrow("li.mdp_bounds", "PHI"), "cmab.concentration1"),
    "the second radius is too small": (narrow("li.mdp_bounds", "UNIFORM"), "cmab.concentration2"),
    "a source's radius is too small": (narrow("li.coverage_regret", "GOODS_RADIUS"), "cmab.pmc.coverage"),
}
FAULT_OF = {name: fault for fault, (_, names) in FAULTS.items() for name in names.split()}
# Each of these is a formula and nothing more, so its control is the only fault that it can have.
ABOUT_NO_CODE = "hcb.thm6.jensen hcb.thm7.packing hcb.thm7.pinsker hcb.thm7.kl cmab.ovi.double-count.repaired"
IN_CI = {"hcb.thm3.bellman", "cmab.evi.regret", "cmab.pmc.alpha-regret"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.thorough if name in IN_CI else pytest.mark.slow)
        for name in FAULT_OF
    ],
)
def test_a_seeded_fault_is_caught(name, monkeypatch):
    seed_fault, _ = FAULTS[FAULT_OF[name]]
    seed_fault(monkeypatch)
    result = judge(ENTRIES[name].claim, ENTRIES[name].origin, Conditions())
    if result.kind == "growth":  # No simulation refutes a rate.
        assert "wrong side" in result.reason, result
    else:
        assert result.verdict == "refuted", result


def test_every_searched_claim_with_a_control_has_a_fault():
    searched = {n for n, e in ENTRIES.items() if e.claim.control and e.claim.kind.name != "symbolic"}
    assert searched == FAULT_OF.keys() | ABOUT_NO_CODE.split()
