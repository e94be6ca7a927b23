"""What whole questions need of the prover: verdicts, and points. The rules use only `side_conditions`."""

from verify.proving.algebra import decide, example
from verify.proving.points import allows, settings_of
from verify.proving.proof import Proof

__all__ = ["Proof", "allows", "decide", "example", "settings_of"]
