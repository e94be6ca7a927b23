"""Compare an audit with a baseline."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verify.audits.audit import Audit
from verify.audits.tasks import Task
from verify.errors import UsageError
from verify.store import saved


def read_baseline(given: Audit | str | os.PathLike[str], out: Path | None) -> Audit:
    if isinstance(given, Audit):
        return given
    baseline, path = Audit.load(given), saved.audit_file(given)
    if out and out.exists():
        target, has_witnesses = out / saved.AUDIT, any(r.witness or r.control_witness for r in baseline)
        if (target.exists() and target.samefile(path)) or (has_witnesses and path.parent.samefile(out)):
            raise UsageError(f"the results would overwrite the baseline {path}: give another --out")
    return baseline


def with_witnesses(tasks: Sequence[Task], baseline: Audit) -> list[Task]:
    stored = {result.id: result for result in baseline}
    return [replace(task, stored=stored.get(task.entry.claim.id)) for task in tasks]


def differences(audit: Audit, baseline: Audit, full: bool) -> list[str]:
    """A line for each changed verdict, each new claim and, in a `full` audit, each claim that has gone."""
    before, after = ({result.id: result.verdict for result in results} for results in (baseline, audit))
    changed = [
        f"{name}: {f'was {before[name]}' if name in before else 'not in the baseline'}, now {verdict}"
        for name, verdict in after.items()
        if before.get(name) != verdict
    ]
    return changed + [
        f"{name}: was {before[name]}, now gone" for name in before if full and name not in after
    ]
