"""What a user's code does to its process, and where it lives, changes no result."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from inspect import getsource
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import verify

ONCE = verify.Budget(instances=5)


def helper(x):
    """No worker could import this file by the name that pytest gives it."""
    return len(str(x))


def test_strategies_reach_workers_and_give_the_same_results():
    strategies = [
        st.floats(0, 1),
        arrays(np.float32, 3, elements=st.floats(0, 1, width=32)),
        st.decimals(0, 1),
        st.complex_numbers(max_magnitude=1),
        st.recursive(st.floats(0, 1), st.lists, max_leaves=3),
    ]
    claims = [
        verify.always(f"c{i}", {"x": strategy}, budget=ONCE)(lambda x: verify.at_most(helper(x), 1))
        for i, strategy in enumerate(strategies)
    ]
    here = verify.audit(claims)
    assert {result.verdict for result in here} == {"refuted"}
    lock = threading.Lock()
    stuck = verify.always("stuck")(lambda: verify.at_most(lock.locked(), 1))
    *sent, unsent = verify.audit([*claims, stuck], jobs=1)
    assert sent == list(here)
    assert (unsent.verdict, "cannot be sent" in unsent.reason) == ("error", True)


@pytest.mark.parametrize(
    "disturb",
    [
        lambda: np.seterr(all="raise"),
        lambda: os.chdir("/"),
        lambda: os.environ.update(HCB_TEST_FLAG="1"),
        lambda: np.random.seed(1),  # noqa: NPY002
    ],
)
def test_one_claim_does_not_change_the_next(project, disturb):
    @verify.always("first")
    def first():
        disturb()
        return verify.at_most(0, 1)

    @verify.always("second")
    def second():
        seen = np.exp(-1000.0) + Path("mine.py").stat().st_size + ("HCB_TEST_FLAG" in os.environ)
        return verify.at_most(seen + np.random.random(), 0)  # noqa: NPY002

    (alone,) = verify.audit(second)
    assert alone.verdict == "refuted"
    assert verify.audit([first, second])["second"] == alone


def test_a_file_that_changes_folder_as_it_loads_does_so_for_its_own_claims_alone(project):
    claim = "@verify.always('{}')\ndef claim(): return verify.at_most(int(open('n.txt').read()), 1)"
    project.write("os.chdir(os.path.dirname(__file__))\n" + claim.format("moved"), "sub/moves.py")
    project.write(claim.format("stayed"))
    Path("sub/n.txt").write_text("2")
    Path("n.txt").write_text("0")
    assert [result.verdict for result in verify.audit(["sub/moves.py", "mine.py"])] == [
        "refuted",
        "supported",
    ]


@pytest.mark.thorough
def test_a_thread_left_running_hangs_nothing(project):
    start = "threading.Thread(target=time.sleep, args=(1000,), daemon=False).start()"
    project.write(
        f"import threading\n{start}\n@verify.always('one')\ndef one(): {start}; return verify.at_most(0, 1)"
    )
    done = subprocess.run(
        [sys.executable, "-m", "verify", "audit", "mine.py"], timeout=300, capture_output=True
    )
    assert (done.returncode, project.verdicts()) == (0, {"one": "supported"})
    assert b"1 supported" in done.stdout


@pytest.fixture
def alarm():
    def ring(*_):
        raise InterruptedError("the caller's time is up")

    handler = signal.signal(signal.SIGALRM, ring)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert signal.signal(signal.SIGALRM, handler) is ring


def test_an_outer_timer_goes_off_during_a_claim_and_is_not_taken_for_its_error(alarm):
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    with pytest.raises(InterruptedError):
        verify.audit(verify.always("slow")(lambda: time.sleep(30)))


def test_an_outer_timer_that_is_not_due_keeps_running(alarm):
    signal.setitimer(signal.ITIMER_REAL, 1000)
    verify.audit(verify.always("brief")(lambda: verify.at_most(time.sleep(0.5) or 0, 1))).require()
    assert 0 < signal.getitimer(signal.ITIMER_REAL)[0] <= 999.5


@pytest.mark.parametrize(
    ("marked", "on_load", "on_call"),
    [
        (True, "from .near import LIMIT", "pass"),
        (True, "from ..far import LIMIT", "pass"),
        (True, "pass", "from ..far import LIMIT"),
        (True, "from paper.far import LIMIT", "pass"),
        (True, "from near import LIMIT", "pass"),
        (False, "from .near import LIMIT", "pass"),
    ],
)
def test_a_file_in_a_package_loads_and_replays(project, marked, on_load, on_call):
    project.write("LIMIT = 7", "paper/far.py")
    project.write("LIMIT = 7", "paper/section/near.py")
    for folder in ("paper", "paper/section") if marked else ():
        Path(folder, "__init__.py").touch()
    claim = f"{on_load}\n@verify.always('one')\ndef one(): {on_call}; return verify.at_most(8, LIMIT)"
    project.write(claim, "paper/section/claims.py")
    (result,) = verify.audit("paper/section/claims.py", jobs=1 if on_call != "pass" else None)
    assert (result.witness.right, verify.replay(result.witness).verdict) == (7, "refuted")


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, GeneratorExit, pytest.skip.Exception])
def test_whatever_a_claim_or_its_plot_raises_costs_that_claim_alone(error):
    def end(*_):
        raise error("mine")

    def fine():
        return verify.at_most(0, 1)

    claims = verify.always("a")(end), verify.always("b", plot=end)(fine), verify.always("c")(fine)
    first, second, third = verify.audit(claims)
    assert [first.verdict, second.verdict, third.verdict] == ["error", "error", "supported"]
    assert f"mine (test_isolation.py, line {end.__code__.co_firstlineno + 1})" in first.reason


def test_ctrl_c_ends_the_audit_even_if_the_claim_swallows_it():
    def claim():
        with contextlib.suppress(BaseException):
            signal.raise_signal(signal.SIGINT)
        return verify.at_most(0, 1)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            verify.audit(verify.always("a")(claim))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, handler)


@pytest.mark.thorough
def test_time_spent_suspended_is_no_hang():
    def work(suspend):
        if suspend:
            subprocess.run(["sh", "-c", "kill -STOP $PPID; sleep 1.5; kill -CONT $PPID"], check=True)
        time.sleep(0.3 if suspend else 5)

    code = f"import subprocess, time\nfrom verify.execution.watchdog import within\n{dedent(getsource(work))}"
    code += "within(1, lambda: work(True)); print('spared'); within(1, lambda: work(False))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, "Hung: no answer" in done.stderr) == ("spared\n", True)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("work", "sign"),
    [
        ("sum(range(10**15))", "most recent call first"),  # It keeps the interpreter's lock.
        ("signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM]), time.sleep(99)", "it hangs\n"),
    ],
)
def test_code_that_cannot_be_interrupted_ends_its_process(work, sign):
    code = (
        "import signal, time; from verify.execution import watchdog as w; w.GRACE = 0.5\n"
        f"with w.last_resort(0.5, 'it hangs'): w.while_progressing(0.5, lambda _: ({work}))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.returncode != 0
    assert sign in done.stderr
