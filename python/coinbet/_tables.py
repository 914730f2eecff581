"""Hand arrays, tensors and DataFrames to the program as files, with every bit of their values."""

import csv
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._flags import Array, Value, plain, text

Table = str | os.PathLike[str] | Array | Iterable[object]


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Return numbers of any library as an array. What is masked or missing becomes NaN, which the program refuses."""
    if hasattr(values, "detach"):  # a tensor, perhaps on a GPU, with a gradient, or in a type that NumPy lacks
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    elif isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        values = [as_array(value, name) for value in values]
    elif isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be numbers in rows of one length: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    return array


def write_losses(losses: Any, folder: str, name: str) -> tuple[str, dict[str, Value]]:
    """Return the path of a table, and the flags that it must be read with."""
    if isinstance(losses, str | os.PathLike):
        return text(losses), {}
    if hasattr(losses, "to_frame"):
        losses = losses.to_frame("loss" if losses.name is None else losses.name)
    if not hasattr(losses, "items"):
        return _write_array(losses, folder, name), {}
    # A DataFrame or a dict of columns. Text keeps the names, and the columns that are no numbers, such as ids.
    names, columns = [text(key) for key in losses], [_cells(column) for _, column in losses.items()]
    if len({len(column) for column in columns}) != 1:
        raise ValueError(f"{name} needs at least one column, and the same number of rows in each")
    if isinstance(losses, Mapping):
        _check_aligned(losses)
        corner, labels = "", list(range(len(columns[0])))
    else:
        corner, labels = text(losses.index.name or ""), losses.index.tolist()
    # Whole numbers stay unquoted, which the program reads faster.
    rows = zip((label if type(label) is int else str(label) for label in labels), *columns, strict=True)
    return _write_text([[corner, *names], *rows], folder, name), {"header": True, "index": True}


def write_distribution(weights: Any, folder: str, name: str) -> str:
    """Return the path of a posterior or a prior. The program matches labelled weights to the columns by name."""
    if isinstance(weights, str | os.PathLike):
        return text(weights)
    if not hasattr(weights, "items") or hasattr(weights, "columns"):
        return _write_array(weights, folder, name)
    labels, values = zip(*weights.items(), strict=True)
    rows = zip(map(text, labels), as_array(values, name).astype(np.float64).tolist(), strict=True)
    # The program takes a column of this name for labels, even if they are numbers that could be weights.
    return _write_text([["Unnamed: 0", "weight"], *rows], folder, name)


def _check_aligned(columns: Mapping[object, Any]) -> None:
    """Refuse Series whose rows pandas would pair by label, and the program by position."""
    indexes = [column.index for column in columns.values() if hasattr(column, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError("the columns' indexes differ: align them in a DataFrame, or pass arrays")


def _cells(column: Any) -> list[object]:
    """Return Python's values. A float32 is widened, since its own shortest digits would be read as another number."""
    return list(column.tolist() if hasattr(column, "tolist") else map(plain, column))


def _write_array(values: object, folder: str, name: str) -> str:
    path = os.path.join(folder, name + ".npy")
    np.save(path, as_array(values, name), allow_pickle=False)
    return path


def _write_text(rows: Iterable[Iterable[object]], folder: str, name: str) -> str:
    path = os.path.join(folder, name + ".csv")
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return path
