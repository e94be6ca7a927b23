"""The verdict on a `symbolic` claim."""

from verify.engine import algebra
from verify.engine.big_o import RUNS
from verify.engine.comparison import Discard, Numeric, Undecided
from verify.engine.drawing import Instance
from verify.engine.results import Witness
from verify.engine.trial import PATIENCE, Outcome, Trial, comparisons_in
from verify.engine.watchdog import within


def search(trial: Trial, stored: Witness | None) -> Outcome:
    found = counterexample(trial)
    if found is None:
        return Outcome("proved", "A symbolic certificate covers all values.")
    witness = trial.witness(Instance({}, {}), found)
    if found.relation == "O":
        family = "On a family of instances that runs confirm, the" if RUNS in witness.details else "The"
        reason = f"{family} left side outgrows the right, as {_growth(witness.details['Path'])}."
    else:
        where = f" at {witness.details['At']}" if "At" in witness.details else ""
        reason = f"The left side is {found.left:.10g} and the right {found.right:.10g}{where}."
    return Outcome("refuted", reason, witness=witness)


def _growth(path: str) -> str:
    symbol, _, way = path.partition(" = ")
    return f"{symbol} grows" if way == "t" else f"t grows, with {path}"


def counterexample(trial: Trial) -> Numeric | None:
    """None if every comparison is proved. Raises Undecided if one is open and none is refuted."""
    try:
        return within(PATIENCE[trial.conditions.profile] / 2, lambda: _first_failure(trial))
    except TimeoutError:
        raise Undecided("sympy could not decide in time.") from None
    except Discard:
        raise Undecided("The claim's assumptions do not hold.") from None


def _first_failure(trial: Trial) -> Numeric | None:
    comparisons = comparisons_in(trial.call(Instance({}, {})))
    doubt = None if comparisons else Undecided("The claim compares nothing.")
    for comparison in comparisons:
        try:
            if (found := algebra.decide(comparison)) is not None:
                return found
        except Undecided as undecided:
            doubt = undecided
    if doubt:
        raise doubt
    return None
