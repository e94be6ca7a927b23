"""Figures: each test notes its own. They are printed, and `--save-figures` writes them to reports/."""

import json
import os
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_name

REPORTS = Path(__file__).parents[2] / "reports"
PACKAGES = "numpy", "numba", "river", "SMPyBandits", "coba", "rlberry-scool", "mushroom-rl", "table-rl"
SECTIONS = {
    "Loops": "CPU time of each job in `tests/benchmarks/loops.py`, and its ratio to that of a base commit."
    " The lemma is that the sum of 1 / sqrt(t) up to n is at most 2 sqrt(n), in a process that has"
    " proved it before.",
    "Speed": "Rounds (for OVI, episodes) per CPU second on one core, through `verify.run`, with random"
    " numbers and regret. Each is the median of five turns. NumPy plays 256 seeds at once. Against C, both"
    " sides play 32 runs. Raw speeds drift from run to run, so judge the ratios.",
    "Classes": "Rounds per CPU second of an ordinary NumPy class, with and without `hcb.compiled`. The"
    " bandits have 10 arms, and the linear problems d = 8 and 16 fresh arms.",
    "Scale": "CPU seconds and peak allocated memory of `verify.run`, at a usual size and at ten times it.",
    "Start": "CPU seconds of a new process that plays ten rounds, with an empty cache and with a full one.",
    "Workers": "Wall time of one long `hcb run`. The baseline is two separate commands at once, each with"
    " half of the runs: the most that this machine's cores can give.",
    "Accuracy": "The online ridge regression against an exact rational solve. Errors are the worst over the"
    " directions tried: the width's is relative, and the estimate's is in widths.",
}


def pytest_addoption(parser):
    parser.addoption("--base", help="the commit to compare with; by default, the merge base with main")
    parser.addoption("--short", action="store_true", help="take fewer turns, and never fail on a timing")
    parser.addoption("--save-figures", action="store_true", help="write reports/benchmarks.json and .md")


class Figures:
    def __init__(self):
        self.measured, self.base = {}, None

    def note(self, section, row, values):
        rounded = {key: float(f"{v:.3g}") if isinstance(v, float) else v for key, v in values.items()}
        self.measured.setdefault(section, {})[row] = rounded

    def save(self):
        """Rows that this run did not measure keep their figures."""
        path = REPORTS / "benchmarks.json"
        stored = json.loads(path.read_text()) if path.exists() else {"figures": {}}
        merged = {name: stored["figures"].get(name, {}) | self.measured.get(name, {}) for name in SECTIONS}
        machine = f"{os.cpu_count()} cores ({get_host_cpu_name()}), Python {platform.python_version()}"
        saved = {"format": 1, "machine": ", ".join([machine, *_versions()])}
        saved |= {"base": self.base or stored.get("base"), "figures": merged}
        path.write_text(json.dumps(saved, indent=1) + "\n")
        path.with_suffix(".md").write_text("\n".join(_page(saved)))


_FIGURES = Figures()


@pytest.fixture(scope="session")
def figures(request):
    yield _FIGURES
    if request.config.getoption("--save-figures", False):
        _FIGURES.save()


@pytest.fixture(scope="session")
def short(request):
    return request.config.getoption("--short", False)


@pytest.fixture
def record(benchmark):
    """Puts a job's time in pytest-benchmark's JSON, with the figures from the turns beside it."""

    def note(job, values):
        benchmark.extra_info.update(values)
        benchmark.pedantic(job, rounds=2)
        return values

    return note


def pytest_terminal_summary(terminalreporter):
    for section, rows in _FIGURES.measured.items():
        terminalreporter.section(f"{section}, against {_FIGURES.base}" if section == "Loops" else section)
        for name, row in rows.items():
            terminalreporter.line(f"{name}: {'; '.join(f'{key} {_cell(v)}' for key, v in row.items())}")


def _versions():
    for package in PACKAGES:
        try:
            yield f"{package} {version(package)}"
        except PackageNotFoundError:
            continue


def _page(saved):
    yield "# Benchmarks\n\nWritten by `tox -e bench -- --save-figures`."
    yield "See [Performance](../docs/performance.md)."
    yield f"Measured on {saved['machine']}. The base commit is {saved['base']}.\n"
    for section, rows in saved["figures"].items():
        if rows:
            columns = list(dict.fromkeys(key for row in rows.values() for key in row))
            yield f"## {section}\n\n{SECTIONS[section]}\n"
            yield f"| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}"
            for name, row in rows.items():
                yield f"| {name} | {' | '.join(_cell(row.get(key, '')) for key in columns)} |"
            yield ""


def _cell(value):
    return value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:g}"
