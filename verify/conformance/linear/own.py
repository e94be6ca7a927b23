"""A user's own randomised reference for rows of features."""

from verify.conformance.bandit.randomised import first_equal
from verify.conformance.decisions import Array
from verify.conformance.own.draws import Sampled


class SampledRows(Sampled):
    """Its way of choosing among equal rows is not binding."""

    def ties(self, context: Array, tie: float) -> Array:
        return first_equal(context)
