"""A running interval, from one `coinbet sequence` process that is fed through a pipe."""

import contextlib
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from typing import IO, Any, cast

import numpy as np

from ._flags import Array, Value, text
from ._intervals import names_several
from ._program import MESSAGE, CoinbetError, Message, check, message_of, prepare, program, warn
from ._results import Result, archive, parse, updated
from ._tables import as_array, columns_of

Row = float | Array | Iterable[float] | Mapping[Any, float]

# With these the program would not answer each row, and `add` would wait for ever.
_REFUSED = ("every", "grid", "shuffle", "group", "where", "model", "transpose", "header", "index", "loss", "help")
# All that changes from one answer to the next. Parsing the rest would cost more than the interval does.
_CHANGING = re.compile(rb'\{[^{]*?"n":(\d+),[^{]*?"empirical":([^,"]+),"lower":([^,]+),"upper":([^,]+),')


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
        self._rows, self._db = 0, archive(flags)
        self._names: list[str] | None = None  # of the first row's losses
        self._messages: list[Message] = []
        self._program = _Program()
        self._release = weakref.finalize(self, self._program.discard)
        self._program.environment = prepare(flags, self._program.folder)
        _open.add(self)

    @property
    def result(self) -> Result:
        """The interval after the last row."""
        if self._last is None:
            raise CoinbetError("the sequence has no interval: it has had no rows, or it has failed", "no-interval")
        return self._last

    def add(self, row: Row) -> Result:
        """Take one example's loss, or its loss for each hypothesis, and return the interval so far."""
        if not self._release.alive:
            raise CoinbetError("the sequence is closed", "closed")
        line = b"%r\n" % float(row) if isinstance(row, float | int | np.floating | np.bool_) else self._line(row)
        if self._rows == 0:
            self._program.start(self._names)
        self._rows += 1
        try:
            self._program.input.write(line)
            self._program.input.flush()
        except OSError:  # the program has failed, and its message follows
            pass
        while self._last is None or self._last.n < self._rows:  # an interrupted call leaves its answer unread
            answer = self._program.output.readline()
            if not answer:
                self.close()
                raise CoinbetError("the program ended before it answered this row", "crashed")
            self._take(answer)
        return self._last

    def _line(self, row: Any) -> bytes:
        if hasattr(row, "items"):  # a dict or a Series
            named = {text(name): loss for name, loss in row.items()}
            self._names = self._names if self._rows else list(named)
            if self._names is None or len(row) != len(self._names) or named.keys() != set(self._names):
                raise ValueError(f"this row names {list(named)}, and the first named {self._names or 'nothing'}")
            row = [named[name] for name in self._names]
        losses = as_array(row, "a row").astype(np.float64)
        if losses.ndim > 1 or losses.size == 0:
            raise ValueError(f"a row is one example's losses, not an array of shape {losses.shape}: see extend")
        return "\t".join(map(repr, losses.ravel().tolist())).encode() + b"\n"

    def extend(self, rows: Array | Iterable[Row]) -> Result:
        """Take several examples: a batch of losses, or a table with a row for each."""
        rows = rows if hasattr(rows, "__len__") else list(cast(Iterable[Row], rows))
        if (columns := columns_of(rows)) is not None and not hasattr(rows, "to_frame"):
            names, values = zip(*columns, strict=True)
            if len(set(names)) < len(names):
                raise ValueError(f"the columns' names repeat: {names}")
            rows = [dict(zip(names, row, strict=True)) for row in as_array(values, "the rows").T]
        for row in rows if isinstance(rows, list) else as_array(rows, "the rows"):
            self.add(row)
        return self.result

    def close(self) -> None:
        """Store the last interval, and end the program."""
        if not self._release.alive:
            return
        try:
            status, unread = self._program.end()
            for line in unread:
                self._take(line)
            if status:
                self._last = None
            check(status, self._messages)
        finally:
            self._release()

    def _take(self, line: bytes) -> None:
        """Take a line of the program's: an interval, or a message."""
        if line.startswith(MESSAGE) or not line.startswith(b"{"):
            message = message_of(line.rstrip(), self._program.folder)
            self._messages.append(message)
            if message["code"] == "stored":
                self._last = updated(self.result, {"id": message["facts"]["id"], "db": self._db})
            warn([message])
        elif self._last is not None and (found := _CHANGING.match(line)):
            n, empirical, lower, upper = found.groups()
            figures = {"n": int(n), "empirical": float(empirical), "lower": float(lower), "upper": float(upper)}
            self._last = updated(self._last, figures)
        else:
            (self._last,) = parse(line)

    def __enter__(self) -> "Sequence":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<Sequence with no interval>" if self._last is None else repr(self._last)

    def _repr_html_(self) -> str | None:
        return None if self._last is None else self._last._repr_html_()


class _Program:
    """The process, its pipes and its temporary folder. It starts at the first row, which may name the columns."""

    environment: dict[str, str]
    input: IO[bytes]
    output: IO[bytes]  # answers and messages, in the order in which they were written

    def __init__(self) -> None:
        self.folder, self._workplace = tempfile.mkdtemp(prefix="coinbet"), os.getcwd()
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, names: list[str] | None) -> None:
        reading, writing = os.pipe()
        # The process gets a group of its own: Ctrl-C interrupts the caller, and leaves the sequence open.
        apart: dict[str, Any]
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            apart = {"start_new_session": True}
            # Rows come one at a time, and Go answers them fastest on one thread that polls.
            os.set_blocking(reading, False)
            self.environment["GOMAXPROCS"] = "1"
        self.input = open(writing, "wb")  # noqa: SIM115
        with open(reading, "rb") as rows:
            self.process = subprocess.Popen(
                [program(), "sequence", "-", "--json", "--no-index", "--header" if names else "--no-header"],
                stdin=rows,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=self._workplace,
                env=self.environment,
                **apart,
            )
        self.output = cast(IO[bytes], self.process.stdout)
        if names:
            header = io.StringIO()
            csv.writer(header, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerow(names)
            with contextlib.suppress(OSError):
                self.input.write(header.getvalue().encode())

    def end(self) -> tuple[int, list[bytes]]:
        """Say that the rows have ended, and wait until they are stored. Return the status and the unread lines."""
        if self.process is None or self.output.closed:
            return 0, []
        with contextlib.suppress(OSError):
            self.input.close()
        with self.output:
            unread = self.output.readlines()
        return self.process.wait(), unread

    def discard(self) -> None:
        self.end()
        shutil.rmtree(self.folder, ignore_errors=True)

    def leave_to_parent(self) -> None:
        """Give up a forked child's copy of the pipe, without flushing it. The rows end only once no one holds it."""
        if self.process is not None and not self.input.closed:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self.input.fileno())


_open: "weakref.WeakSet[Sequence]" = weakref.WeakSet()


def _after_fork() -> None:
    for sequence in _open:
        if sequence._release.detach():
            sequence._program.leave_to_parent()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
