"""`verify.Audit`: results that can be saved with their report, and loaded."""

import os

from verify.audits.publishing import publish
from verify.claims.results import Results
from verify.store import saved
from verify.store.files import as_path


class Audit(Results):
    """The results of `verify.audit` or `verify.check`. Iterate over it, or index it by claim id or position.

    It records the `seed`, `profile` and `alpha` that it ran with, and the packages' `versions`. If it had a
    baseline, `differences` has a line for each verdict that changed, so a gate asserts that it is empty.

    >>> import tempfile, verify
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     verify.audit("hcb.thm2.step").save(folder)
    ...     [result.verdict for result in verify.Audit.load(folder)]
    ['refuted']
    """

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write audit.json, the witnesses, the proofs and the report, index.html, into `folder`.

        An earlier audit there is replaced. If any other file is in the way, this raises UsageError.
        """
        publish(self, as_path("folder", folder))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Audit":
        """Read a saved audit whole, from its folder or its audit.json. This runs no code."""
        return Audit(**vars(saved.load(saved.audit_file(as_path("a saved audit", path)))))
