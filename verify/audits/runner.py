"""`verify.audit`: run many claims, in this process, in workers, or on a cluster."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from verify.audits import gate, publishing
from verify.audits.audit import Audit
from verify.audits.journal import Journal
from verify.audits.selection import Selector, as_list
from verify.audits.tasks import Finished, Task, plan, read_conditions
from verify.claims.results import Result
from verify.errors import UsageError
from verify.execution.cluster import ClusterLost
from verify.execution.pool import run_tasks
from verify.execution.product import versions
from verify.execution.worker import Lost
from verify.search.trial import Conditions, Profile
from verify.store.files import as_path

TIMEOUT = {"quick": 600, "deep": 7200}  # Seconds for one claim in a worker.
MEMORY = 4  # GB for one worker.


def audit(
    claims: Selector | Iterable[Selector] | None = None,
    *,
    seed: int = 0,
    profile: Profile = "quick",
    alpha: float = 1e-8,
    learners: Mapping[str, Any] | None = None,
    baseline: Audit | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Callable[[int, int, Result], object] | None = None,
) -> Audit:
    """Compute a verdict for each claim, as `hcb audit` does.

    claims: Claims, the ids or globs of built-in ones, or .py or .tex files. By default, all built-in ones.
    seed: Fixes every random number, so that the results repeat.
    profile: "quick", or "deep" to search further.
    alpha: The largest chance of refuting a true claim.
    learners: Maps an algorithm's name to your factory, on which that algorithm's guarantees then run.
    baseline: An earlier audit, or its audit.json. Its witnesses are tried first, and the result's
        `differences` lists the verdicts that have changed.
    out: A folder for the results and the report. Without it, no file is written.
    resume: Keep the results that an interrupted audit left in `out`, where their files have not changed.
        A claim or a learner that is given as an object, and not by its file, is always run again.
    jobs: The number of worker processes. By default there are none, and the work is done in this process.
    scheduler: The address of a Dask cluster to run on.
    timeout, memory: Seconds for a claim (600; deep: 7,200) and GB for a worker (4; on Linux), past which
        the verdict is "error". Only workers have limits, so giving either uses one for each core.
    progress: Called as each claim ends, with the number that have ended, the total, and its result.

    >>> import verify
    >>> before = verify.audit("hcb.thm2.step")
    >>> before["hcb.thm2.step"].verdict
    'refuted'
    >>> verify.audit("hcb.thm2.step", baseline=before).differences
    ()
    """
    conditions = read_conditions(seed, profile, alpha)
    _require_limits(jobs, timeout, memory)
    _require_types(learners, scheduler, progress)
    folder = None if out is None else as_path("out", out).absolute()
    if resume and folder is None:
        raise UsageError("resume needs out, the folder of the audit that was interrupted")
    earlier = None if baseline is None else gate.read_baseline(baseline, folder)
    tasks = plan(as_list(claims), conditions, learners or {})
    tasks = tasks if earlier is None else gate.with_witnesses(tasks, earlier)
    if folder:
        publishing.require_ours(folder, [task.entry.claim.id for task in tasks])

    journal = Journal(folder, tasks) if folder else None
    done = journal.recall() if journal and resume else {}
    tell = progress or (lambda *_: None)
    for count, finished in enumerate(done.values(), 1):
        tell(count, len(tasks), finished.result)
    waiting = [index for index in range(len(tasks)) if index not in done]
    try:
        for position, finished in _run(
            [tasks[i] for i in waiting], profile, jobs, scheduler, timeout, memory
        ):
            done[waiting[position]] = finished
            if journal:
                journal.note(waiting[position], finished)
            tell(len(done), len(tasks), finished.result)
    except ClusterLost as lost:
        reason = f"{lost}{'. Finished results are kept for --resume' if journal else ''}"
        done, journal = {i: done.get(i) or task.failed(reason) for i, task in enumerate(tasks)}, None

    audited = collect([done[index].result for index in range(len(tasks))], conditions)
    if earlier is not None:
        full = claims is None and not learners
        audited = replace(audited, differences=tuple(gate.differences(audited, earlier, full)))
    if folder:
        audited.save(folder)
    if journal:
        journal.close()
    return audited


def collect(results: Sequence[Result], conditions: Conditions) -> Audit:
    return Audit(tuple(results), conditions.seed, conditions.profile, conditions.alpha, dict(versions()))


def _run(
    tasks: Sequence[Task],
    profile: Profile,
    jobs: int | None,
    scheduler: str | None,
    timeout: float | None,
    memory: float | None,
) -> Iterator[tuple[int, Finished]]:
    """Yield each task's index as it ends. One that hangs or kills its worker ends as an error."""
    if not (tasks and (jobs is not None or scheduler or timeout or memory)):
        yield from enumerate(task.finish() for task in tasks)
        return
    work, timeout = [task.finish for task in tasks], timeout or TIMEOUT[profile]
    for index, done in run_tasks(
        work, jobs=jobs, scheduler=scheduler, timeout=timeout, memory=memory or MEMORY
    ):
        yield index, tasks[index].failed(done.reason) if isinstance(done, Lost) else done


def _require_types(learners: object, scheduler: object, progress: object) -> None:
    if not isinstance(learners, Mapping | None):
        raise UsageError('learners must be a dict, such as {"ucb1": make}')
    if not isinstance(scheduler, str | None):
        raise UsageError(f"scheduler must be an address, not {type(scheduler).__name__}")
    if not (progress is None or callable(progress)):
        raise UsageError("progress must be a function of (done, total, result)")


def _require_limits(jobs: Any, timeout: Any, memory: Any) -> None:
    if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
        raise UsageError(f"jobs = {jobs!r} must be a whole number from 1")
    for name, limit in (("timeout", timeout), ("memory", memory)):
        if limit is not None and not (isinstance(limit, Real) and 0 < float(limit) < math.inf):
            raise UsageError(f"{name} = {limit!r} must be a number above 0")
