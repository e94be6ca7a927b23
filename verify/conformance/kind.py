"""Conformance as a kind of claim. Its function plays one case, for `longest` rounds at most, and reports."""

from collections import Counter
from random import Random

from verify.claims import encoding
from verify.claims.claim import Kind
from verify.claims.comparison import Numeric
from verify.claims.results import Outcome, Verdict, Witness
from verify.conformance.reports import Report
from verify.errors import UsageError
from verify.search.instances.drawing import Instance
from verify.search.shrinking import shrink
from verify.search.trial import Trial

SHRINK_ROUNDS = 3000  # For a shorter history, and as many again for a simpler case.


def search(trial: Trial, stored: Witness | None) -> Outcome:
    total, met = Report(branches=Counter(dict.fromkeys(trial.claim.terms["branches"], 0))), list[Instance]()
    try:
        for instance in trial.candidates(met, lambda: met):
            met.append(instance)
            total.add(report := trial.claim(**trial.fixed, **instance.values))
            if report.fault:
                if not (report.final or trial.is_control):
                    instance, report = _shrink(trial, instance, report)
                witness = _witness(trial, instance, report)
                cause = witness.details.get("likely cause")
                reason = report.fault + (f" Likely cause: {cause}." if cause else "")
                return Outcome("refuted", reason, evidence=total.evidence(), witness=witness)
    except UsageError as error:  # A user's reference broke, which is no verdict on the learner.
        return Outcome("error", str(error), evidence={"bad_usage": True})
    verdict: Verdict = "supported" if total.convincing else "inconclusive"
    return Outcome(verdict, total.summary(), evidence=total.evidence())


def replay(trial: Trial, witness: Witness) -> Witness | str:
    """The witness names its own settings, so it is never stale. An unrepeatable fault gets several tries."""
    instance = Instance(encoding.decode(witness.instance), {})
    for _ in range(trial.claim.terms.get("tries", 1)):
        if (report := trial.claim(**trial.fixed, **instance.values)).fault:
            return _witness(trial, instance, report)
    return "the claim holds on its instance"


def _shrink(trial: Trial, instance: Instance, report: Report) -> tuple[Instance, Report]:
    """First other cases with a shorter history, then simpler ones with none longer."""
    random, spent = Random(trial.seed("shorter")), 0

    def confirm(candidate: Instance, shorter: bool = False) -> Report | None:
        nonlocal report, spent
        if report.final or spent > 2 * SHRINK_ROUNDS:
            return None
        found: Report = trial.claim(**candidate.values, longest=report.rounds - shorter)
        spent += found.rounds + 10
        report = found if found.fault else report
        return found if found.fault else None

    while spent < SHRINK_ROUNDS and report.rounds > 1 and not report.final:
        if (other := trial.redraw({}, random)) and confirm(other, shorter=True):
            instance = other
    spent = SHRINK_ROUNDS
    return shrink(instance, report, trial.redraw, confirm, attempts=100)


def _witness(trial: Trial, instance: Instance, report: Report) -> Witness:
    details = report.details
    if (
        report.needs_cause
        and not trial.is_control
        and (cause := trial.claim.terms["cause"](**instance.values))
    ):
        details = {"fault": report.fault, "likely cause": cause, **details}
    return trial.witness(instance, Numeric("<=", 1.0, 0.0, details=details))  # The number of faults.


CONFORMANCE = Kind("conformance", search, replay)
