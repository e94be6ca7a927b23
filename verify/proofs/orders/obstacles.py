"""Why the rules stop. Each message is a clause for the verdict's reason."""


class Unsettled(Exception):
    """The rules do not settle this."""


class NotReal(Unsettled):
    """The expression is certainly not a real number."""


class Cancelled(Unsettled):
    """The terms of a series that were kept have cancelled, and more of them may help."""

    def __init__(self) -> None:
        super().__init__("its leading terms cancel")
