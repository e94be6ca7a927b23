"""Instances as strict JSON, and back.

What JSON lacks becomes an object with one key that starts with "$", such as {"$float": "inf"}.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

import hcb

_FLOAT = re.compile(r"(-?(?<!\d)\d+(?:\.\d*(?:e[-+]?\d+)?|e[-+]\d+))")
_READERS: dict[str, Callable[[Any], Any]] = {
    "$float": float,
    "$int": lambda text: int(text, 16),
    "$fraction": Fraction,
    "$decimal": Decimal,
    "$complex": complex,
    "$bytes": bytes.fromhex,
    "$escaped": lambda text: text.encode().decode("unicode_escape"),
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$array": lambda fields: np.array(fields["values"], fields["dtype"]).reshape(fields["shape"]),
    "$problem": hcb.make_problem,
}


class Opaque(Exception):
    """The data stands for an object that only its strategy can build again."""


def encode(value: Any, show: Callable[[Any], str] | None = None) -> Any:
    """`show` gives the text for an object that has no encoding."""
    if type(value) is bool or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, np.generic) and value.dtype.kind in "biufcU":
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else {"$float": str(value)}
    if type(value) is str and re.search("[\ud800-\udfff]", value):  # Strict JSON has no lone surrogates.
        return {"$escaped": value.encode("unicode_escape").decode()}
    if type(value) is int and value.bit_length() > 13_000:  # Python reads 4,300 decimal digits at most.
        return {"$int": hex(value)}
    if value is None or type(value) in (int, str):
        return value
    if type(value) is list:
        return [encode(item, show) for item in value]
    if type(value) is tuple:
        return {"$tuple": [encode(item, show) for item in value]}
    if type(value) in (set, frozenset):
        return {f"${type(value).__name__}": sorted((encode(item, show) for item in value), key=repr)}
    if type(value) is dict:
        if all(type(key) is str and key.isprintable() and not key.startswith("$") for key in value):
            return {key: encode(item, show) for key, item in value.items()}
        return {"$dict": [[encode(key, show), encode(item, show)] for key, item in value.items()]}
    if type(value) in (Fraction, Decimal, complex):
        return {f"${type(value).__name__.lower()}": str(value)}
    if type(value) is bytes:
        return {"$bytes": value.hex()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufcU":
        return {
            "$array": {"dtype": str(value.dtype), "shape": [*value.shape], "values": encode(value.tolist())}
        }
    # Older witnesses show a discounted MDP as they show any other object.
    if isinstance(value, hcb.Problem) and not (show and isinstance(value, hcb.Discounted)):
        return {"$problem": encode(value._record())}
    return {"$repr": re.sub(r" at 0x[0-9a-f]+", "", (show or _with_fields)(value))}


def describes(data: Any, value: Any) -> bool:
    """Whether `data` encodes `value`. Older witnesses show every object by its `repr`."""
    return bool(encode(value) == data or encode(value, repr) == data)


def nearly_describes(data: Any, value: Any) -> bool:
    """Whether `data` encodes `value` but for the last digits of floats, which differ between processors."""
    old, new = (_FLOAT.split(json.dumps(each, sort_keys=True)) for each in (data, encode(value)))
    if old[::2] != new[::2]:
        return False
    stored, drawn = (np.array(parts[1::2], float) for parts in (old, new))
    return np.allclose(stored, drawn, rtol=1e-9, atol=1e-14 * abs(stored).max(initial=0))


def _with_fields(value: Any) -> str:
    """A class without a `repr` of its own would show nothing of the instance."""
    cls: Any = type(value)
    if cls.__repr__ is not object.__repr__ or not hasattr(value, "__dict__"):
        return repr(value)
    fields = ", ".join(f"{name}={item!r}" for name, item in vars(value).items())
    return f"{cls.__name__}({fields})"


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    fields = {key: decode(item) for key, item in data.items()}
    tag = next(iter(fields), "")
    if tag == "$repr":
        raise Opaque(fields[tag])
    return _READERS[tag](fields[tag]) if tag.startswith("$") else fields


def untag(data: Any) -> Any:
    """Encoded data without its tags, for people to read."""
    if isinstance(data, list):
        return [untag(item) for item in data]
    if not isinstance(data, dict):
        return data
    tag = next(iter(data), "")
    if not tag.startswith("$"):
        return {key: untag(item) for key, item in data.items()}
    return (
        float(data[tag]) if tag == "$float" else untag(data[tag]["values"] if tag == "$array" else data[tag])
    )


def for_reading(value: Any) -> Any:
    """A witness's details as JSON. They are never read back, so arrays and tuples become lists."""
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, Mapping):
        return {str(key).lstrip("$"): for_reading(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return for_reading(value.tolist())
    if isinstance(value, list | tuple | range):
        return [for_reading(item) for item in value]
    return encode(value)
