"""Formulas in plain text, as sympy prints them or as one types them, turned into LaTeX.

A saved audit may come from anyone, so its text is never evaluated. It is translated sign by sign, in
the order written, which also means that no rearrangement can change what it says.
"""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

MAX_LENGTH, MAX_DEPTH = 1500, 25

_SCIENTIFIC = r"\d+(?:\.\d+)?e[+-]?\d{1,9}"
_LOGIC = "Eq|Ne|Implies|for_(?:all|every|some|any)|positive_(?:semi)?definite"
_TOKEN = re.compile(
    rf"(?:{_LOGIC}|m(?:ax|in)_over)(?=\()|\.T\b|{_SCIENTIFIC}"
    + r"|\d+(?:\.\d+)?|(?:(?<![\w)\]}|'])_)?[^\W\d_][^\W_]*|\*\*|[<>=!]=|->|\|\||\.\.\.| [|~*] |\S"
)
_COMMANDS = re.compile(  # Names that LaTeX has a command for.
    "alpha|beta|[gG]amma|[dD]elta|(var)?epsilon|zeta|eta|[tT]heta|iota|kappa|[lL]ambda|mu|nu|[xX]i|[pP]i|rho|"
    "[sS]igma|tau|[pP]hi|varphi|chi|[pP]si|[oO]mega|ell|log|ln|exp|sin|cos|tan|sinh|cosh|tanh|det|min|max|"
    "sup|inf|lim|sum|prod"
)
# As in sympy's own LaTeX, muhat is mu with a hat.
_ACCENTS = {"hat": r"\hat{%s}", "bar": r"\bar{%s}", "tilde": r"\tilde{%s}", "prime": "{%s'}"}
_ACCENTED = re.compile(rf"(?P<letter>[A-Za-z]|{_COMMANDS.pattern})(?P<accent>{'|'.join(_ACCENTS)})")
_WORDS = {"oo": r"\infty", "lamda": r"\lambda", "Min": r"\min", "Max": r"\max", "...": r"\dots"}
_WORDS |= {"Determinant": r"\det", "Trace": r"\mathrm{tr}", "trace": r"\mathrm{tr}"}
_BARS = {"|": r"\vert", "||": r"\Vert"}
_SIGNS = (
    {sign: sign for sign in "+-/<>=,:"}
    | {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "->": r"\to", "in": r"\in", "*": r"\cdot"}
    | {"&": r"\text{ and }", "and": r"\text{ and }", "or": r"\text{ or }", "for": r"\text{ for }"}
    | {" * ": r"\cdot", " | ": r"\mid", " ~ ": r"\sim", "~": r"\neg"}
)
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_FORMS = {  # By a function's name and its number of arguments.
    ("sqrt", 1): r"\sqrt{%s}",
    ("Abs", 1): r"\left\vert %s \right\vert",
    ("floor", 1): r"\lfloor %s \rfloor",
    ("ceiling", 1): r"\lceil %s \rceil",
    ("factorial", 1): "(%s)!",
    ("hat", 1): r"\hat{%s}",
    ("bar", 1): r"\bar{%s}",
    ("tilde", 1): r"\tilde{%s}",
    ("binomial", 2): r"\binom{%s}{%s}",
    ("Eq", 2): "%s = %s",
    ("Ne", 2): r"%s \ne %s",
    ("Identity", 1): "{I_{%s}}",
    ("ZeroMatrix", 2): r"{0_{%s \times %s}}",
    ("positive_definite", 1): r"%s \succ 0",
    ("positive_semidefinite", 1): r"%s \succeq 0",
}
_SERIES = {  # By the index and its two ends.
    "Sum": r"\sum_{{{0} = {1}}}^{{{2}}}",
    "Product": r"\prod_{{{0} = {1}}}^{{{2}}}",
    "max_over": r"\max_{{{1} \le {0} \le {2}}}",
    "min_over": r"\min_{{{1} \le {0} \le {2}}}",
}
_QUANTIFIERS = {"for_all": "all", "for_every": "all", "for_some": "some", "for_any": "some"}
_CLAUSES = ("Implies", *_QUANTIFIERS)  # They reach as far as they can, so a part of a formula needs brackets.


@dataclass(frozen=True)
class _Group:
    bracket: str
    items: list["str | _Group"]


_Items = list[str | _Group]


@lru_cache(maxsize=16384)
def latex(text: str) -> str | None:
    r"""None for text that is no formula, or that passes the limits.

    >>> print(latex("sqrt(T)*log(T)**2 <= beta_t"))
    \sqrt{T} \, \log (T)^{2} \le \beta_{t}
    """
    name = re.fullmatch(r"([A-Za-z]{2,})\w*", text)
    is_code = re.search(r"--|[a-z]{4}=|\(\)", text)  # A flag, a keyword argument or a method.
    is_word = name and not (_COMMANDS.fullmatch(name[1]) or _ACCENTED.fullmatch(name[1]) or text in _WORDS)
    if len(text) > MAX_LENGTH or is_code or is_word:
        return None
    try:
        text = text.replace("Q.positive_", "positive_")
        # 2e-6 is set as a product, so it needs brackets as a divisor or a base.
        text = re.sub(rf"(?<=/) ?{_SCIENTIFIC}|(?<![\w.]){_SCIENTIFIC}(?=\*\*|\^)", r"(\g<0>)", text)
        # sympy's Or looks like a condition's bar, but always stands between brackets.
        tokens = _TOKEN.findall(re.sub(rf"(?<=\)) \| (?=~?({_LOGIC})?\()", " or ", text))
        return _row(_nested(deque(tokens), "", 0))
    except (ValueError, IndexError, RecursionError):
        return None


def _nested(tokens: deque[str], closing: str, depth: int) -> _Items:
    if depth > MAX_DEPTH:
        raise ValueError("too deep")
    items: _Items = []
    while (tokens or closing) and (token := tokens.popleft()) != closing:
        opens = token in _BRACKETS
        items.append(_Group(token, _nested(tokens, _BRACKETS[token], depth + 1)) if opens else token)
    return items


def _row(items: _Items) -> str:
    if len(items) == 2 and items[0] in _CLAUSES and isinstance(items[1], _Group):
        return _clause(str(items[0]), _arguments(items[1]))
    rest, written = deque(items), []
    after_factor = divided = False
    product: int | None = 0  # Where the current term starts, while it is a plain product as sympy prints it.
    has_bars = any(bar in items for bar in _BARS)
    while rest:
        item = rest[0]
        if not (isinstance(item, str) and item in _SIGNS):
            is_bar = isinstance(item, str) and item in _BARS
            written += [r"\,"] * (after_factor and not is_bar) + [_factor(rest, 0)]
            after_factor, product = not is_bar, None if after_factor else product
            continue
        rest.popleft()
        following = rest[0]  # No formula ends in a sign.
        if item == "/" and after_factor and product is not None and not has_bars and _is_deep_divisor(rest):
            below = _factor(rest, 0)[1:-1]
            written[product:] = [rf"\dfrac{{{' '.join(written[product:])}}}{{{below}}}"]
            product = None
        elif item == "*" and after_factor and not divided and str(following)[0] not in "-0123456789":
            written.append(r"\,")  # A product needs its dot only where a/b c or 2 3 could be misread.
            after_factor = False
        else:
            written.append(_SIGNS[item])
            is_unary, after_factor = not after_factor, False
            divided = item == "/" or (divided and (item == "*" or is_unary))
            product = None if divided else product if item == "*" else len(written)
    return " ".join(written)


def _is_deep_divisor(rest: deque[str | _Group]) -> bool:
    """A sum in brackets within a divisor's brackets is hard to read on one line."""
    divisor, is_whole = rest[0], len(rest) == 1 or rest[1] in [*_SIGNS]
    if not (is_whole and isinstance(divisor, _Group) and divisor.bracket == "("):
        return False
    return any(isinstance(item, _Group) and "+" in item.items for item in divisor.items)


def _factor(rest: deque[str | _Group], depth: int) -> str:
    """A symbol with its subscripts, its power and its arguments."""
    if depth > MAX_DEPTH:
        raise ValueError("too deep")
    has_entries = _has_entries(rest)
    written, is_name = _atom(rest)
    scripts = ""
    while rest:
        is_entry = has_entries and _is_square(rest[0]) and "_" not in scripts
        if is_entry or rest[0] in ("_", "^", "**", ".T"):
            mark, script = ("_", _script(rest)) if is_entry else _marked_script(rest, depth)
            if is_entry and scripts:  # An entry of the transpose is not the transpose of an entry.
                written, scripts = f"({written})", ""
            if mark in scripts:  # LaTeX allows one of each.
                written, scripts = f"{{{written}}}", ""
            written, scripts = f"{written}{mark}{{{script}}}", scripts + mark
        elif rest[0] in ("'", "!"):
            written += str(rest.popleft())
        elif is_name and isinstance(rest[0], _Group):
            written, is_name, scripts = f"{written} {_atom(rest)[0]}", False, ""
        else:
            break
    return written


def _is_square(item: str | _Group) -> bool:
    return isinstance(item, _Group) and item.bracket == "["


def _has_entries(rest: deque[str | _Group]) -> bool:
    """Whether square brackets after the next symbol hold indices, as in P[s, a], and no event or mean."""
    name, after = rest[0], rest[1] if len(rest) > 1 else None
    if name == "P" and isinstance(after, _Group) and _is_square(after):
        return not any(sign in after.items for sign in ("<", "<=", "=", ">=", ">", "in", " | "))
    if name == "E" and isinstance(after, _Group):
        return all(isinstance(item, str) and re.fullmatch(r"[a-z,+-]|\d+", item) for item in after.items)
    return name not in ("Var", "Pr", "log", "exp", "min", "max", "sum", *_BARS)


def _marked_script(rest: deque[str | _Group], depth: int) -> tuple[str, str]:
    sign = rest.popleft()
    if sign == ".T":
        return "^", r"\top"
    return ("_", _script(rest)) if sign == "_" else ("^", _exponent(rest, sign, depth + 1))


def _script(rest: deque[str | _Group]) -> str:
    item = rest.popleft()
    return _row(item.items) if isinstance(item, _Group) else _word(item)


def _exponent(rest: deque[str | _Group], power: object, depth: int) -> str:
    """As in Python, a**b**c is a**(b**c), and a**f(x) is a**(f(x)). But V^H(x) is a function of x."""
    if rest[0] in ("*", "+"):
        return str(rest.popleft())
    sign = str(rest.popleft()) if rest[0] == "-" else ""
    first, second = rest[0], rest[1] if len(rest) > 1 else None
    if first in ("|", "||"):
        raise ValueError("where the exponent ends is unclear")
    is_call = isinstance(second, _Group) and isinstance(first, str) and (power == "**" or len(first) > 1)
    return sign + (_factor(rest, depth) if is_call or second in ("**", "^", "_") else _script(rest))


def _atom(rest: deque[str | _Group]) -> tuple[str, bool]:
    """The next symbol, number or bracket, and whether arguments may follow it."""
    has_entries, item = _has_entries(rest), rest.popleft()
    if isinstance(item, _Group):
        escape = "\\" * (item.bracket == "{")
        return f"{escape}{item.bracket}{_row(item.items)}{escape}{_BRACKETS[item.bracket]}", False
    if rest and isinstance(call := rest[0], _Group):
        arguments = _arguments(call)
        if form := _FORMS.get((item, len(arguments))):
            rest.popleft()
            return form % tuple(map(_row, arguments)), False
        if item in _SERIES and len(arguments) > 1 and isinstance(arguments[1][0], _Group):
            rest.popleft()
            series = _series(item, arguments)
            return f"({series})" if rest and rest[0] in ("*", "/", "**", "^", ".T") else series, False
        if item in _CLAUSES:
            rest.popleft()
            return f"({_clause(item, arguments)})", False
        if item in _TABLES:
            rest.popleft()
            return _TABLES[item](arguments), False
        if item in ("E", "P") and call.bracket == "[" and not has_entries:
            return rf"\mathbb{{{item}}}", True
    return _word(item), item[0].isalpha()


def _tuple(argument: _Items) -> list[_Items]:
    (group,) = argument
    if not isinstance(group, _Group):
        raise ValueError("brackets were expected")
    return _arguments(group)


def _series(name: str, arguments: list[_Items]) -> str:
    """Of several ranges, sympy writes the innermost first."""
    term, *ranges = arguments
    signs = []
    for limits in reversed(ranges):
        index, low, high = map(_row, _tuple(limits))
        signs.append(_SERIES[name].format(index, low, high))
    return " ".join([*signs, f"({_row(term)})" if "+" in term or "-" in term else _row(term)])


def _clause(name: str, arguments: list[_Items]) -> str:
    first, second = arguments
    body = f"({_row(first)})" if first[0] in _CLAUSES else _row(first)
    if name == "Implies":
        is_quantified = second[0] in [*_QUANTIFIERS]
        return rf"{body} \implies " + (f"({_row(second)})" if is_quantified else _row(second))
    scope = _row(second)
    if isinstance(second[0], _Group):
        index, low, high = map(_row, _tuple(second))
        scope = rf"{index} = {low}, \dots, {high}"
    return rf"{body} \text{{ for {_QUANTIFIERS[name]} }} {scope}"


def _cases(arguments: list[_Items]) -> str:
    cases = [(_row(value), condition) for value, condition in map(_tuple, arguments)]
    if [value for value, _ in cases] == ["1", "0"] and cases[1][1] == ["True"]:
        return rf"\mathbb{{1}} \{{{_row(cases[0][1])}\}}"
    rows = [
        rf"{value} & \text{{otherwise}}"
        if condition == ["True"]
        else rf"{value} & \text{{if }} {_row(condition)}"
        for value, condition in cases
    ]
    return _table("cases", rows)


def _matrix(arguments: list[_Items]) -> str:
    (rows,) = arguments
    return _table("pmatrix", [" & ".join(map(_row, _tuple(row))) for row in _tuple(rows)])


def _table(environment: str, rows: list[str]) -> str:
    return rf"\begin{{{environment}}} " + r" \\ ".join(rows) + rf" \end{{{environment}}}"


_TABLES: dict[str, Callable[[list[_Items]], str]] = {"Piecewise": _cases, "Matrix": _matrix}


def _arguments(call: _Group) -> list[_Items]:
    arguments: list[_Items] = [[]]
    for item in call.items:
        if item == ",":
            arguments.append([])
        else:
            arguments[-1].append(item)
    return arguments


def _word(token: str) -> str:
    if known := _WORDS.get(token) or _BARS.get(token):
        return known
    if number := re.fullmatch(r"([\d.]+)e\+?(-?\d+)", token):
        power = f"10^{{{int(number[2])}}}"
        return f"{{{power}}}" if float(number[1]) == 1 else rf"{{{number[1]} \times {power}}}"
    if _COMMANDS.fullmatch(token):
        return "\\" + token
    if accented := _ACCENTED.fullmatch(token):
        return _ACCENTS[accented["accent"]] % _word(accented["letter"])
    if (len(token) == 1 and token.isalpha()) or re.fullmatch(r"\d[\d.]*", token):
        return token
    if token[0] == "_" and token[1:]:  # How sympy prints a symbol that it made up.
        return rf"\check{{{_word(token[1:])}}}"
    if not token.isalnum():
        raise ValueError(f"no formula has {token}")
    if numbered := re.fullmatch(r"([^\W\d]+)(\d+)", token):
        return f"{{{_word(numbered[1])}_{{{numbered[2]}}}}}"
    return rf"\mathrm{{{token}}}"
