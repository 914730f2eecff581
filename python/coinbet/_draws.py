"""Find out whether a scorer draws. Equal losses do not tell: a narrow posterior may never change a prediction."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._program import CoinbetError
from ._tables import as_array


def split(scored: Any) -> tuple[object, object]:
    """Return the losses, and what the scorer shows of its draw or else None."""
    is_pair = isinstance(scored, tuple) and len(scored) == 2 and as_array(scored[0], "the losses").ndim > 0
    return scored if is_pair else (scored, None)


def check_draws(batches: Iterable[Callable[[], object]]) -> None:
    """Score each batch twice, until two calls differ in what they show or, if they show nothing, in any other way."""
    for score in batches:
        (seen, is_shown), (again, _) = _watched(score), _watched(score)
        if seen != again:
            return
    if is_shown:
        words = "score showed the same draw in two calls on each batch: it must draw a new model at each call"
        raise CoinbetError(f"{words}, and set no seed", "same-draw")
    raise CoinbetError(
        "no loss ever changed, so either score draws no model or the posterior is narrow. Let score return "
        "(losses, weights) or (losses, outputs), which tells these apart. If you have made sure that it draws "
        "a new model at each call, say so with known_draws=True",
        "draws-unseen",
        options=["known_draws"],
    )


def _watched(score: Callable[[], object]) -> tuple[bytes, bool]:
    """Return what a call shows of its draw, and True; or else its losses with the output of PyTorch's last layer."""
    products: list[object] = []
    with contextlib.ExitStack() as watches:
        if "torch" in sys.modules:
            from .torch import _LastProduct

            watches.enter_context(_LastProduct(products))
        scored = score()
    losses, shown = split(scored)
    return _bits([losses, products] if shown is None else shown), shown is not None


def _bits(values: Any) -> bytes:
    values = list(values.values()) if isinstance(values, Mapping) else values
    if isinstance(values, list | tuple):
        return b"".join(map(_bits, values))
    return as_array(values, "what score returns").tobytes()
