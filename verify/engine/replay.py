"""Test a saved witness against a claim as it is now."""

from verify.engine import exact, plain, sampling, symbolic
from verify.engine.claim import Claim
from verify.engine.comparison import Discard, Undecided
from verify.engine.drawing import Instance
from verify.engine.results import Witness
from verify.engine.trial import DRAWN_WITH, Conditions, Trial
from verify.errors import UsageError


def replay(claim: Claim, witness: Witness, make: object = None) -> Witness | str:
    """The witness with its numbers computed afresh, or the reason that it no longer refutes."""
    trial = Trial(claim, witness.origin, Conditions(profile=witness.profile, make=make), witness.control)
    try:
        return _replay(trial, witness)
    except Discard:
        return "its instance does not meet the claim's assumptions"
    except Undecided as undecided:
        return f"the claim is now inconclusive: {undecided}"


def _replay(trial: Trial, witness: Witness) -> Witness | str:
    if trial.claim.kind == "symbolic":
        found = symbolic.counterexample(trial)
        return "the claim is now proved" if found is None else trial.witness(Instance({}, {}), found)
    instance = trial.recall(witness)
    if instance is None:
        # Under other versions the same choices may mean something else, so they cannot show staleness.
        if witness.drawn_with == DRAWN_WITH or witness.instance.keys() != trial.given.keys():
            return "it is stale: the claim's strategies no longer draw its instance"
        try:
            instance = Instance(plain.decode(witness.instance), {})
        except plain.Opaque as opaque:
            return f"it is stale: {opaque} cannot be built again"
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"the witness's instance is damaged: {error}") from None
    if trial.claim.kind == "always":
        found = exact.confirm(trial, instance)
        return "the claim holds on its instance" if found is None else trial.witness(instance, found)
    if witness.statistics is None or trial.claim.kind == "growth":
        return "the claim is now of another kind"
    # Room beyond the stored count, for a claim whose draws have changed, but not its truth.
    old, limit = witness.statistics, 10 * min(witness.statistics.samples, 10 * trial.samples) + 100
    test = sampling.confirm(trial, instance, old.seed, old.alpha, limit)
    if test.statistics is None or test.sampler.closest is None:
        return f"{len(test.sampler.values):,} draws confirm no violation"
    return trial.witness(instance, test.sampler.closest, test.statistics)
