"""What Python and sympy decided before a claim's function ran. It is found in the source."""

import ast
import contextlib
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import sympy as sp

from verify.claims.places import Malformed, is_theirs
from verify.proofs.reading.watching import undecided

Values = Mapping[str, object]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_CLOSED_FORMS = ("doit", "summation", "product")
_ANSWERED = "Python answered `{}` at once, outside the claim's function. Write sp.Eq or sp.Ne."
_SUMMED = "sympy's closed form is wrong where the range {} is empty. Keep the sp.Sum or sp.Product."


def require_nothing_decided(function: Callable[..., object]) -> None:
    """Raises Malformed if it uses a value that came of `==` on symbols, or of a doubtful closed form."""
    while isinstance(function, partial):
        function = function.func
    _Search().function(inspect.unwrap(function))


class _Search:
    def __init__(self) -> None:
        self.seen: set[tuple[str, object]] = set()
        self.tree = cache(_tree)

    def function(self, function: object) -> None:
        if not isinstance(function, FunctionType) or not is_theirs(function.__code__.co_filename):
            return
        code = function.__code__
        if self._is_new(code.co_filename, code):
            values = dict(function.__globals__)
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
                with contextlib.suppress(ValueError):  # It has no value yet.
                    values[name] = cell.cell_contents
            self._names({*_names_in(code), *code.co_freevars}, values, code.co_filename, code.co_firstlineno)

    def _names(self, names: set[str], values: Values, file: str, line: int = 0) -> None:
        bindings = _bindings(self.tree(file), line)
        for name in sorted(names):
            value = values.get(name)
            self.function(getattr(value, "__wrapped__", value) if callable(value) else None)
            if isinstance(value, ModuleType) and self._is_new(value.__name__, frozenset(names)):
                self._module(value, names)
            if self._is_new(file, name):
                for statement in bindings.get(name, ()):
                    self._statement(statement, name, values, file, line)

    def _module(self, module: ModuleType | None, names: set[str]) -> None:
        if module and (file := getattr(module, "__file__", None)) and is_theirs(file):
            self._names(names, vars(module), file)

    def _statement(self, node: ast.AST, name: str, values: Values, file: str, line: int) -> None:
        if isinstance(node, ast.ImportFrom):
            wanted = {alias.name for alias in node.names if name == (alias.asname or alias.name)}
            return self._module(sys.modules.get(node.module or ""), wanted)
        for part, fault in _faults(node, values, self.tree(file), set()):
            raise Malformed(f"{fault} It is used through `{name}`.", f"{Path(file).name}:{part.lineno}")
        self._names(
            {part.id for part in _run_at_once(node) if isinstance(part, ast.Name)}, values, file, line
        )

    def _is_new(self, *key: object) -> bool:
        known = len(self.seen)
        self.seen.add((str(key[0]), key[1]))
        return len(self.seen) > known


def _faults(
    node: ast.AST, values: Values, tree: ast.Module, called: set[str]
) -> Iterator[tuple[ast.expr, str]]:
    """In the code that this runs, which takes in the module's own functions that it calls."""
    run = _run_at_once(node)
    closes = any(getattr(part, "attr", getattr(part, "id", "")) in _CLOSED_FORMS for part in run)
    for part in run:
        if isinstance(part, ast.Compare) and _is_about_values(part, values):
            yield (
                part,
                _ANSWERED.format(ast.unparse(part)),
            )
        elif isinstance(part, ast.Tuple) and closes and _may_be_empty(part, values):
            yield (
                part,
                _SUMMED.format(ast.unparse(part)),
            )
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Name) and part.func.id not in called:
            for helper in _helpers(tree).get(part.func.id, ()):
                parameters = [parameter.arg for parameter in helper.args.args]
                given = dict.fromkeys(parameters) | dict(
                    zip(parameters, (_value(u, values) for u in part.args), strict=False)
                )
                body = ast.Module(helper.body, []) if isinstance(helper.body, list) else helper.body
                yield from _faults(body, {**values, **given}, tree, called | {part.func.id})


def _is_about_values(comparison: ast.Compare, values: Values) -> bool:
    operator, right = comparison.ops[0], comparison.comparators[0]
    if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
        others: list[ast.expr] = [part for part in right.elts if isinstance(part, ast.Constant)]
    else:
        others = [right] if isinstance(operator, ast.Eq | ast.NotEq) else []
    meanings = (undecided(sp.Eq, _value(comparison.left, values), _value(other, values)) for other in others)
    return any(isinstance(meant, sp.Eq) for meant in meanings)


def _may_be_empty(limits: ast.Tuple, values: Values) -> bool:
    match [_value(part, values) for part in limits.elts]:
        case [sp.Symbol(), sp.Expr() | int() as first, sp.Expr() | int() as last]:
            return not sp.S(last - first + 1).is_extended_nonnegative
    return False


def _value(node: ast.expr, values: Values) -> object:
    """It is computed again if that runs nothing but sympy. Other arithmetic gives an unknown number."""
    names = {part.id: values.get(part.id) for part in ast.walk(node) if isinstance(part, ast.Name)}
    symbolic = any(isinstance(value, sp.Basic) for value in names.values())
    if all(
        value is sp or value is None or isinstance(value, sp.Basic | sp.FunctionClass | int | float)
        for value in names.values()
    ):
        known = {name: value for name, value in names.items() if value is not None}
        try:
            return eval(ast.unparse(node), {"__builtins__": {"abs": abs, "len": len, "str": str}}, known)
        except Exception:  # Such as a loop's variable, which has no value any more.
            symbolic &= not isinstance(node, ast.Attribute)
    is_arithmetic = isinstance(node, ast.BinOp | ast.UnaryOp | ast.Subscript | ast.Call)
    return sp.Dummy() if symbolic and is_arithmetic else None


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )


@lru_cache(maxsize=4096)
def _run_at_once(node: ast.AST) -> list[ast.AST]:
    """Its parts, but for the bodies of the functions that it defines."""
    found, waiting = [], [node]
    while waiting:
        found.append(part := waiting.pop())
        waiting += [part.args] if isinstance(part, _FUNCTIONS) else [*ast.iter_child_nodes(part)][::-1]
    return found


@lru_cache(maxsize=1024)
def _bindings(tree: ast.Module, line: int) -> dict[str, list[ast.AST]]:
    """What each name gets its value from, in the module and in the functions around this line."""
    found: dict[str, list[ast.AST]] = {}

    def visit(node: ast.AST, tests: list[ast.AST]) -> None:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            for name in _changed_by(node):
                found.setdefault(name, []).extend([node, *tests])
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                found.setdefault(alias.asname or alias.name, []).append(node)
        elif not isinstance(node, ast.FunctionDef) or node.lineno < line <= (node.end_lineno or 0):
            for part in ast.iter_child_nodes(node):
                visit(part, [*tests, node.test] if isinstance(node, ast.If) else tests)

    visit(tree, [])
    return found


def _changed_by(statement: ast.stmt) -> set[str]:
    """The names that it assigns to, or appends to."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" | "update"))):
            return {name}
    targets = getattr(statement, "targets", [getattr(statement, "target", ast.Pass())])
    targets = [target.value if isinstance(target, ast.Subscript) else target for target in targets]
    return {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}


@lru_cache(maxsize=256)
def _helpers(tree: ast.Module) -> dict[str, list[ast.FunctionDef | ast.Lambda]]:
    found: dict[str, list[ast.FunctionDef | ast.Lambda]] = {}
    for node in tree.body:
        match node:
            case (ast.FunctionDef(name) as helper) | ast.Assign([ast.Name(name)], ast.Lambda() as helper):
                found.setdefault(name, []).append(helper)
    return found


def _tree(file: str) -> ast.Module:
    linecache.checkcache(file)
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=256)
def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # It has been edited since it ran.
        return ast.parse("")
