"""The one rule that turns keywords into flags. The program judges their names and values."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Protocol


class Array(Protocol):
    """An array, a tensor, a Series, or a scalar of NumPy."""

    def tolist(self) -> object: ...


Value = str | float | os.PathLike[str] | Array | Iterable[object] | None

_SINGULAR = {"params": "param", "metrics": "metric"}
_SIZES = ("n", "grid")  # the program reads these as text, so it would not know 1e4 for a whole number
# What leaving these out means is not False, so False is --no-FLAG. Only the first two also have a --FLAG.
_NEGATED = {"header": ["--header"], "index": ["--index"], "save": [], "notes": []}


def spell(flags: Mapping[str, Value]) -> list[str]:
    """Return the words of a command line. As --FLAG=VALUE, no value can be taken for a flag."""
    return [word for keyword, value in flags.items() for word in _words(keyword, plain(value))]


def _words(keyword: str, value: object) -> list[str]:
    flag = _SINGULAR.get(keyword, keyword).replace("_", "-")
    if value is None:
        return []
    if value is True:
        return _NEGATED.get(flag, [f"--{flag}"])
    if value is False:
        return [f"--no-{flag}"] if flag in _NEGATED else []
    if isinstance(value, Mapping) and flag == "param":
        return [f"--param={_key(keyword, key)}={whole(item)}" for key, item in value.items()]
    if isinstance(value, Mapping):
        return [f"--{flag}={_key(keyword, key)}={text(item)}" for key in value for item in _items(value[key])]
    if flag in _SIZES:
        value = [int(x) if isinstance(x, float) and x.is_integer() else x for x in map(plain, _items(value))]
        return [f"--{flag}=" + ",".join(map(text, value))]
    if _is_list(value):  # the program knows whether the flag takes a list, or is to be repeated
        line = io.StringIO()
        csv.writer(line).writerow(map(text, _items(value)))
        return [f"--{flag}[]=" + line.getvalue().removesuffix("\r\n")]
    return [f"--{flag}={text(value)}"]


def count(value: object, name: str) -> int:
    """Return a whole number of at least 1, which may be written as a float: 1e4."""
    number = plain(value)
    if not isinstance(number, int | float) or number < 1 or not float(number).is_integer():
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
    return int(number)


def whole(value: object, atom: Callable[[object], str] | None = None) -> str:
    """Return a parameter's value as one text. Equal lists, dicts and sets give equal texts."""
    value = plain(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{whole(key, repr)}: {whole(item, repr)}" for key, item in value.items())) + "}"
    if _is_list(value):
        items = [whole(item, repr) for item in _items(value)]
        return "[" + ", ".join(sorted(items) if isinstance(value, Set) else items) + "]"
    return (atom or text)(value)


def selecting(flags: Mapping[str, Value]) -> dict[str, Value]:
    """Let a list among the parameters select the runs that have that list, and those that have one of its items."""
    selection = dict(flags)
    for keyword in ("param", "params"):
        if isinstance(params := flags.get(keyword), Mapping):
            allowed = {key: [value, *_items(value)] for key, value in params.items()}
            selection[keyword] = sorted({f"{_key(keyword, key)}={whole(x)}" for key in allowed for x in allowed[key]})
    return selection


def _key(keyword: str, key: object) -> str:
    if "=" in text(key):
        raise ValueError(f"the key {key!r} of {keyword} cannot hold '='")
    return text(key)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _items(value: object) -> list[object]:
    value = plain(value)
    return list(value) if isinstance(value, Iterable) and _is_list(value) else [value]


def plain(value: object) -> object:
    """Return arrays, tensors and NumPy's scalars as Python's lists and numbers, which print with all their digits."""
    return value.tolist() if hasattr(value, "tolist") else value


def text(value: object) -> str:
    value = plain(value)
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)
