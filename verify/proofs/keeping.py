"""Keep proofs in the cache, so that the next audit of a paper searches only for the lines that changed.

The kernel checks a kept proof again each time. It is the one that a search would find, since the key covers
the statement and our own source.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

from hcb.jit.cache import cache_folder, read, write
from verify.execution.product import fingerprint
from verify.proofs import narration
from verify.proofs.checking import checked
from verify.proofs.kernel import certificates
from verify.proofs.kernel.terms import Refused
from verify.proofs.prover import Proved
from verify.proofs.reading.statement import Statement
from verify.proofs.tactics.sums import lemmas

_LEAST_STEPS = 20  # A shorter proof is found about as fast as it is read.


def keep(statement: Statement, proof: Proved) -> None:
    if len(proof.steps) >= _LEAST_STEPS:
        parts = certificates.write_goals([proof.goal]), certificates.write_steps(proof.steps)
        write(_entry(statement), json.dumps([*parts, proof.conditions]).encode())


def recall(statement: Statement) -> Proved | None:
    if (entry := read(_entry(statement))) is None:
        return None
    goals, proof, conditions = json.loads(entry)
    try:
        (goal,), steps = certificates.read_goals(goals), tuple(certificates.read_steps(proof))
        checked_by = checked([goal], steps)
    except (certificates.Damaged, Refused):
        return None
    if goal.claim is not statement.claim or not set(goal.given) <= set(statement.goal.given):
        return None
    outline = narration.outline(goal, steps, statement.indices, lemmas.NAMES)
    return Proved(goal, steps, checked_by, tuple(conditions), outline)


def _entry(statement: Statement) -> Path:
    parts = (statement.claim,), statement.ranges, statement.hypotheses, statement.conditions
    digests = [[u.digest for u in part] for part in parts]
    names = [(end.digest, name) for end, name in statement.indices.items()]
    key = hashlib.sha256(repr((_product(), digests, names)).encode())
    return cache_folder() / f"proof-{key.hexdigest()[:32]}"


_product = cache(fingerprint)
