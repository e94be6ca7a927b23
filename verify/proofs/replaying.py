"""Check a saved certificate again. That needs none of its claim's code, and no sympy."""

from verify.claims.results import Certificate, Result
from verify.errors import UsageError
from verify.execution.watchdog import within
from verify.proofs.checking import checked
from verify.proofs.kernel.certificates import Damaged, read_goals, read_steps
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import Refused, subterms
from verify.proofs.printing import Printer

HANG_SECONDS = 120  # Each step has its limits, but a certificate may hold many steps that come close to them.
LONGEST_SHOWN = 20_000  # Parts of a statement. A longer one is checked, but not printed.


def replay_certificate(certificate: Certificate) -> Result:
    """The result is "proved" with the statement in words, or "inconclusive" with the kernel's objection."""
    try:
        goals, steps = read_goals(certificate.statement), read_steps(certificate.proof)
    except (Damaged, Refused) as damage:
        raise UsageError(f"the certificate is damaged: {damage}") from None
    size = sum(u.size for goal in goals for u in (goal.claim, *goal.given))
    statement = "\n".join(map(_in_words, goals)) if size <= LONGEST_SHOWN else "It is too long to print."
    try:
        checker = within(HANG_SECONDS, lambda: checked(goals, steps))
    except TimeoutError:
        reason = f"The clock ended the check after {HANG_SECONDS} seconds."
        return Result(id="proof", verdict="inconclusive", statement=statement, reason=reason)
    except Refused as refusal:
        reason = f"The proof does not prove this statement: {refusal}."
        return Result(id="proof", verdict="inconclusive", statement=statement, reason=reason)
    except ImportError:
        raise UsageError("this proof leaves some steps to z3, which cannot be imported") from None
    reason = f"The proof checks. Its {len(steps):,} steps were checked by the {checker}."
    return Result(
        id="proof", verdict="proved", statement=statement, reason=reason, evidence={"checked_by": checker}
    )


def _in_words(goal: Goal) -> str:
    """No hypothesis says which symbols are integers."""
    names = sorted({f"`{u.label}`" for u in subterms(goal.claim, *goal.given) if u.head == "whole"})
    return Printer().goal(goal) + (f", with integer values of {', '.join(names)}" if names else "")
