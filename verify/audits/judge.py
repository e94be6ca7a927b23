"""One claim to one result: search it, then search its control on the same budget."""

import math
import reprlib
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from hcb.jit import is_compiled
from verify.claims import encoding
from verify.claims.assumptions import Inapplicable, Undecided
from verify.claims.claim import Claim
from verify.claims.plot import rounded, summarise
from verify.claims.results import Origin, Outcome, Result, Witness
from verify.execution.pristine import pristine
from verify.execution.tracebacks import explain
from verify.execution.watchdog import Interrupted, watching, within
from verify.search.trial import PATIENCE, Conditions, Trial

MAX_POINTS = 60


@watching()
def judge(claim: Claim, origin: Origin, conditions: Conditions, stored: Result | None = None) -> Result:
    """`stored` is a baseline's result, whose witnesses are tried first."""
    trial = Trial(claim, origin, conditions, control=False)
    outcome, control = _run(trial, stored.witness if stored else None), None
    if claim.control is not None and outcome.verdict in ("supported", "proved"):
        control = _run(
            Trial(claim, origin, conditions, control=True), stored.control_witness if stored else None
        )
        if control.verdict == "error":
            outcome = Outcome("error", f"In its control: {control.reason}")
        elif control.verdict != "refuted":
            reason = f"Its control survived, so this search could miss a false claim. {outcome.reason}"
            outcome = replace(outcome, verdict="inconclusive", reason=reason)
        elif "exponent" in control.evidence:
            outcome = replace(
                outcome, evidence={**outcome.evidence, "control_exponent": control.evidence["exponent"]}
            )
    if trial.given and outcome.verdict != "error":
        covered = {"ranges": trial.ranges(), "discarded": 0, "rounding": 0}
        outcome = replace(outcome, evidence=covered | outcome.evidence)
    can_deepen = claim.deep and (conditions.make is None or is_compiled(conditions.make))
    if outcome.verdict == "inconclusive" and outcome.applies and can_deepen and conditions.profile == "quick":
        outcome = replace(outcome, reason=f"{outcome.reason} The deep profile searches further.")

    result = describe(claim, origin, conditions, outcome)
    if control:
        result = result.model_copy(update={"control": control.verdict, "control_witness": control.witness})
    if claim.plot and outcome.verdict != "error" and conditions.make is None:
        try:
            rng = np.random.default_rng(trial.seed("plot"))
            with pristine(trial.seed("globals")):
                plot = summarise(within(PATIENCE[conditions.profile], partial(claim.plot, rng)))
        except Interrupted:
            raise
        except BaseException as error:
            return describe(claim, origin, conditions, Outcome("error", f"In its plot: {explain(error)}"))
        result = result.model_copy(update={"plot": plot})
    return result


def describe(claim: Claim, origin: Origin, conditions: Conditions, outcome: Outcome) -> Result:
    texts: dict[str, Any] = {
        name: getattr(claim, name) or ""
        for name in ("paper", "paper_reading", "source", "reading", "note", "formula", "control_statement")
    }
    points = outcome.points[:: math.ceil(len(outcome.points) / MAX_POINTS) or 1]
    overrides = {
        name: None if isinstance(value, SearchStrategy) else name_of(value)
        for name, value in (claim.control or {}).items()
    }
    changes = [f"{name} = {'another strategy' if text is None else text}" for name, text in overrides.items()]
    return Result(
        id=claim.id,
        verdict=outcome.verdict,
        statement=claim.statement,
        reason=outcome.reason,
        kind=claim.kind.name,
        **texts,
        notation=dict(claim.notation or {}),
        role="repair" if claim.repairs else claim.role,
        rests_on=list(claim.rests_on),
        repairs=claim.repairs,
        learner=None if conditions.make is None else name_of(conditions.make),
        guarantee_of=claim.learner,
        applies=outcome.applies,
        origin=origin,
        tightness=None if outcome.tightness is None else round(outcome.tightness, 6),
        control_change=None if claim.control is None else ", ".join(changes),
        control_overrides=overrides,
        evidence=encoding.for_reading({**outcome.evidence, **claim.facts}),
        points=[rounded(point) for point in points],
        witness=outcome.witness,
        certificate=outcome.certificate if outcome.verdict == "proved" else None,
    )


def name_of(value: Any) -> str:
    """A short name that is the same in every process."""
    return str(
        getattr(value, "__qualname__", None) or encoding.untag(encoding.encode(getattr(value, "text", value)))
    )


def _run(trial: Trial, stored: Witness | None) -> Outcome:
    try:
        with pristine(trial.seed("globals")):
            # Hypothesis's own assume and reject do work here.
            warnings.filterwarnings("ignore", "Using `(assume|reject)` outside")
            return trial.claim.kind.search(trial, stored)
    except Inapplicable as inapplicable:
        return Outcome("inconclusive", str(inapplicable), applies=trial.conditions.make is None)
    except Undecided as undecided:
        return Outcome("inconclusive", str(undecided))
    except Interrupted:
        raise
    except BaseException as error:  # SystemExit, its own KeyboardInterrupt, and pytest's outcomes too.
        return Outcome("error", _explain_at(error, trial.current))


def _explain_at(error: BaseException, instance: Mapping[str, Any]) -> str:
    values = ", ".join(
        f"{k} = {reprlib.repr(encoding.untag(encoding.encode(v)))}" for k, v in instance.items()
    )
    return explain(error) + (f", with {values}" if values else "")
