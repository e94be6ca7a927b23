import os
import subprocess
import sys

import numpy as np
import pytest

import verify
from verify.errors import UsageError
from verify.report import plots

ROUNDS = np.arange(1, 11)
REGRET = verify.Plot(
    r"$\nonsense{$", ROUNDS, {"_mine": np.outer([0, 1, 2], ROUNDS), "bound": 3 * ROUNDS}, log=True
)
NOTHING = verify.Plot("no violation", ROUNDS, {"level 1": np.zeros(10)}, log=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_extension_gives_the_format_and_the_bytes_repeat(tmp_path, name, start):
    for folder in "first", "second":
        plots.save([REGRET, NOTHING], tmp_path / folder / name)
    image = (tmp_path / "first" / name).read_bytes()
    assert image.startswith(start)
    assert image == (tmp_path / "second" / name).read_bytes()


def test_labels_are_drawn_as_written(tmp_path):
    plots.save([REGRET], tmp_path / "a.svg")
    for label in REGRET.title, "_mine", "bound":
        assert f"<!-- {label} -->" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("name", ["a.jpg", "a", "png"])
def test_another_extension_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match=r"must end in \.png, \.svg or \.pdf"):
        plots.save([REGRET], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_matplotlib_keeps_its_files_in_the_cache_folder(tmp_path):
    code = "import pathlib, verify, verify.report.plots as p\n"
    code += "p.save([verify.Plot('t', [1], {'y': [1]})], pathlib.Path('a.png'))"
    (home := tmp_path / "home").mkdir()
    plain = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "MPL"))}
    places = {"HOME": str(home), "HCB_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=plain | places, check=True)
    assert list((tmp_path / "cache" / "matplotlib").glob("fontlist*"))
    assert not list(home.iterdir())
