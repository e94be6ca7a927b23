"""`verify.replay`. A certificate must replay where sympy and z3 are absent, so this file imports neither."""

import os
from pathlib import Path
from typing import Any

from verify.claims.claim import Claim
from verify.claims.results import Certificate, Result, Witness
from verify.errors import UsageError
from verify.proofs.replaying import replay_certificate
from verify.store.saved import load_either


def replay(
    witness: Witness | Certificate | str | os.PathLike[str],
    claim: Claim | None = None,
    *,
    learner: Any = None,
) -> Result:
    """Test whether a witness still refutes its claim, or check a proof again, as `hcb replay` does.

    witness: A result's `witness`, `control_witness` or `certificate`, or a .json file under an audit's
        witnesses/ or proofs/. A witness runs its claim's code, and a certificate runs none.
    claim: The claim to test. By default, it is loaded from where the witness says that it came from.
    learner: The factory that stood in for the claim's algorithm, if it cannot be loaded by name.

    If a witness stands, the result is "refuted", and its `witness` has the numbers computed afresh. If a
    proof checks, it is "proved". Otherwise it is "inconclusive" or "error", with the reason.

    >>> import verify
    >>> (result,) = verify.audit("hcb.thm2.step")
    >>> verify.replay(result.witness).verdict
    'refuted'
    """
    if not isinstance(claim, Claim | None):
        raise UsageError(f"claim must be a verify.Claim, not {type(claim).__name__}")
    stored = load_either(Path(witness)) if isinstance(witness, str | os.PathLike) else witness
    if isinstance(stored, Certificate):
        if claim is not None or learner is not None:
            raise UsageError("a certificate holds its own statement, so it takes no claim or learner")
        return replay_certificate(stored)
    if not isinstance(stored, Witness):
        raise UsageError(f"expected a witness, a certificate or its file, not {type(stored).__name__}")
    from verify.audits.witnesses import replay_witness  # It imports sympy.

    return replay_witness(stored, claim, learner)
