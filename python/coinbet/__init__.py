"""Certified PAC-Bayes confidence intervals.

    >>> coinbet.bound(losses, prior="uniform").upper

Every figure comes from the coinbet program, and every keyword is one of its flags: `draw_every=250` is
`--draw-every 250`. `print(coinbet.command("bound", help=True))` lists them.
"""

from ._archive import Document, export, record, runs
from ._certify import certify
from ._decisions import Plan, best, plan, rank, threshold
from ._intervals import bound, combine, compare, optimize
from ._program import CoinbetError, CoinbetWarning, command
from ._results import Comparison, Result, Results
from ._sequence import Sequence

__all__ = [
    "CoinbetError",
    "CoinbetWarning",
    "Comparison",
    "Document",
    "Plan",
    "Result",
    "Results",
    "Sequence",
    "best",
    "bound",
    "certify",
    "combine",
    "command",
    "compare",
    "export",
    "optimize",
    "plan",
    "rank",
    "record",
    "runs",
    "threshold",
]


def _version_on_demand(name: str) -> str:
    """Look `__version__` up only when it is asked for: importlib.metadata is slow to import."""
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import metadata

    try:
        return metadata.version(__name__)
    except metadata.PackageNotFoundError:  # a checkout
        return "0+unknown"


__version__: str
globals()["__getattr__"] = _version_on_demand  # under its own name, it would hide a caller's typos from type checkers
