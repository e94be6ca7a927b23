"""What whole questions need of the prover: verdicts, and points. The rules use only `side_conditions`."""

from verify.proofs.deciding import Proof, decide, example
from verify.proofs.orders.settings import allows, settings_of

__all__ = ["Proof", "allows", "decide", "example", "settings_of"]
