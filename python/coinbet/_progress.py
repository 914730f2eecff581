"""A progress bar on standard error."""

import sys
import time

_WIDTH = 30
_SECONDS_BETWEEN_DRAWINGS = 0.2


class Bar:
    """Counts `total` steps. With `shown=None` it appears only in a terminal or a notebook."""

    def __init__(self, label: str, total: int, shown: bool | None) -> None:
        self._label, self._total, self._done = label, total, 0
        self._shown = (sys.stderr.isatty() or "ipykernel" in sys.modules) if shown is None else shown
        self._started = self._drawn = time.monotonic()

    def step(self) -> None:
        self._done += 1
        now = time.monotonic()
        if self._shown and (now - self._drawn >= _SECONDS_BETWEEN_DRAWINGS or self._done == self._total):
            self._drawn = now
            share = self._done / self._total
            left = (now - self._started) * (1 / share - 1)
            bar = ("#" * int(share * _WIDTH)).ljust(_WIDTH, ".")
            line = f"{self._label} [{bar}] {self._done}/{self._total}, {left:.0f} s left"
            print(f"\r{line}    ", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn != self._started:
            print(file=sys.stderr)
