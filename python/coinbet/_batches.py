"""Cut a data set of any kind into the same batches at every pass."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ._flags import count

_USUAL_SIZE = 250


class Batches:
    """Iterating makes one pass. It yields each batch's rows, and the arguments that `score` gets for them."""

    def __init__(self, data: Any, size: float | None, score: Callable[..., object], leading: int = 0) -> None:
        """`score` takes `leading` arguments before the batch."""
        torch_data = sys.modules.get("torch.utils.data")
        is_loader = torch_data is not None and isinstance(data, torch_data.DataLoader)
        usual = (is_loader and data.batch_size) or _USUAL_SIZE
        size, self._loader = count(usual if size is None else size, "the rows in a batch"), None
        if torch_data is not None and isinstance(data, torch_data.Dataset | torch_data.DataLoader):
            from ._loaders import in_fixed_order

            self._loader, self.n = in_fixed_order(data, size)
            self._spread = not _takes(score, leading + 1)
        else:
            if isinstance(data, float | int | np.number):
                data = np.arange(count(data, "the number of examples"))
            self._parts = data if isinstance(data, tuple) else (data,)
            lengths = [len(column) for part in self._parts for column in _columns(part)]
            if len(set(lengths)) != 1:
                raise ValueError(f"the parts of data must have one length, not {lengths}")
            self.n = lengths[0]
        self.size = min(size, count(self.n, "the number of examples"))
        self._rows = [slice(start, min(start + size, self.n)) for start in range(0, self.n, size)]

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[slice, tuple[Any, ...]]]:
        if self._loader is None:
            for rows in self._rows:
                yield rows, tuple(_cut(part, rows) for part in self._parts)
        else:
            for rows, batch in zip(self._rows, self._loader, strict=True):
                yield rows, tuple(batch) if self._spread and isinstance(batch, list | tuple) else (batch,)


def _columns(part: Any) -> list[Any]:
    return list(part.values()) if isinstance(part, Mapping) else [part]


def _cut(part: Any, rows: slice) -> Any:
    if isinstance(part, Mapping):
        return {key: _cut(column, rows) for key, column in part.items()}
    return getattr(part, "iloc", part)[rows]


def _takes(function: Callable[..., object], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True
