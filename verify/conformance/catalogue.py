"""The algorithms that can be checked: each file in a family's references/, found without being imported.

Such a file's `ALGORITHM` has the reference, its variants and its budget. A reference is its formula in plain
NumPy, and shares no code with hcb. It chooses nothing: it is told what the learner played, and gives the
scores or the chances that follow.
"""

from pathlib import Path

MODULES = {
    path.stem.replace("_", "-"): f"{__package__}.{path.parents[1].name}.references.{path.stem}"
    for path in Path(__file__).parent.glob("*/references/[!_]*.py")
}
NAMES = sorted(MODULES)
