"""The disk cache never runs the wrong code. Each test starts real processes on a cache of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hcb
from hcb.jit import cache

# Without noise, and with one round seen, the second upper bound is beta itself: the feature is new.
RADIUS = """
import hcb
problem = hcb.Hierarchical([-1, -1], [[1, 0], [0, 1]], [1, 0], [[0, 0]], [1], noise=0)
print(hcb.simulate("hc-ucb", problem, 2, 0, settings={"norm_bound": 3}, record=True).upper_bounds[1, 1])
"""
ARGMAX = """
import numpy as np
from hcb.maths.arrays import argmax
print(argmax(np.array([1.0, 3.0, 2.0])), sum(argmax.stats.cache_hits.values()))
"""


@pytest.fixture
def start(tmp_path):
    """Starts a script on a copy of the package."""
    shutil.copytree(Path(hcb.__file__).parent, tmp_path / "hcb", ignore=shutil.ignore_patterns("__pycache__"))
    variables = {"PYTHONPATH": str(tmp_path), "HCB_CACHE_DIR": str(tmp_path / "cache")}
    variables["PYTHONDONTWRITEBYTECODE"] = "1"
    return lambda script: subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | variables, stdout=subprocess.PIPE
    )


def printed(process):
    output = process.communicate()[0].decode().strip()
    assert process.returncode == 0
    return output


def entries(tmp_path):
    return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache" / "compiled").iterdir()}


@pytest.mark.thorough
def test_an_edit_in_another_file_takes_effect_under_a_warm_cache(start, tmp_path):
    assert printed(start(RADIUS)) == "3.0"
    warm = entries(tmp_path)
    assert any(path.name.startswith("play-") for path in warm)
    assert printed(start(RADIUS)) == "3.0"
    assert entries(tmp_path) == warm

    source = tmp_path / "hcb" / "algorithms" / "parts" / "confidence.py"
    source.write_text(source.read_text().replace("* self.norm_bound", "* self.norm_bound / 2"))
    assert printed(start(RADIUS)) == "1.5"


@pytest.mark.thorough
@pytest.mark.parametrize("reach", ["SCALE", "hcb.constant.SCALE"])
def test_an_edited_constant_takes_effect(start, tmp_path, reach):
    (tmp_path / "hcb" / "scaled.py").write_text(
        "import hcb.constant\nfrom hcb.constant import SCALE\nfrom hcb.jit.compiler import jit\n"
        f"@jit\ndef scaled(x):\n    return {reach} * x\n"
    )
    for scale in (2, 3):
        (tmp_path / "hcb" / "constant.py").write_text(f"SCALE = {scale}")
        assert printed(start("from hcb.scaled import scaled; print(scaled(5))")) == str(5 * scale)


@pytest.mark.thorough
def test_a_monkeypatch_does_not_outlive_its_process(start):
    draw = "import numpy as np, hcb.maths.stream as s\nstream = np.zeros(1, np.uint64)\n"
    patch = "step, s._STEP = s._STEP, np.uint64(0)\ns.below(stream, 2.0)\ns._STEP = step\n"
    printed(start(draw + patch + "s.below(stream, 2)"))
    assert printed(start(draw + "s.below(stream, 2); print(stream[0] == s._STEP)")) == "True"


@pytest.mark.thorough
def test_two_processes_compile_at_once_and_a_damaged_entry_is_replaced(start, tmp_path):
    assert {printed(process)[0] for process in [start(ARGMAX), start(ARGMAX)]} == {"1"}
    (entry,) = entries(tmp_path)
    assert printed(start(ARGMAX)) == "1 1"

    damaged = bytearray(entry.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    entry.write_bytes(damaged)
    assert printed(start(ARGMAX)) == "1 0"
    assert printed(start(ARGMAX)) == "1 1"


def test_a_cache_that_cannot_be_written_only_costs_time(start, tmp_path):
    (tmp_path / "cache").write_text("A file in the folder's place stops root too.")
    assert printed(start(ARGMAX)) == "1 0"


def test_a_full_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("HCB_CACHE_MB", "0.35")
    paths, notes = [tmp_path / f"play-{i:032x}" for i in range(4)], tmp_path / "notes.txt"
    notes.write_bytes(bytes(500_000))
    for age, path in enumerate(paths[:3]):
        cache.write(path, bytes(100_000))
        os.utime(path, (age, age))
    assert cache.read(paths[0]) == bytes(100_000)
    cache.write(paths[3], bytes(100_000))
    assert set(tmp_path.iterdir()) == {paths[0], paths[2], paths[3], notes}


@pytest.mark.parametrize("size", ["1 GB", "-1", "nan"])
def test_a_size_that_is_no_number_is_refused(tmp_path, monkeypatch, size):
    monkeypatch.setenv("HCB_CACHE_MB", size)
    with pytest.raises(hcb.InputError, match="HCB_CACHE_MB must be a number of megabytes"):
        cache.write(tmp_path / "entry", b"")
