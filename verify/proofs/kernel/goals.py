"""What a proof is about."""

from dataclasses import dataclass

from verify.proofs.kernel.terms import Refused, Term, conjuncts


@dataclass(frozen=True)
class Goal:
    """The claim holds for all values of the symbols that meet the hypotheses."""

    claim: Term
    given: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if any(formula.sort != "f" or formula.loose for formula in (self.claim, *self.given)):
            raise Refused("a goal is made of formulas, and no index is loose in them")

    def assuming(self, *formulas: Term) -> "Goal":
        more = (part for formula in formulas for part in conjuncts(formula))
        return Goal(self.claim, tuple(dict.fromkeys((*self.given, *more))))

    def instead(self, claim: Term) -> "Goal":
        return Goal(claim, self.given)

    def require(self, hypothesis: Term, *heads: str) -> Term:
        """The hypothesis, once it is seen to be one, and of one of these forms if any are named."""
        if hypothesis not in self.given:
            raise Refused("it uses a hypothesis that the goal does not have")
        if heads and hypothesis.head not in heads:
            raise Refused(f"it needs a hypothesis of the form {' or '.join(heads)}")
        return hypothesis
