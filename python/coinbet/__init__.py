"""Certified PAC-Bayes confidence intervals.

    >>> coinbet.bound(losses, prior="uniform").upper

Every figure comes from the coinbet program, and every keyword is one of its flags: `draw_every=250` is
`--draw-every 250`. `print(coinbet.command("bound", help=True))` lists them.
"""

from ._archive import Document, export, record, runs
from ._certify import certify
from ._intervals import bound, combine, compare, optimize
from ._program import CoinbetError, CoinbetWarning, command
from ._results import Comparison, Result, Results
from ._sequence import Sequence

__all__ = [
    "CoinbetError",
    "CoinbetWarning",
    "Comparison",
    "Document",
    "Result",
    "Results",
    "Sequence",
    "bound",
    "certify",
    "combine",
    "command",
    "compare",
    "export",
    "optimize",
    "record",
    "runs",
]
