"""A displayed proof, `a <= b = c`."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.claims.comparison import Comparison, Details, Relation, Side, compared


@dataclass(eq=False)
class Chain(Comparison):
    links: tuple[Comparison, ...]
    ends: Comparison  # The first side against the last, by the relation that the links imply.


def chain(*parts: Side | str, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None) -> Comparison:
    """A displayed proof, such as `chain(a, "<=", b, "==", c)`. Each link gets a verdict of its own.

    parts: Sides, with "<", "<=", "==", ">=" or ">" between each two. They may not point both ways.
    atol, rtol, details: As for `at_most`.

    The claim is refuted if a link is, and otherwise has its weakest link's verdict. The result names the
    first false link, and says whether the two ends still compare. `evidence["links"]` has every link.

    >>> import sympy as sp, verify
    >>> x = sp.Symbol("x", positive=True)
    >>> claim = verify.symbolic("mine.slip")(lambda: verify.chain(x, "<=", 3 * x, "<=", 2 * x))
    >>> [link["verdict"] for link in verify.audit(claim)[0].evidence["links"]]
    ['proved', 'refuted']
    """
    if len(parts) < 3 or len(parts) % 2 == 0 or any(isinstance(side, str) for side in parts[::2]):
        raise TypeError('chain takes sides with a relation between each two: chain(a, "<=", b, "==", c)')
    sides, relations = parts[::2], [_relation(part) for part in parts[1::2]]
    links = [
        compared(relation, left, right, atol, rtol, details)
        for relation, left, right in zip(relations, sides[:-1], sides[1:], strict=True)
    ]
    return Chain(tuple(links), compared(implied(relations), sides[0], sides[-1], atol, rtol, details))


def implied(relations: Sequence[Relation]) -> Relation:
    """How the ends of a chain with these links compare."""
    rising, falling = ({*relations} & way for way in ({"<", "<="}, {">", ">="}))
    if rising and falling:
        raise ValueError("the chain points both ways, so its ends do not compare: split it into two chains")
    strongest_first: tuple[Relation, ...] = ("<", ">", "<=", ">=", "==")
    return next(relation for relation in strongest_first if relation in relations)


def links_in(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """In order, with each chain replaced by its links."""
    return [link for part in comparisons for link in (part.links if isinstance(part, Chain) else [part])]


def chain_of(link: int, comparisons: Sequence[Comparison]) -> Chain | None:
    """The chain of several links that holds this place of `links_in`, if one does."""
    owners = [part for part in comparisons for _ in links_in([part])]
    owner = owners[link]
    return owner if isinstance(owner, Chain) and len(owner.links) > 1 else None


def _relation(part: object) -> Relation:
    known: tuple[Relation, ...] = ("<", "<=", "==", ">=", ">")
    for relation in known:
        if isinstance(part, str) and part == relation:
            return relation
    raise ValueError(f'a relation in a chain is "<", "<=", "==", ">=" or ">", not {part!r}')
