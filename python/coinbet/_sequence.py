"""A running interval, from one `coinbet sequence` process that is fed through a pipe."""

import contextlib
import dataclasses
import subprocess
import tempfile
import weakref
from collections.abc import Iterable
from typing import IO, cast

import numpy as np

from ._flags import Array, Value, spell
from ._intervals import names_several, with_distribution_files
from ._program import MESSAGE, CoinbetError, Message, check, environment, message_of, program, warn
from ._results import Result, parse
from ._tables import as_array, columns_of

Row = float | Array | Iterable[float]

# With these the program would not answer each row, and `add` would wait for ever.
_REFUSED = ("every", "grid", "shuffle", "group", "transpose", "header", "index", "loss", "help")


class Sequence:
    """The running interval of a fixed posterior. All its intervals hold together, so you may stop when you like.

        with coinbet.Sequence(side="upper") as sequence:
            for example in examples:
                if sequence.add(loss(example)).upper < 0.1:
                    break

    Closing it stores the last interval, which is `result`.
    """

    def __init__(self, **flags: Value) -> None:
        for keyword in _REFUSED:
            if flags.get(keyword) is not None:
                raise TypeError(f"a Sequence answers each row as it comes, and takes no {keyword}")
        if names_several(flags.get("method")):
            raise TypeError("a Sequence follows one method: make one for each")
        self._last: Result | None = None
        self._rows = 0
        self._labels: list[object] = []  # of the first row that had any
        self._messages: list[Message] = []
        with contextlib.ExitStack() as resources:
            self._folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="coinbet"))
            words = spell(with_distribution_files(flags, self._folder))
            self._process = subprocess.Popen(
                [program(), "sequence", "-", "--json", "--no-header", "--no-index", *words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment(),
                start_new_session=True,  # Ctrl-C interrupts the caller, and leaves the sequence open
            )
            self._input, self._output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
            resources.callback(_end, self._process)
            self._release = weakref.finalize(self, resources.pop_all().close)

    @property
    def result(self) -> Result:
        """The interval after the last row."""
        if self._last is None:
            raise CoinbetError("the sequence has no interval: it has had no rows, or it has failed")
        return self._last

    def add(self, row: Row) -> Result:
        """Take one example's loss, or its loss for each hypothesis, and return the interval so far."""
        if not self._release.alive:
            raise CoinbetError("the sequence is closed")
        if hasattr(row, "items"):  # a dict or a Series
            labels, row = map(list, zip(*row.items(), strict=True))
            self._labels = self._labels or labels
            if labels != self._labels:
                raise ValueError(f"this row lists {labels}, and the first listed {self._labels}: keep one order")
        losses = as_array(row, "a row").astype(np.float64)
        if losses.ndim > 1 or losses.size == 0:
            raise ValueError(f"a row is one example's losses, not an array of shape {losses.shape}: see extend")
        with contextlib.suppress(BrokenPipeError):  # the program has failed, and its message follows
            self._rows += 1
            self._input.write("\t".join(map(repr, losses.ravel().tolist())).encode() + b"\n")
            self._input.flush()
        while self._last is None or self._last.n < self._rows:  # an interrupted call leaves its answer unread
            line = self._output.readline()
            if not line:
                self.close()
                raise CoinbetError("the program ended before it answered this row")
            self._take(line)
        return self._last

    def extend(self, rows: Array | Iterable[Row]) -> Result:
        """Take several examples: a batch of losses, or a table with a row for each."""
        rows = rows if hasattr(rows, "__len__") else list(cast(Iterable[Row], rows))
        if (columns := columns_of(rows)) is not None and len(columns) > 1:
            names, values = zip(*columns, strict=True)
            rows = [dict(zip(names, row, strict=True)) for row in as_array(values, "the rows").T]
        for row in rows if isinstance(rows, list) else as_array(rows, "the rows"):
            self.add(row)
        return self.result

    def close(self) -> None:
        """Store the last interval, and end the program."""
        if not self._release.alive:
            return
        try:
            if self._rows > 0:
                for unread in _end(self._process).splitlines():
                    self._take(unread)
                if self._process.returncode:
                    self._last = None
                check(self._process.returncode, self._messages)
        finally:
            self._release()

    def _take(self, line: bytes) -> None:
        """Take a line of the program's: an interval, or a message."""
        if line.startswith(b"{") and not line.startswith(MESSAGE):
            (self._last,) = parse(line)
            return
        message = message_of(line, self._folder)
        self._messages.append(message)
        if message["code"] == "stored":
            self._last = dataclasses.replace(self.result, id=message["facts"]["id"])
        warn([message])

    def __enter__(self) -> "Sequence":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<Sequence with no interval>" if self._last is None else repr(self._last)

    def _repr_html_(self) -> str | None:
        return None if self._last is None else self._last._repr_html_()


def _end(process: "subprocess.Popen[bytes]") -> bytes:
    """Tell the program that the rows have ended, wait until it has stored them, and return its unread answers."""
    if process.returncode is not None:
        return b""
    with contextlib.suppress(BrokenPipeError):
        cast(IO[bytes], process.stdin).close()
    with cast(IO[bytes], process.stdout) as output:
        unread = output.read()
    process.wait()
    return unread
