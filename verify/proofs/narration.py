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
_UNSAID |= {"extremum_is_attained"}
_ROUTINE = {"evaluation", "integers_are_apart", "law_of_exponents", "law_of_logarithms", "power_of_a_product"}
_ROUTINE |= {
    "exp_increases",
    "log_increases",
    "power_of_zero",
    "power_of_a_sum",
    "empty_range",
    "written_out",
}
_ROUTINE |= {"counting", "last_term", "first_term", "extremum_bounds", "equal_terms"}
# Facts about exp at x and y, whose names speak of u = y - x.
_AT_A_DIFFERENCE = {"tangent", "strict_tangent", "trapezium", "sinh_outgrows", "cubic_below", "cosh_outgrows"}
_AT_A_DIFFERENCE |= {"parabola_below", "parabola_above"}
_CALCULUS = {
    "rising": "does not fall {}, by the sign of its derivative",
    "strictly_rising": "rises {}, by the sign of its derivative",
    "concave": "is concave {}, and so is least at an end",
    "no_local_minimum": "has no local minimum {}, and so is least at an end",
}
_FORWARD = ("cite", "lemma", "cut", "detach", "instance", "choose", "deny", "substitute")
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
    return _Narrator(Printer(indices), lemmas).lines(_tree(goal, steps), conclude=True)


def sentences(lines: Sequence[Line]) -> Iterator[str]:
    """In order, without the routine ones unless nothing else is left."""
    for line in _notable(lines) or lines[-1:]:
        yield line["text"]
        is_heading = line["text"].endswith(":")
        yield from sentences(line["steps"] if is_heading else _notable(line["steps"]))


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


def _notable(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if not line["routine"]]


def _heading(text: str, lines: Sequence[Line]) -> Line:
    return _line(f"{text}:", lines, routine=not _notable(lines))


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _name(fact: str) -> str:
    return (FACTS[fact].__doc__ or fact).splitlines()[0]


class _Narrator:
    def __init__(self, printer: Printer, lemmas: Mapping[Term, str]) -> None:
        self.printer, self.lemmas = printer, lemmas

    def lines(self, node: _Tree, conclude: bool = False) -> list[Line]:
        """The steps that add hypotheses come one after another, and the rest close the goal.

        A last line that only rearranges what came before is left out, unless it is to `conclude`.
        """
        with self.printer.scope():
            return self._lines(node, conclude)

    def _lines(self, node: _Tree, conclude: bool) -> list[Line]:
        lines: list[Line] = []
        claim, cited = node.goal.claim, list[_Tree]()
        sources: dict[Term, _Tree] = {}  # The step that added each hypothesis.
        while node.step.rule in _FORWARD:
            cited += [node] if node.step.rule == "cite" else []
            sources |= dict.fromkeys(node.added, node)
            if line := self._forward(node, sources):
                lines.append(line)
                source = sources.get(node.terms[0]) if node.step.rule == "detach" else node
                cited = [other for other in cited if other is not source]
            node = node.children[-1]
            claim = claim if node.goal.claim is FALSE else node.goal.claim
        if node.goal.claim is not FALSE and node.step.rule in _BRANCHING:
            return lines + _BRANCHING[node.step.rule](self, node)
        return lines + self._closing(claim, node, cited, bool(_notable(lines)), conclude)

    def _shown(self, u: Term) -> str:
        return f"`{self.printer(u)}`"

    def _together(self, formulas: Sequence[Term]) -> str:
        return _listed([self._shown(formula) for formula in formulas])

    def _introduce(self, variable: Term, node: _Tree, *others: Term) -> str:
        return self.printer.introduce(variable, [node.goal.claim, *node.goal.given, *others])

    def _forward(self, node: _Tree, sources: Mapping[Term, _Tree]) -> Line | None:
        rule, terms = node.step.rule, node.terms
        if rule == "cut":
            inductions = (formula for formula, source in sources.items() if source.fact == "induction")
            is_told_later = any(terms[0] in formula.parts[0].parts for formula in inductions)
            return None if is_told_later else self._intermediate(terms[0], node.children[0])
        if rule == "choose":
            running = map(real, self.printer.indices.values())  # It is one value of such an index.
            index, chosen = self._introduce(terms[1], node, *running), at(*terms)
            if chosen.head == "==" and chosen.parts[0].head in ("max_over", "min_over"):
                return _line(f"Let `{index}` be where {self._shown(chosen.parts[0])} is attained.")
            return _line(f"Choose `{index}` such that {self._shown(chosen)}.")
        if rule == "substitute":
            old, new = map(self._shown, terms[0].parts)
            return _line(
                f"There {old} is {new}, so the claim reads {self._shown(node.children[0].goal.claim)}."
            )
        if rule == "detach" and (source := sources.get(terms[0])) and source.step.rule in ("cite", "lemma"):
            with self.printer.scope():
                if source.fact == "induction":
                    return self._induction(source, sources)
                return self._theorem(source, node)
        if node.fact == "swapped_sums" and node.added:
            return _line(f"Swapping the two sums gives {self._shown(node.added[0])}.")
        return None

    def _intermediate(self, formula: Term, proof: _Tree) -> Line | None:
        if formula.head == "==" and normal(formula.parts[0]) is normal(formula.parts[1]):
            return None
        lines = self.lines(proof)
        if len(lines) < 2 or not _notable(lines):
            return lines[-1] if lines else None
        if len(_notable(lines)) == 1 and _notable(lines)[0]["text"].startswith("We "):
            return _notable(lines)[0]
        return _heading(f"We show {self._shown(formula)}", lines)

    def _induction(self, theorem: _Tree, sources: Mapping[Term, _Tree]) -> Line:
        holds, first, last = theorem.terms
        *_, start, step = FACTS["induction"](holds, first, last).parts[0].parts
        k = real("k#0")
        name = self._introduce(k, theorem)
        parts = []
        for title, premise in (("At the start", start), (f"Given that for `{name}`", step)):
            proof = sources[premise].children[0] if premise in sources else None
            while proof and proof.step.rule in ("fix", "split") and len(proof.children) == 1:
                self.printer.names |= dict.fromkeys(proof.terms, name)
                proof = proof.children[0]
            if proof:
                lines = self.lines(proof) or [_line("It is a hypothesis.")]
                parts.append(_line(f"{title}, we show {self._shown(proof.goal.claim)}:", lines))
        span = f"from {self._shown(first)} to {self._shown(last)}"
        return _line(f"By induction on `{name}` {span}, {self._shown(at(holds, k))}:", parts)

    def _theorem(self, source: _Tree, detach: _Tree) -> Line | None:
        fact, terms, conclusion = source.fact, source.terms, detach.terms[0].parts[1]
        if fact in _UNSAID or fact in _AT_A_DIFFERENCE or fact.startswith("tangent"):
            return None
        premises = self.lines(detach.children[0])
        if fact in _CALCULUS:
            return self._shape(source, detach.children[0], premises)
        name = _name(fact) if fact else self.lemmas.get(terms[0], "a rule that holds of any numbers")
        is_a_sign = fact in ("term_by_term", "one_of_the_terms") and terms[0].parts[0].head != "+"
        routine = (fact in _ROUTINE or is_a_sign) and not _notable(premises)
        return _line(f"By {name}, {self._shown(conclusion)}.", premises, routine)

    def _shape(self, theorem: _Tree, proof: _Tree, premises: list[Line]) -> Line:
        f, low, high = theorem.terms[:3]
        s = next((node.terms[0] for node in _all_of(proof) if node.step.rule == "fix"), real("s#0"))
        stretch = f"as `{self._introduce(s, theorem)}` goes from {self._shown(low)} to {self._shown(high)}"
        inside = [inner for line in premises[-1:] for inner in line["steps"]]
        return _line(f"{self._shown(at(f, s))} {_CALCULUS[theorem.fact].format(stretch)}:", inside)

    def _cases(self, node: _Tree) -> list[Line]:
        cases = [(case, self.lines(case)) for case in node.children]
        possible = [(case, lines) for case, lines in cases if lines]
        if len(possible) < 2:
            return [line for _, lines in possible for line in lines]
        added = ([h for h in case.goal.given if h not in node.goal.given] or node.terms for case, _ in cases)
        headings = (f"In the case {self._together(given)}" for given in added)
        return [_heading(text, lines) for text, (_, lines) in zip(headings, cases, strict=True) if lines]

    def _any_index(self, node: _Tree) -> list[Line]:
        claim, name = node.goal.claim, self._introduce(node.terms[0], node)
        lines = self.lines(node.children[0])
        if claim.head == "every" or not lines:
            return lines
        return [
            _heading(
                f"For each `{name}` from {self._shown(claim.parts[0])} to {self._shown(claim.parts[1])}",
                lines,
            )
        ]

    def _parts(self, node: _Tree) -> list[Line]:
        claim, lines = node.goal.claim, [line for child in node.children for line in self.lines(child)]
        if claim.head != "implies" or not lines:
            return lines
        return [_heading(f"Given {self._together(conjuncts(claim.parts[0]))}", lines)]

    def _closing(
        self, claim: Term, node: _Tree, cited: list[_Tree], follows_on: bool, conclude: bool
    ) -> list[Line]:
        below = list(_all_of(node))
        facts = [step for step in (*cited, *below) if step.fact and not _goes_without_saying(step)]
        names = list(dict.fromkeys(map(self._citation, facts)))
        if any(step.step.rule == "solver" for step in below):
            names.append("the solver's exact real arithmetic")
        squares = self._squares(below)
        is_slight = not (names or squares) and (follows_on or node.step.rule == "assumption")
        if claim is FALSE or (is_slight and not conclude):
            return []
        how = _listed(names) if names else "algebra"
        how += f", as {self._together(squares)} cannot be negative" if 0 < len(squares) <= 3 else ""
        routine = not (follows_on or conclude or squares) and all(step.fact in _ROUTINE for step in facts)
        return [_line(f"{'So' if follows_on else 'We have'} {self._shown(claim)}, by {how}.", (), routine)]

    def _citation(self, node: _Tree) -> str:
        if node.fact in _AT_A_DIFFERENCE:
            x, y = node.terms
            return f"{_name(node.fact)} at `u = {self.printer(normal(y - x))}`"
        if node.fact == "evaluation":
            return f"interval arithmetic, which gives {self._shown(node.terms[0])}"
        return _name(node.fact)

    def _squares(self, below: list[_Tree]) -> list[Term]:
        """Those among the weights of its leaves."""
        leaves = [node for node in below if node.step.rule == "contradiction"]
        weights = [u for leaf in leaves for u in terms_in(leaf.step.arguments[:1]) if u.sort == "n"]
        factors = [u for weight in weights for u in (weight.parts if weight.head == "*" else [weight])]
        squares = (u for u in factors if u.head == "^" and u.parts[0].head == "+" and u.parts[1].value == 2)
        return list(dict.fromkeys(squares))


_BRANCHING = {"whether": _Narrator._cases, "cases": _Narrator._cases}
_BRANCHING |= {"fix": _Narrator._any_index, "split": _Narrator._parts}


def _goes_without_saying(citation: _Tree) -> bool:
    """Such as exp(0) = 1."""
    return citation.fact in _UNSAID or (citation.fact == "evaluation" and citation.terms[0].head == "==")
