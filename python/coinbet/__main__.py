"""The `coinbet` command that pip installs, and `python -m coinbet`."""

import os
import signal
import subprocess
import sys

from ._program import program


def main() -> None:
    arguments = [program(), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows has no exec that keeps the exit status. Ctrl-C reaches the program too, which may have to tidy up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


if __name__ == "__main__":
    main()
