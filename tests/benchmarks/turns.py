"""Timing that holds on a busy machine: CPU time, in turns, and as a ratio within each turn."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
SLOWER = 1.22  # Halfway, as a ratio, between no change and 1.5 times as slow.
ATTEMPTS = 3  # A loop is slower only if it is so in each.


class Race(NamedTuple):
    """Two sides' CPU seconds, and the first's over the second's. Each is the median of the turns."""

    first: float
    second: float
    ratio: float


def race(first, second, turns):
    """Each side is a function that does its job and gives the seconds. They take turns to lead."""
    pairs = [(first(), second()) if turn % 2 else (second(), first())[::-1] for turn in range(turns)]
    return Race(*map(median, zip(*pairs, strict=True)), median(a / b for a, b in pairs))


def seconds(job, *arguments):
    began = time.process_time()
    job(*arguments)
    return time.process_time() - began


class Broken(Exception):
    """A version of the project cannot do a job."""


class Version:
    """A process that times the jobs of loops.py on the packages in one folder."""

    def __init__(self, tree):
        self.tree = Path(tree).resolve()
        variables = os.environ | {"PYTHONPATH": str(self.tree), "OPENBLAS_NUM_THREADS": "1"}
        command, pipe = [sys.executable, Path(__file__).with_name("loops.py")], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=tree, env=variables, text=True)
        if hasattr(os, "sched_setaffinity"):  # Cores differ, so all versions share one.
            os.sched_setaffinity(self.process.pid, [max(os.sched_getaffinity(0))])
        assert Path(self._read()).resolve() == self.tree, "the process imported another version"

    def seconds(self, name):
        print(name, file=self.process.stdin, flush=True)
        if isinstance(answer := self._read(), str):
            raise Broken(answer)
        return answer

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def _read(self):
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"the process that times {self.tree} has ended")
        return json.loads(line)


def compare(name, tree, base, turns, attempts=ATTEMPTS):
    """The tree's time over the base's. A process can be slow by the luck of where its code lies in memory.

    So a loop that seems slower is timed again, in new processes and for longer.
    """
    found = race(lambda: tree.seconds(name), lambda: base.seconds(name), turns)
    if found.ratio <= SLOWER or attempts == 1:
        return found
    with Version(tree.tree) as new_tree, Version(base.tree) as new_base:
        return compare(name, new_tree, new_base, 2 * turns, attempts - 1)


def git(*arguments):
    """What git prints, or None if it fails."""
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    return None if done.returncode else done.stdout


def base_commit(named):
    """The commit that is named, or else the merge base with main. None if there is no such commit."""
    if named:
        found = git("rev-parse", "--verify", "--end-of-options", f"{named}^{{commit}}")
    else:
        found = git("merge-base", "HEAD", "main") or git("merge-base", "HEAD", "origin/main")
    return found and found.decode().strip()


def unpack(commit, folder):
    subprocess.run(["tar", "-x", "-C", folder], input=git("archive", commit, "hcb", "verify"), check=True)
    return folder
