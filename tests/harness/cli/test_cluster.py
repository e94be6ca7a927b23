"""A Dask cluster that fails. Every address here is a loopback cluster that the test starts."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

import verify
from verify.execution import cluster

from .test_workers import NOTED, start, wait_for

LOCAL = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "local_directory": "dask"}
pytestmark = pytest.mark.thorough


def test_no_workers_is_an_error_and_not_a_wait(project):
    with (
        LocalCluster(n_workers=0, **LOCAL) as empty,
        dask.config.set({"distributed.comm.timeouts.connect": 2}),
    ):
        assert project.audit("--scheduler", empty.scheduler_address) == 2
    assert "no workers" in project.err


def test_a_worker_of_another_version_is_refused_and_one_of_this_version_is_not(project, monkeypatch):
    ours = cluster.fingerprint()
    with LocalCluster(n_workers=1, **LOCAL) as one:
        assert verify.audit("mine.py", scheduler=one.scheduler_address)["mine.true"].verdict == "supported"
        monkeypatch.setattr(cluster, "fingerprint", lambda: ours | {"hcb-verify": "0.0.1"})
        assert project.audit("--scheduler", one.scheduler_address) == 2
    assert "another version" in project.err


def test_a_lost_scheduler_is_one_message_and_exit_3_and_the_audit_resumes(project):
    project.write(f"HERE = {str(Path.cwd())!r}\n{NOTED}")
    Path("hold").touch()
    words = "--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    daemons = [
        subprocess.Popen([sys.executable, "-m", "dask", "scheduler", *words, "--scheduler-file", "at.json"])
    ]
    try:
        wait_for(lambda: Path("at.json").exists() and "}" in Path("at.json").read_text()[-2:])
        address = Path("at.json").read_text().split('"address": "')[1].split('"')[0]
        words = address, "--host", "127.0.0.1", "--nthreads", "3", "--no-nanny", "--no-dashboard"
        daemons.append(
            subprocess.Popen(
                [sys.executable, "-m", "dask", "worker", *words, "--dashboard-address", "127.0.0.1:0"]
            )
        )
        with start("--scheduler", address) as audit:
            wait_for(lambda: len(list(Path().glob("reports/latest/unfinished/*.json"))) == 2)
            daemons[0].kill()
            assert [line[0] for line in audit.communicate()[1].splitlines()] == ["[", "["]  # Progress alone.
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.wait()
    assert (audit.returncode, project.verdicts()) == (
        3,
        {"first": "refuted", "second": "refuted", "last": "error"},
    )
    assert "was lost" in project.claims()["last"]["reason"]
    for path in [Path("hold"), *Path().glob("ran-*")]:
        path.unlink()
    assert project.audit("--resume") == 0
    assert [path.name for path in Path().glob("ran-*")] == ["ran-last"]


def test_what_a_lost_worker_had_finished_is_not_run_again(project):
    log = Path("log").absolute()

    def task(name):
        with log.open("a") as file:
            file.write(name)
        while name == "b" and not log.with_name("go").exists():
            time.sleep(0.05)

    with LocalCluster(n_workers=1, **LOCAL) as local, Client(local, set_as_default=False) as client:
        ended = cluster.on_cluster([partial(task, name) for name in "ab"], local.scheduler_address, 60, None)
        assert next(ended)[0] == 0
        wait_for(lambda: log.read_text() == "ab")
        (address,) = client.nthreads()
        client.restart_workers([address])
        wait_for(lambda: len(log.read_text()) > 2)
        log.with_name("go").touch()
        assert [index for index, _ in ended] == [1]
    assert log.read_text() == "abb"
