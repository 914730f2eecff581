"""Run the program, with no shell, and turn its messages into warnings and exceptions."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from _coinbet_command import CARRIED, NAME

from ._flags import Array, Value, spell, text
from ._tables import DISTRIBUTIONS, Table, write_distribution, write_tables

Message = dict[str, Any]  # a line of the program's standard error

MESSAGE = b'{"code":'  # how such a line starts
NOT_PASSED = 3  # the exit status of an answer "no", which is a result


class _Notice(Exception):
    """`code` names what happened, `facts` holds its particulars, and `options` the keywords that the words name."""

    def __init__(
        self, words: str, code: str = "", facts: Mapping[str, str] | None = None, options: Sequence[str] = ()
    ) -> None:
        super().__init__(words)
        self.code, self.facts, self.options = code, dict(facts or {}), list(options)


class CoinbetError(_Notice):
    """The program refused or failed. The text is its message."""

    losses: Array | None = None  # from `certify`: the passes that it had made, as a table for `bound`


class CoinbetWarning(_Notice, UserWarning):
    """A condition of the result that no program can check, or help with the call."""


@functools.cache
def program() -> str:
    """Return the program that the wheel carries. A checkout has none, and uses the one on the PATH."""
    path = CARRIED if os.path.exists(CARRIED) else shutil.which(NAME)
    if path is None:
        raise CoinbetError("the coinbet program is not on the PATH: install this package with pip, which brings it")
    return os.path.abspath(path)


def prepare(flags: Mapping[str, Value], folder: str, operands: Sequence[str] = ()) -> dict[str, str]:
    """Write a call's arguments and weights into a folder, and return the environment that leads the program there."""
    files = {key: write_distribution(flags[key], folder, key) for key in DISTRIBUTIONS if flags.get(key) is not None}
    words = [*spell({**flags, **files}), *(["--", *operands] if operands else [])]
    if any("\0" in word for word in words):
        raise ValueError("a keyword's value cannot hold a zero byte")
    path = os.path.join(folder, "arguments")
    with open(path, "wb") as file:
        file.writelines(os.fsencode(word) + b"\0" for word in words)
    # The program must know our temporary folder: it keeps a copy of a table that it reads from there.
    return {**os.environ, "COINBET_PYTHON_CALL": path, "TMPDIR": tempfile.gettempdir(), "TMP": tempfile.gettempdir()}


def command(*words: str | os.PathLike[str], **flags: Value) -> str:
    """Run any command of the program, and return what it prints: `command("runs", "verify", db="paper.db")`."""
    return run([text(word) for word in words], flags).stdout.decode()


def run(
    words: Iterable[str],
    flags: Mapping[str, Value],
    operands: Iterable[str] = (),
    tables: Sequence[Table] = (),
    quiet: bool = False,
) -> "subprocess.CompletedProcess[bytes]":
    """Run a command that must not fail. The tables follow the operands, as files that last as long as it does."""
    with tempfile.TemporaryDirectory(prefix="coinbet") as folder:
        environment = prepare(flags, folder, [*operands, *write_tables(tables, folder)])
        done = subprocess.run(
            [program(), *words], stdin=subprocess.DEVNULL, capture_output=True, env=environment, check=False
        )
    messages = [message_of(line, folder) for line in done.stderr.splitlines()]
    if not quiet:
        warn(messages)
    check(done.returncode, messages, done.stdout)
    return done


def message_of(line: bytes, scratch: str) -> Message:
    """Name the files of `scratch` without their path. A stray line comes from a crash, or from another program."""
    if not line.startswith(MESSAGE):
        return {"code": "", "level": "stray", "words": line.decode(errors="replace")}
    message: Message = json.loads(line)
    return message | {"words": message["words"].replace(scratch + os.sep, "")}


def check(status: int, messages: list[Message], output: bytes = b"") -> None:
    """Raise a command's failure, with what it had printed before."""
    if status in (0, NOT_PASSED):
        return
    stray = "\n".join(message["words"] for message in messages if message["level"] == "stray")
    crash: Message = {"code": "crashed", "words": f"the program ended with status {status}\n{stray}"}
    cause = next((message for message in messages if message["level"] == "error"), crash)
    words = f"{cause['words'].rstrip()}\n{output.decode(errors='replace')}".rstrip()
    raise CoinbetError(words, cause["code"], cause.get("facts"), cause.get("options", ()))


def warn(messages: list[Message]) -> None:
    """Warn at the caller's line. No registry is given, so a loop shows the warning of each of its results."""
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    place = frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", "<string>")
    for message in messages:
        if message["level"] == "warning":
            warning = CoinbetWarning(
                message["words"], message["code"], message.get("facts"), message.get("options", ())
            )
            warnings.warn_explicit(warning, CoinbetWarning, *place)
