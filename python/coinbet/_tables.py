"""Hand arrays, tensors and frames to the program as files, with every bit of their values."""

import json
import math
import os
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._flags import Array, plain, text

Table = str | os.PathLike[str] | Array | Iterable[object]
Columns = list[tuple[object, Any]]  # names with their values

DISTRIBUTIONS = ("weights", "prior")  # the keywords whose values become files
_MISSING = {"None", "nan", "<NA>", "NaT"}  # as the libraries print a cell with no value


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Return numbers of any library as an array. What is masked or missing becomes NaN, which the program refuses."""
    try:
        array = np.asarray(_unwrapped(values))
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be numbers in rows of one length: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    return array


def _unwrapped(values: Any) -> Any:
    """Replace what NumPy cannot convert, or would convert without its mask."""
    if hasattr(values, "detach"):  # a tensor, perhaps on a GPU, with a gradient, or in a type that NumPy lacks
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() and values.element_size() < 4 else values).numpy()
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan if values.dtype.kind in "biuf" else np.array(None), values.data)
    if hasattr(values, "to_pylist") and getattr(values, "null_count", None):  # pyarrow gives a null category a value
        return values.to_pylist()
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {float, int, bool}:
        return [_unwrapped(value) for value in values]
    return values


def write_tables(tables: Sequence[Any], folder: str) -> list[str]:
    """Return a path for each table. The program calls a model after its file."""
    names = [re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", _series_name(table))[:60] for table in tables]
    if (
        len(tables) == 1
        or "" in names
        or len({*DISTRIBUTIONS, *map(str.casefold, names)}) < len(names) + len(DISTRIBUTIONS)
    ):
        names = ["losses"] if len(tables) == 1 else [f"model{i + 1}" for i in range(len(tables))]
    # pandas' default index only counts the rows, unless another table has labels to meet it.
    labelled = any(index is not None and not _counts(index) for index in map(_index, tables))
    return [_write(table, os.path.join(folder, name), labelled) for table, name in zip(tables, names, strict=True)]


def write_distribution(weights: Any, folder: str, name: str) -> str:
    """Return the path of a posterior or a prior. The program matches labelled weights to the columns by name."""
    path = os.path.join(folder, name)
    if hasattr(weights, "items") and not hasattr(weights, "columns"):
        labels, values = zip(*weights.items(), strict=True)
        return _write_frame([("name", list(map(text, labels)))], [("weight", as_array(values, name).ravel())], path)
    return _write(weights, path, labelled=True)


def _write(table: Any, path: str, labelled: bool) -> str:
    if isinstance(table, str | os.PathLike):
        return text(table)
    if (columns := columns_of(table)) is None:
        np.save(path + ".npy", as_array(table, os.path.basename(path)), allow_pickle=False)
        return path + ".npy"
    levels: Columns = []
    if labelled and (index := _index(table)) is not None:
        for i, name in enumerate(index.names):
            unnamed = "index" if index.nlevels == 1 else f"level_{i}"
            levels.append((unnamed if name is None else name, index.get_level_values(i)))
    return _write_frame(levels, columns, path)


def columns_of(table: Any) -> Columns | None:
    """Return the columns of a frame or a Series of any library, of a dict, or of records. An array has none."""
    if hasattr(table, "to_frame"):
        return [(_series_name(table) or "loss", table)]
    if hasattr(table, "items"):
        return list(table.items())
    if isinstance(table, list | tuple) and table and all(hasattr(row, "keys") for row in table):
        return [(key, [row.get(key) for row in table]) for key in {key: 0 for row in table for key, _ in row.items()}]
    fields = getattr(getattr(table, "dtype", None), "names", None)
    names = fields or getattr(table, "column_names", None) or getattr(table, "columns", None)
    return None if names is None else [(name, table[name]) for name in names]


def _series_name(table: Any) -> str:
    return text(table.name) if hasattr(table, "to_frame") and table.name is not None else ""


def _index(table: Any) -> Any:
    """Return pandas' row labels, or None."""
    parts = table.values() if isinstance(table, Mapping) else [table]
    indexes = [part.index for part in parts if hasattr(part, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):  # pandas pairs by label, and the program by position
        raise ValueError("the columns' indexes differ: align them in a DataFrame, or pass arrays")
    return indexes[0] if indexes else None


def _counts(index: Any) -> bool:
    return index.names == [None] and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


def _write_frame(levels: Columns, columns: Columns, path: str) -> str:
    """Write a zip archive with a member for each level of the index and each column. frame.json lists them."""
    named = [(text(name), _cells(values)) for name, values in levels + columns]
    if not columns or len({len(cells) for _, cells in named}) != 1:
        raise ValueError(f"{os.path.basename(path)} needs at least one column, and the same number of rows in each")
    listed = [{"name": name, "index": i < len(levels)} for i, (name, _) in enumerate(named)]
    with zipfile.ZipFile(path + ".npz", "w") as archive:
        archive.writestr("frame.json", json.dumps({"rows": len(named[0][1]), "columns": listed}))
        for i, (_, cells) in enumerate(named):
            if isinstance(cells, list):
                archive.writestr(f"{i}.json", json.dumps(cells))
            else:
                with archive.open(f"{i}.npy", "w", force_zip64=True) as member:
                    np.save(member, cells, allow_pickle=False)
    return path + ".npz"


def _cells(column: Any) -> NDArray[Any] | list[str | None]:
    """Return numbers, or else text with None for what is missing. Text such as the id "007" never becomes a number."""
    column = _unwrapped(column.to_numpy() if hasattr(column, "has_nulls") else column)  # polars would pad its text
    column = column if hasattr(column, "__len__") else list(column)
    if hasattr(column, "__array__"):
        column = np.asarray(column)
        if column.dtype.kind in "biuf" and column.size == len(column):
            return np.ravel(column)
    if set(map(type, column)) == {str}:  # the usual labels, which need no look at each cell
        return list(column)
    cells = [cell if isinstance(cell, str) or str(cell) not in _MISSING else None for cell in map(plain, column)]
    if all(cell is None or isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 2**53) for cell in cells):
        return np.array([math.nan if cell is None else cell for cell in cells])
    return [None if cell is None else str(cell) for cell in cells]
