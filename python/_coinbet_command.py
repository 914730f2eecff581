"""The `coinbet` command that pip installs. It stands outside the package, so that it starts without loading NumPy."""

import os
import sys

NAME = "coinbet.exe" if sys.platform == "win32" else "coinbet"
CARRIED = os.path.join(os.path.dirname(os.path.abspath(__file__)), "coinbet", "bin", NAME)


def main() -> None:
    if not os.path.exists(CARRIED):
        sys.exit("coinbet: a checkout of the Python package holds no program: go install it, and put that on the PATH")
    arguments = [CARRIED, *sys.argv[1:]]
    if sys.platform == "win32":
        import signal
        import subprocess

        # Windows has no exec that keeps the exit status. Ctrl-C reaches the program too, which may have to tidy up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(arguments))
    os.execv(CARRIED, arguments)
