"""The jobs that are timed in two versions of the project. A version may lack some of them.

`python loops.py` reads a job's name from each line of its input, and answers with the job's CPU seconds.
"""

import contextlib
import json
import runpy
import sys
import time
import traceback
from functools import cache, partial
from pathlib import Path

import hcb

HERE = Path(__file__).parent
WORKLOADS = runpy.run_path(HERE / "workloads.py")["PROBLEMS"]


def played(make, problem, rounds, calls=1):
    """`problem` is a workload's name, or that of a file among the examples."""
    examples = HERE.parents[1] / "examples/problems"
    problem = WORKLOADS[problem]() if problem in WORKLOADS else hcb.load_problem(examples / f"{problem}.toml")
    return lambda: [hcb.simulate(make, problem, rounds, seed) for seed in range(calls)]


def plain(name):
    return runpy.run_path(HERE.parent / "subject/plain_classes.py")[name]


def lemma():
    """It calls the prover itself, since an audit would prove it in a worker, whose time is not counted."""
    import sympy as sp

    import verify
    from verify.proofs import prover
    from verify.proofs.reading.statement import read

    n, t = sp.symbols("n t", positive=True, integer=True)

    def prove():
        prover.follows.cache_clear()
        proof = prover.prove(read(verify.at_most(sp.Sum(1 / sp.sqrt(t), (t, 1, n)), 2 * sp.sqrt(n))))
        assert isinstance(proof, prover.Proved)
        return proof

    return prove


def certificate():
    from verify.proofs import prover
    from verify.proofs.replaying import replay_certificate

    proof = prover.certificate([lemma()()])

    def check():
        assert replay_certificate(proof).verdict == "proved"

    return check


# Each makes a job of some hundredths of a second. There is one for each kind of loop and of problem.
LOOPS = {
    "ucb1": partial(played, "ucb1", "ucb1", 2_000_000),
    "ucb1, 100 rounds a call": partial(played, "ucb1", "ucb1", 100, calls=1000),
    "kl-ucb": partial(played, "kl-ucb", "ucb1", 100_000),
    "thompson": partial(played, "thompson", "ucb1", 100_000),
    "exp3": partial(played, "exp3", "ucb1", 300_000),
    "cucb": partial(played, "cucb", "cucb", 500_000),
    "linucb": partial(played, "linucb", "linucb", 150_000),
    "lints": partial(played, "lints", "linucb", 100_000),
    "hc-ucb": partial(played, "hc-ucb", "hc-ucb", 200_000),
    "hc-ucb-scalable": partial(played, "hc-ucb-scalable", "scalable", 200_000),
    "triggered-cucb, cascade": partial(played, "triggered-cucb", "cascade", 400_000),
    "triggered-cucb, influence": partial(played, "triggered-cucb", "influence", 20_000),
    "cucb-mt": partial(played, "cucb-mt", "coverage", 500_000),
    "evi": partial(played, "evi", "ovi", 20_000),
    "ovi": partial(played, "ovi", "ovi", 20_000),
    "ucbvi": partial(played, "ucbvi", "ovi", 30_000),
    "ucb-q": partial(played, "ucb-q", "ovi", 50_000),
    "q-learning": partial(played, "q-learning", "q-learning", 500_000),
    "a plain class": lambda: played(plain("Ucb1"), "ucb1", 2000),
    "a compiled class": lambda: played(hcb.compiled(plain("Ucb1")), "ucb1", 100_000),
    "a compiled linear class": lambda: played(hcb.compiled(plain("LinUcb")), "linucb", 20_000),
    "proving a lemma": lemma,
    "checking its certificate": certificate,
}


@cache
def warmed(name):
    job = LOOPS[name]()
    job()  # Imports and compilation.
    return job


def answer(name):
    """The job's CPU seconds, or the text of its error."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            job, began = warmed(name), time.process_time()
            job()
        return time.process_time() - began
    except Exception:
        return traceback.format_exc()


if __name__ == "__main__":
    print(json.dumps(str(Path(hcb.__file__).parents[1])), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(line.strip())), flush=True)
