"""The product as users install it, outside the checkout. Run by `tox -e install`; it needs uv and git."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_an_old_pytest_runs_with_the_plugin_and_without(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import verify\nverify.always('a')(lambda: verify.at_most(0, 1))\ndef test(): pass"
    )
    subprocess.run(["uv", "venv", tmp_path / "venv"], check=True)
    subprocess.run(["uv", "pip", "install", "--python", tmp_path / "venv", ROOT, "pytest==7.2.0"], check=True)
    for flags, count in (([], 1), (["--claims"], 2)):
        command = tmp_path / "venv/bin/pytest", "test_mine.py", *flags
        assert (
            f"{count} passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        )


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "platform",
    ["x86_64-manylinux_2_28", "aarch64-manylinux_2_34", "x86_64-apple-darwin", "aarch64-apple-darwin"],
)
def test_the_newest_versions_allowed_have_wheels(platform, python):
    """pip takes the newest version, and would compile it if it had no wheel."""

    def resolved(*flags):
        command = "uv", "pip", "compile", "pyproject.toml", "--no-header", "--no-annotate", *flags
        target = "--python-platform", platform, "--python-version", python
        return subprocess.run([*command, *target], cwd=ROOT, capture_output=True, check=True).stdout

    assert resolved() == resolved("--only-binary", ":all:")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "source", "resolution"),
    [("3.11", "wheel", "lowest-direct"), ("3.13", "wheel", "highest"), ("3.11", "git", "highest")],
)
def test_audit_check_and_run_work_and_write_nothing_into_the_install(python, source, resolution, tmp_path):
    home, work = tmp_path / "home", tmp_path / "work"
    environment = {
        key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "XDG_CACHE_HOME")
    }

    def run(*words, **extra):
        subprocess.run([str(word) for word in words], cwd=work, env=environment | extra, check=True)

    work.mkdir()
    run("uv", "venv", "--python", python, tmp_path / "venv")
    install = "uv", "pip", "install", "--compile-bytecode", "--python", tmp_path / "venv"
    if source == "wheel":
        run("uv", "build", "--wheel", "--out-dir", tmp_path / "dist", ROOT)
        run(
            *install,
            "--resolution",
            resolution,
            "-r",
            ROOT / "pyproject.toml",
            *(tmp_path / "dist").glob("*.whl"),
        )
    else:
        run(*install, f"git+{ROOT.as_uri()}")
    installed = set((tmp_path / "venv").rglob("*"))
    assert {path.parent.name for path in installed if path.name == "py.typed"} >= {"hcb", "verify"}

    shutil.copy(ROOT / "examples/problems/bandit.toml", work)
    places = {"HOME": str(home), "HCB_CACHE_DIR": str(tmp_path / "cache")}
    for words in (
        "audit hcb.thm2 hcb.thm2.safe hcb.thm1.order",
        "check ucb1 --as ucb1",
        "run ucb1 bandit.toml --plot reports/run.png",
    ):
        run(tmp_path / "venv/bin/hcb", *words.split(), **places)
    claims = json.loads((work / "reports/latest/audit.json").read_text())["claims"]
    assert [entry["verdict"] for entry in claims] == ["refuted", "supported", "proved"]
    assert set((tmp_path / "venv").rglob("*")) == installed
    assert not home.exists()
    assert {path.name for path in work.iterdir()} == {"bandit.toml", "reports"}
