"""A reference's formulas are text, so that a failure's cause can change them and quote them."""

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

import hcb

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "log2", "log10", "abs", "round", "trunc")},
    **{name: getattr(np, name) for name in ("maximum", "minimum", "clip", "dot", "diag")},
    "outer": lambda x, y: x[:, None] * y,
    "max": lambda values: values.max(),
    "min": lambda values: values.min(),
    "sum": lambda values: values.sum(),
    "mean": lambda values: values.sum() / values.size,
    "argmax": lambda values: values.argmax(),
}
FIELDS = {"T": "rounds", "K": "arms", "S": "states", "A": "actions", "H": "steps", "d": "dim"}
# What a reference raises when a changed formula has no value, or one of the wrong shape.
BREAKDOWNS = ArithmeticError, AttributeError, IndexError, TypeError, ValueError


class Formula:
    """A Python expression, whose names are the arguments of a call or else fields of the spec.

    `spellings` are other ways in which people write it, each with slips of its own. `others` are names
    that a slip might use, each with its meaning if that needs saying. `equal` gives those of them that follow
    from the rest.
    """

    def __init__(
        self,
        name: str,
        text: str,
        spellings: Sequence[str] = (),
        others: Mapping[str, str] = {},
        equal: Mapping[str, str] = {},
        functions: Mapping[str, Callable[..., Any]] = {},
    ) -> None:
        self.name, self.text, self.spellings, self.others = name, text, spellings, others
        self.equal = equal
        self.functions = {**FUNCTIONS, **functions}
        self.code = compile(ast.parse(text, mode="eval"), name, "eval")
        self.names = [name for name in self.code.co_names if name not in self.functions]

    def __call__(self, spec: hcb.Spec, /, **values: Any) -> Any:
        used = vars(spec).get("rewritten", {}).get(self, self)
        for name in used.names:
            if name not in values:
                values[name] = getattr(spec, FIELDS.get(name, name))
        result = used.evaluate(values)
        if used is not self and np.isnan(result).any():  # NaN would tie with everything.
            raise FloatingPointError(used.text)
        return result

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        return eval(self.code, self.functions, values)  # The text is always ours, and never a user's.

    @property
    def vocabulary(self) -> list[str]:
        """The names that a slip might use."""
        spelled = [name for text in self.spellings for name in self.respelled(text).names]
        return list(dict.fromkeys([*self.names, *spelled, *self.others]))

    def respelled(self, text: str) -> "Formula":
        return Formula(self.name, text, functions=self.functions)


def rewritten(make: Callable[[Any], Any], formula: Formula, text: str) -> Callable[[Any], Any]:
    """The reference with `text` in place of one of its formulas."""
    change = {formula: formula.respelled(text)}
    return lambda spec: make(hcb.Spec(**vars(spec) | {"rewritten": vars(spec).get("rewritten", {}) | change}))
