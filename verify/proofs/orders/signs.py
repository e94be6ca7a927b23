"""The set of signs that an expression may have."""

Signs = frozenset[int]

POSITIVE, ZERO, NEGATIVE = frozenset([1]), frozenset([0]), frozenset([-1])
NONNEGATIVE = POSITIVE | ZERO
NONPOSITIVE = NEGATIVE | ZERO
NONZERO = POSITIVE | NEGATIVE
ANY = NONZERO | ZERO

# The signs of a - b at which a relation between a and b holds.
MEETING = {">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE, "==": ZERO, "!=": NONZERO}


def of_sum(first: Signs, second: Signs) -> Signs:
    if -1 in of_product(first, second):
        return ANY
    return frozenset(a or b for a in first for b in second)


def of_product(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def of_maximum(first: Signs, second: Signs) -> Signs:
    return frozenset(max(a, b) for a in first for b in second)


def of_minimum(first: Signs, second: Signs) -> Signs:
    return frozenset(min(a, b) for a in first for b in second)


def of_size(signs: Signs) -> Signs:
    return frozenset(map(abs, signs))
