"""Lets pip install from a checkout or a git URL (PEP 517). The release command builds the wheel, with Go alone."""

import os
import shutil
import subprocess
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parent.parent


class UnsupportedOperation(Exception):
    """PEP 517's name for a build that a back end does not offer."""


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    go = shutil.which("go")
    if go is None:
        raise SystemExit("building coinbet from its source needs Go on the PATH: install Go, or a wheel of a release")
    # Trimmed paths would compile again what Go has cached.
    arguments = ["run", "./internal/dev/release", "-wheel", "-trimpath=false", "-out", os.path.abspath(wheel_directory)]
    return Path(subprocess.check_output([go, *arguments], cwd=_CHECKOUT, text=True).strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("coinbet has no source distribution: build a wheel, or install from the git URL")
