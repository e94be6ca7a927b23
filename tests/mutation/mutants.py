"""Mechanical one-token changes to the algorithms, their problems and the loop."""

import ast
import copy
import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = "algorithms", "maths", "problems"
FILES = [
    *(p for name in FOLDERS for p in sorted(ROOT.glob(f"hcb/{name}/**/*.py"))),
    ROOT / "hcb/simulation.py",
]
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.USub: ast.UAdd,
}
COMPARISONS = {  # Move the boundary, or turn the test round.
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
NAMES = {"min": "max", "max": "min", "UPPER": "LOWER", "LOWER": "UPPER"}
NAMES |= {"COST_UPPER": "COST_LOWER", "COST_LOWER": "COST_UPPER"}


@dataclass(frozen=True)
class Mutant:
    name: str  # It has no line number, so it outlives an edit elsewhere.
    path: Path  # From the root.
    span: tuple[int, int]
    text: str

    def source(self):
        original = (ROOT / self.path).read_bytes()
        return original[: self.span[0]] + self.text.encode() + original[self.span[1] :]


def sample(per_file):
    """Each file's first mutants, in the order of a hash of their names."""
    return [
        mutant
        for path in FILES
        for mutant in sorted(_mutants(path), key=lambda m: hashlib.sha256(m.name.encode()).digest())[
            :per_file
        ]
    ]


def _mutants(path):
    source, seen = path.read_bytes(), Counter()
    starts = [0, 0, *(i + 1 for i, byte in enumerate(source) if byte == ord("\n"))]
    for function in ast.walk(ast.parse(source)):
        for node in _code(function.body) if isinstance(function, ast.FunctionDef) else ():
            for changed in _changes(node):
                new = ast.unparse(changed)
                name = f"{path.relative_to(ROOT / 'hcb')} {function.name}: {ast.unparse(node)} -> {new}"
                seen[name] += 1
                span = starts[node.lineno] + node.col_offset, starts[node.end_lineno] + node.end_col_offset
                text = new if isinstance(node, ast.stmt) else f"({new})"
                yield Mutant(name + f" #{seen[name]}" * (seen[name] > 1), path.relative_to(ROOT), span, text)


def _code(nodes):
    """All of a function but its messages, and the functions inside it."""
    for node in nodes:
        if not isinstance(node, ast.Raise | ast.JoinedStr | ast.FunctionDef):
            yield node
            yield from _code(ast.iter_child_nodes(node))


def _changes(node):
    def altered(**fields):
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if type(getattr(node, "op", None)) in SWAPS:
        yield altered(op=SWAPS[type(node.op)]())
    elif isinstance(node, ast.Compare):
        for swap in COMPARISONS.get(type(node.ops[0]), ()):
            yield altered(ops=[swap(), *node.ops[1:]])
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield altered(value=not node.value if isinstance(node.value, bool) else node.value + 1)
    elif isinstance(node, ast.Name) and node.id in NAMES:
        yield altered(id=NAMES[node.id])
    elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Name) and node.slice.id.islower():
        yield altered(slice=ast.Constant(0))
