"""A certificate in sentences. They are printed from its steps, so they cannot differ from it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypedDict

from verify.proofs.kernel.facts import FACTS
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.rules import RULES, Step, terms_in
from verify.proofs.kernel.terms import FALSE, Term, at, conjuncts, real
from verify.proofs.printing import Printer

# Facts that go without saying, and those that a reader takes in at a glance.
_UNSAID = {"congruence", "reciprocal", "exp_is_positive", "logarithm", "power_of_a_positive", "root"}
_UNSAID |= {"power_is_positive", "absolute_value", "maximum", "minimum", "indicator", "rounding_down"}
_ROUTINE = {"evaluation", "integers_are_apart", "law_of_exponents", "law_of_logarithms", "power_of_a_product"}
_ROUTINE |= {"exp_increases", "log_increases", "power_of_zero", "next_power", "empty_range", "written_out"}
_ROUTINE |= {"counting", "last_term", "first_term", "extremum_bounds", "equal_terms"}
# Facts about exp at x and y, whose names speak of u = y - x.
_AT_A_DIFFERENCE = {"tangent", "strict_tangent", "trapezium", "sinh_outgrows", "cubic_below", "cosh_outgrows"}
_AT_A_DIFFERENCE |= {"parabola_below", "parabola_above"}
_CALCULUS = {
    "rising": "does not fall",
    "strictly_rising": "rises",
    "concave": "is concave, and so is least at an end,",
    "no_local_minimum": "has no local minimum, and so is least at an end,",
}
_METHODS = {
    "induction": "induction",
    **dict.fromkeys(_CALCULUS, "calculus"),
    "evaluation": "interval arithmetic",
}
_METHODS |= dict.fromkeys(("term_by_term", "telescoping", "swapped_sums", "binomial_theorem"), "sums")


class Line(TypedDict):
    """One sentence of `evidence["outline"]`, with those that justify it."""

    text: str
    routine: bool
    steps: list["Line"]


class _Tree(NamedTuple):
    goal: Goal
    step: Step
    children: list["_Tree"]

    @property
    def terms(self) -> list[Term]:
        return list(terms_in(self.step.arguments))

    @property
    def fact(self) -> str:
        return str(self.step.arguments[0]) if self.step.rule == "cite" else ""

    @property
    def added(self) -> tuple[Term, ...]:
        return tuple(h for h in self.children[-1].goal.given if h not in self.goal.given)


def outline(
    goal: Goal, steps: Sequence[Step], indices: Mapping[Term, str], lemmas: Mapping[Term, str]
) -> list[Line]:
    """The steps must check. `lemmas` names the derived lemmas."""
    return _Narrator(Printer(indices), lemmas).lines(_tree(goal, steps))


def sentences(lines: Sequence[Line]) -> Iterator[str]:
    """In order, without the routine ones unless nothing else is left."""
    for line in [line for line in lines if not line["routine"]] or lines[-1:]:
        yield line["text"]
        yield from sentences([inner for inner in line["steps"] if not inner["routine"]])


def methods(steps: Sequence[Step]) -> tuple[str, ...]:
    """What the proof rests on, in a word or two each. Algebra is named only if nothing else was needed."""
    cited = (_METHODS.get(str(arguments[0])) for rule, arguments in steps if rule == "cite")
    names = [*filter(None, cited), *("z3" for rule, _ in steps if rule == "solver")]
    return tuple(dict.fromkeys(names)) or ("algebra",)


def _tree(goal: Goal, steps: Sequence[Step]) -> _Tree:
    top: list[_Tree] = []
    waiting = [(goal, top)]
    for step in steps:
        goal, siblings = waiting.pop()
        siblings.append(node := _Tree(goal, step, []))
        waiting += [(subgoal, node.children) for subgoal in reversed(RULES[step.rule](goal, *step.arguments))]
    return top[0]


def _all_of(node: _Tree) -> Iterator[_Tree]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def _line(text: str, steps: Sequence[Line] = (), routine: bool = False) -> Line:
    return Line(text=text, routine=routine, steps=list(steps))


def _is_plain(lines: Sequence[Line]) -> bool:
    return all(line["routine"] for line in lines)


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _name(fact: str) -> str:
    return (FACTS[fact].__doc__ or fact).splitlines()[0]


class _Narrator:
    def __init__(self, printer: Printer, lemmas: Mapping[Term, str]) -> None:
        self.printer, self.lemmas = printer, lemmas

    def lines(self, node: _Tree) -> list[Line]:
        """The steps that add hypotheses come one after another, and the rest close the goal."""
        lines: list[Line] = []
        claim, cited, theorems = node.goal.claim, list[_Tree](), dict[Term, _Tree]()
        while node.step.rule in (
            "cite",
            "lemma",
            "cut",
            "detach",
            "instance",
            "choose",
            "deny",
            "substitute",
        ):
            if node.step.rule in ("cite", "lemma"):
                cited.append(node)
                theorems |= dict.fromkeys(node.added, node)
            if line := self._forward(node, theorems):
                lines.append(line)
                source = theorems.get(node.terms[0]) if node.step.rule == "detach" else node
                cited = [other for other in cited if other is not source]
            node = node.children[-1]
            claim = claim if node.goal.claim is FALSE else node.goal.claim
        if node.goal.claim is not FALSE and node.step.rule in ("whether", "fix", "split"):
            return lines + self._branching(node)
        return lines + self._closing(
            claim, node, cited, follows_on=any(not line["routine"] for line in lines)
        )

    def _shown(self, u: Term) -> str:
        return f"`{self.printer(u)}`"

    def _forward(self, node: _Tree, theorems: Mapping[Term, _Tree]) -> Line | None:
        rule, terms = node.step.rule, node.terms
        if rule == "cut":
            return self._intermediate(terms[0], self.lines(node.children[0]))
        if rule == "choose":
            index = self.printer.introduce(terms[1], [node.goal.claim, *node.goal.given])
            return _line(f"Choose `{index}` such that {self._shown(at(*terms))}.")
        if rule == "substitute":
            old, new = map(self._shown, terms[0].parts)
            return _line(
                f"There {old} is {new}, so the claim reads {self._shown(node.children[0].goal.claim)}."
            )
        if rule == "detach" and terms[0] in theorems:
            return self._theorem(theorems[terms[0]], node)
        if node.fact == "swapped_sums":
            return _line(f"Swapping the two sums gives {self._shown(node.added[0])}.")
        return None

    def _intermediate(self, formula: Term, proof: list[Line]) -> Line | None:
        is_identity = formula.head == "==" and normal(formula.parts[0]) is normal(formula.parts[1])
        if is_identity or not proof:
            return None
        if len(proof) == 1 or _is_plain(proof):
            return proof[-1]
        return _line(f"We show {self._shown(formula)}.", proof)

    def _theorem(self, source: _Tree, detach: _Tree) -> Line | None:
        fact, terms, conclusion = source.fact, source.terms, detach.terms[0].parts[1]
        if fact in _UNSAID or fact in _AT_A_DIFFERENCE or fact.startswith("tangent"):
            return None
        premises = self.lines(detach.children[0])
        if fact == "induction":
            return _line(
                f"By induction, whose start and step are shown above, {self._shown(conclusion)}.", premises
            )
        if fact in _CALCULUS:
            f, low, high = terms[:3]
            x = real("x#0")
            name = self.printer.introduce(x, [f, low, high])
            stretch = f"as `{name}` goes from {self._shown(low)} to {self._shown(high)}"
            return _line(f"{self._shown(at(f, x))} {_CALCULUS[fact]} {stretch}.", premises)
        name = _name(fact) if fact else self.lemmas.get(terms[0], "a lemma")
        is_a_sign = fact in ("term_by_term", "one_of_the_terms") and terms[0].parts[0].head != "+"
        routine = (fact in _ROUTINE or is_a_sign) and _is_plain(premises)
        return _line(f"By {name}, {self._shown(conclusion)}.", premises, routine)

    def _branching(self, node: _Tree) -> list[Line]:
        claim = node.goal.claim
        if node.step.rule == "whether":
            cases = [(case.goal.given[len(node.goal.given) :], self.lines(case)) for case in node.children]
            if sum(bool(lines) for _, lines in cases) < 2:
                return [line for _, lines in cases for line in lines]
            return [
                _line(f"Take the case {self._together(given)}.", lines, _is_plain(lines))
                for given, lines in cases
            ]
        if node.step.rule == "fix":
            name = self.printer.introduce(node.terms[0], [claim, *node.goal.given])
            lines = self.lines(node.children[0])
            if claim.head == "every":
                return lines
            span = f"from {self._shown(claim.parts[0])} to {self._shown(claim.parts[1])}"
            return [_line(f"Take any `{name}` {span}.", lines, _is_plain(lines))] if lines else []
        lines = [line for child in node.children for line in self.lines(child)]
        if claim.head == "implies" and lines:
            return [
                _line(f"Suppose that {self._together(conjuncts(claim.parts[0]))}.", lines, _is_plain(lines))
            ]
        return lines

    def _together(self, formulas: Sequence[Term]) -> str:
        return _listed([self._shown(formula) for formula in formulas] or ["that remains"])

    def _closing(self, claim: Term, node: _Tree, cited: list[_Tree], follows_on: bool) -> list[Line]:
        below = list(_all_of(node))
        facts = [step for step in (*cited, *below) if step.fact and step.fact not in _UNSAID]
        names = list(dict.fromkeys(map(self._citation, facts)))
        if any(step.step.rule == "solver" for step in below):
            names.append("the solver's exact real arithmetic")
        if claim is FALSE or (node.step.rule == "assumption" and not names):
            return []
        how = _listed(names) if names else self._algebra(below)
        routine = not follows_on and all(step.fact in _ROUTINE for step in facts)
        return [_line(f"{'So' if follows_on else 'We have'} {self._shown(claim)}, by {how}.", (), routine)]

    def _citation(self, node: _Tree) -> str:
        if node.fact in _AT_A_DIFFERENCE:
            x, y = node.terms
            return f"{_name(node.fact)} at `u = {self.printer(normal(y - x))}`"
        if node.fact == "evaluation":
            return f"interval arithmetic for {self._shown(node.terms[0])}"
        return _name(node.fact)

    def _algebra(self, below: list[_Tree]) -> str:
        leaves = [node for node in below if node.step.rule == "contradiction"]
        weights = (u for leaf in leaves for u in terms_in(leaf.step.arguments[:1]) if u.sort == "n")
        factors = (
            factor for weight in weights for factor in (weight.parts if weight.head == "*" else [weight])
        )
        squares = dict.fromkeys(u for u in factors if u.head == "^" and u.parts[0].head == "+")
        if 0 < len(squares) <= 3:
            return f"algebra, as {self._together(list(squares))} cannot be negative"
        return "algebra"
