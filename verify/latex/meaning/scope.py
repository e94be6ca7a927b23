"""What the comments in force at one place declare and assume. Their formulas are evaluated only when used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from verify.claims.places import Malformed
from verify.latex.meaning.names import Name, lone_letter, name_of, variable_in
from verify.latex.notation.atoms import Atom, Atoms, has_sign, is_sign, listed, only, spelled, split
from verify.latex.notation.brackets import nested
from verify.latex.notation.setting import atoms_of
from verify.latex.tex.document import Comment
from verify.latex.vocabulary import COMPARING, PUNCTUATION

_DECLARING = (r"\in", ":=", "<", r"\le", ">", r"\ge", r"\succ", r"\ne")


@dataclass(eq=False)
class Declaration:
    name: Name
    atom: Atom
    indices: tuple[Atom, ...]
    arguments: tuple[Atom, ...]
    sign: Atom
    body: Atoms  # Its set, its bound or its definition.
    run: tuple[int, int]
    scope: "Scope"  # That of its body.

    @property
    def is_definition(self) -> bool:
        return self.sign.text == ":="

    @property
    def is_in_a_space(self) -> bool:
        """Whether it is declared as a vector or a matrix."""
        return spelled(self.body[:1]).startswith(r"\mathbb{R}^")

    @property
    def parameters(self) -> tuple[Atom, ...]:
        return self.indices + self.arguments


@dataclass(frozen=True, eq=False)
class Hypothesis:
    atoms: Atoms
    scope: "Scope"
    declares: Declaration | None = None  # If it is the range that a `let` gives.


@dataclass(frozen=True)
class Scope:
    names: Mapping[Name, Declaration] = field(default_factory=dict)
    hypotheses: tuple[Hypothesis, ...] = ()
    growing: tuple[Atom, ...] = ()
    fault: Malformed | None = (
        None  # A comment that cannot be read might have mattered to any claim in its scope.
    )


_scopes: WeakKeyDictionary[Comment, Scope] = WeakKeyDictionary()


def scope_after(comment: Comment | None) -> Scope:
    unread = []
    while comment is not None and comment not in _scopes:
        unread.append(comment)
        comment = comment.earlier
    scope = Scope() if comment is None else _scopes[comment]
    for comment in reversed(unread):
        try:
            scope = scope if scope.fault else _with_comment(scope, comment)
        except Malformed as error:
            scope = replace(scope, fault=error)
        _scopes[comment] = scope
    return scope


def _with_comment(scope: Scope, comment: Comment) -> Scope:
    if found := re.search(r"!=|<=|>=|==", "".join(token.text for token in comment.tokens)):
        raise comment.at.refusal(rf"{found[0]} is not LaTeX: write \ne, \le, \ge or =")
    atoms = nested(atoms_of(comment.tokens, comment.at))
    while atoms and is_sign(atoms[-1], PUNCTUATION):
        atoms.pop()
    for clause in split(atoms, [";"])[0]:
        if not clause:
            raise comment.at.refusal(f"nothing follows `{comment.keyword}`: complete the comment")
        if comment.keyword == "assume":
            scope = replace(scope, hypotheses=(*scope.hypotheses, Hypothesis(clause, scope)))
        elif comment.keyword == "let":
            scope = _with_let(scope, clause, comment)
    if comment.keyword == "grow":
        growing = [variable_in(item) for item in split(atoms, [",", ";"])[0]]
        if not all(growing):
            raise comment.at.refusal("grow takes names, with commas between them: `% hcb grow T, K`")
        scope = replace(scope, growing=tuple(filter(None, growing)))
    return scope


def _with_let(scope: Scope, clause: Atoms, comment: Comment) -> Scope:
    position = next((i for i, atom in enumerate(clause) if is_sign(atom, COMPARING)), None)
    if position is None or clause[position].text not in _DECLARING:
        raise comment.at.refusal(
            rf"{spelled(clause)[:60]} declares nothing: write NAMES \in SET, NAMES > 0 or NAME := FORMULA"
        )
    sign, body = clause[position], clause[position + 1 :]
    if has_sign(body, COMPARING) and has_sign(body, [","]):
        raise comment.at.refusal("a comma parts names only: put ; between two declarations")
    for head in listed(clause[:position]):
        declaration = _declaration(head, sign, body, comment, scope)
        earlier = scope.names.get(declaration.name)
        # A bound on what has just been declared adds to it: no claim could have used what it would hide.
        is_bound = sign.text not in (r"\in", ":=")
        if earlier and is_bound and (earlier.run == comment.run or sign.text == r"\succ"):
            hypothesis = Hypothesis([*head, sign, *body], _for_any_index(scope, earlier))
        else:
            scope = _with_name(scope, declaration)
            if declaration.is_definition:
                continue
            declaration.scope = scope
            hypothesis = Hypothesis([*head, sign, *body], _for_any_index(scope, declaration), declaration)
        scope = replace(scope, hypotheses=(*scope.hypotheses, hypothesis))
    return scope


def _with_name(scope: Scope, declaration: Declaration) -> Scope:
    """A vector `x` also hides a sequence `x_t`, since `x_i` is then an entry."""
    name = declaration.name
    names = {**scope.names, name: declaration}
    if declaration.is_in_a_space and not (name.sub or name.indices):
        for count in (1, 2):
            sequence = names.get(name.with_indices(count))
            if sequence and not sequence.is_in_a_space:
                del names[sequence.name]
    return replace(scope, names=names)


def _for_any_index(scope: Scope, declaration: Declaration) -> Scope:
    """The s of `V(s) > 0` is no s that has been declared."""
    if not (hidden := scope.names.keys() & set(map(name_of, declaration.arguments))):
        return scope
    return replace(scope, names={name: each for name, each in scope.names.items() if name not in hidden})


def _declaration(head: Atoms, sign: Atom, body: Atoms, comment: Comment, scope: Scope) -> Declaration:
    has_arguments = len(head) == 2 and head[1].kind == "bracket" and head[1].text == "("
    atom = only(head[:1] if has_arguments else head)
    arguments = [variable_in(item) for item in arguments_in(head[1])] if has_arguments else []
    if atom is None or atom.kind != "letter" or not all(arguments):
        raise comment.at.refusal(
            rf"{spelled(head)[:60] or 'nothing'} is not a name: begin with one such as x, a_t, f(x) or "
            r"\mathrm{Reg}, and state a relation by `% hcb assume`"
        )
    letters = [lone_letter(item) for item in listed(atom.sub or ())]
    are_indices = all(letter and name_of(letter) not in scope.names for letter in letters)
    indices = tuple(filter(None, letters)) if are_indices else ()
    name = name_of(atom).with_indices(len(indices)) if indices else name_of(atom)
    declaration = Declaration(
        name, atom, indices, tuple(filter(None, arguments)), sign, body, comment.run, scope
    )
    if len({name_of(parameter) for parameter in declaration.parameters}) < len(declaration.parameters):
        raise comment.at.refusal(f"{spelled(head)} has one letter twice: give each place a letter of its own")
    return declaration


def arguments_in(bracket: Atom) -> list[list[Atom]]:
    r"""Those of `f(x, y)`, `P(u \mid s, a)` or `\mathrm{KL}(p \| q)`."""
    held = bracket.parts[0]
    bars = [bar for bar in ("|", r"\|") if len(split(held, [bar])[1]) == 1]
    halves = split(held, ["|"])[0]
    if len(halves) == 3 and not halves[1]:
        return [halves[0], halves[2]]
    return split(held, [",", ";", r"\mid", r"\parallel", *bars])[0]
