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

__version__ = "0+unknown"  # internal/dev/release puts a wheel's own version here
