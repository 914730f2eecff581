"""Run the program, with no shell, and turn what it prints on standard error into warnings and exceptions."""

import functools
import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping
from types import FrameType

from _coinbet_command import CARRIED, NAME

from ._flags import Array, Value, spell, text


class CoinbetError(Exception):
    """The program refused or failed. The text is its message."""

    losses: Array | None = None  # from `certify`: the passes that it had made, as a table for `bound`


class CoinbetWarning(UserWarning):
    """The program has doubts about the input, or a caveat about the result."""


@functools.cache
def program() -> str:
    """Return the program that the wheel carries. A checkout has none, and uses the one on the PATH."""
    path = CARRIED if os.path.exists(CARRIED) else shutil.which(NAME)
    if path is None:
        raise CoinbetError("the coinbet program is not on the PATH: install this package with pip, which brings it")
    return os.path.abspath(path)


def command(*words: str | os.PathLike[str], **flags: Value) -> str:
    """Run any command of the program, and return what it prints: `command("runs", "verify", db="paper.db")`."""
    return run([text(word) for word in words], flags).decode()


def run(words: Iterable[str], flags: Mapping[str, Value], operands: Iterable[str] = (), scratch: str = "") -> bytes:
    """Return a command's output. Messages name the files of the folder `scratch` without their path."""
    operands = list(operands)
    arguments = [program(), *words, *spell(flags), *(["--", *operands] if operands else [])]
    done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    messages = done.stderr.decode(errors="replace")
    if scratch:
        messages = messages.replace(scratch + os.sep, "")
    report(messages, done.returncode, done.stdout)
    return done.stdout


def report(messages: str, status: int, output: bytes = b"") -> None:
    """Issue the warnings among a command's messages, and raise its failure with what it had printed before."""
    notes, *failure = re.split(r"^coinbet: ", messages, maxsplit=1, flags=re.MULTILINE) if status else [messages]
    for message in re.findall(r"^warning: (.*)", notes, flags=re.MULTILINE):
        warn(message)
    if status:
        cause = failure[0] if failure else f"the program ended with status {status}\n{notes}"
        raise CoinbetError(f"{cause.rstrip()}\n{output.decode(errors='replace')}".rstrip())


def warn(message: str) -> None:
    """Warn at the caller's line, so that Python's filters tell one call from another."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CoinbetWarning, stacklevel=level)
