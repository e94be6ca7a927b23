"""Test a witness against its claim as that is now."""

import contextlib
import re
from pathlib import Path
from typing import Any

from verify.audits.judge import describe
from verify.audits.selection import locate
from verify.claims.assumptions import Discard, Undecided
from verify.claims.claim import Claim
from verify.claims.results import Origin, Outcome, Result, Witness
from verify.errors import UsageError
from verify.execution.loading import load_learner
from verify.execution.pristine import pristine
from verify.execution.tracebacks import explain
from verify.execution.watchdog import Interrupted, watching
from verify.search.instances.recall import Stale
from verify.search.trial import Conditions, Trial


def replay_witness(witness: Witness, claim: Claim | None, learner: Any) -> Result:
    origin = witness.origin
    with contextlib.chdir(_home(origin)), watching():
        if (claim := claim or locate(witness.claim, origin)) is None:
            raise UsageError(f"{origin.code} no longer has a claim called {witness.claim}")
        learner = learner or origin.learner
        make = load_learner(learner) if isinstance(learner, str) else learner
        conditions = Conditions(profile=witness.profile, make=make)
        outcome = _outcome(Trial(claim, origin, conditions, witness.control), witness)
        return describe(claim, origin, conditions, outcome)


def _outcome(trial: Trial, witness: Witness) -> Outcome:
    name = f"the control of {witness.claim}" if witness.control else witness.claim
    try:
        with pristine(trial.seed("globals")):
            found = trial.claim.kind.replay(trial, witness)
    except Stale as stale:
        found = f"it is stale: {stale}"
    except Discard:
        found = "its instance does not meet the claim's assumptions"
    except Undecided as undecided:
        found = f"the claim is now inconclusive: {str(undecided).rstrip('.')}"
    except (UsageError, Interrupted):
        raise
    except BaseException as error:
        return Outcome("error", f"The code of {name} ended in an error. {explain(error)}")
    if isinstance(found, str):
        return Outcome("inconclusive", f"The witness no longer refutes {name}: {found}.")
    if not (trial.claim.kind.refutes or witness.control):
        return Outcome(
            "inconclusive", f"The witness still tells against {name}, but cannot refute it.", witness=found
        )
    return Outcome("refuted", f"The witness still refutes {name}.", witness=found)


def _home(origin: Origin) -> Path:
    """The folder that the audit ran in or, if the witness has moved away from it, the working folder."""
    named = [
        text for text in map(str, (origin.code, origin.learner, *origin.arguments.values())) if _is_file(text)
    ]
    files = [re.sub(r"\.py:.*", ".py", text) for text in named]
    home = Path(origin.folder)
    return home if home.is_dir() and all((home / file).exists() for file in files) else Path.cwd()


def _is_file(text: str) -> bool:
    return text.lower().endswith((".py", ".tex")) or ".py:" in text
