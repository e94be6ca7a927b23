"""Count the wrong verdicts on generated claims."""

from collections import Counter
from random import Random
from unittest import mock

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Numeric, Symbolic
from verify.proofs import deciding, keeping, prover, verdicts
from verify.proofs.reading.statement import read
from verify.proofs.refuting.sampling import Sampler

from . import generated, oracle


def rules_alone_prove(left, right, hypotheses, steps):
    """Whether the rules prove it when nothing looks for a counterexample, which would hide an unsound one."""
    statement = read(Symbolic("<=", left, right, None, 1e-12, 1e-9, tuple(hypotheses)))
    with mock.patch.object(Sampler, "looks_false", return_value=False):
        return isinstance(prover.prove(statement, work=steps), prover.Proved)


def tally(seeds, steps):
    """Counts of the outcomes, and the claims that were judged wrongly. One seed in four is constructed."""
    counts, wrong, prove = Counter(), [], prover.prove

    def briefly(statement, work=steps, **options):
        return prove(statement, min(work, steps), **options)

    for seed in seeds:
        random = Random(seed)
        with (
            mock.patch.object(prover, "prove", briefly),
            mock.patch.object(keeping, "recall", return_value=None),
        ):
            outcome, right = _constructed(random) if seed % 4 == 3 else _inequality(random, steps)
        counts[outcome] += 1
        wrong += [] if right else [(seed, outcome)]
    return counts, wrong


def _constructed(random):
    comparison, true = generated.constructed(random)
    if (found := _decide(comparison)) is None:
        return "constructed and inconclusive", True
    return "constructed and decided", true != isinstance(found, Numeric)


def _inequality(random, steps):
    left, right, hypotheses = generated.inequality(random)
    if (found := _decide(Symbolic("<=", left, right, None, 1e-12, 1e-9, tuple(hypotheses)))) is None:
        return "inconclusive", True
    if not isinstance(found, Numeric):
        point, inside = oracle.counterexample(left, right, hypotheses)
        return "proved" if inside or point else "proved, beyond the oracle", point is None
    try:
        confirmed = oracle.confirms(found.details().get("At", ""), left, right, hypotheses)
    except oracle.TooLarge:
        return "refuted, beyond the oracle", True
    except oracle.Outside:
        confirmed = False
    if random.random() < 0.3:
        return "refuted, and tried on the rules alone", confirmed and not rules_alone_prove(
            left, right, hypotheses, steps
        )
    return "refuted", confirmed


def _decide(comparison):
    try:
        return deciding.settled(verdicts.decision(comparison))
    except Undecided:
        return None
