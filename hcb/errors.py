"""The two ways in which a caller can be at fault."""


class InputError(ValueError):
    """A problem, setting or argument is not usable. The message names the cause."""


class LearnerError(Exception):
    """A learner raised, or returned something that its protocol does not allow."""
