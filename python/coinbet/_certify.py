"""Make the Monte Carlo passes over a stochastic model, so that the block size that the program is told is true."""

import functools
import math
from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._batches import Batches
from ._draws import check_draws, split
from ._flags import Array, Value, count, plain
from ._intervals import Methods, as_asked, compute
from ._program import CoinbetError, run
from ._progress import Bar
from ._results import Result, Results
from ._tables import as_array

Score = Callable[..., object]

# These would describe other rows, blocks or draws than the ones that were scored.
_REFUSED = ("n", "draws", "draw_count", "empirical", "shuffle", "grid", "transpose", "group", "columns", "loss", "clip")
_MOST_LOSSES = 2**28  # that an archive keeps of one table
_TRIAL_SIZE = 64


@overload
def certify(  # type: ignore[overload-overlap]
    score: Score, data: object, *, kl: float | Array, method: Methods, **flags: Value
) -> Results[Result]: ...
@overload
def certify(score: Score, data: object, *, kl: float | Array, **flags: Value) -> Result: ...
def certify(  # type: ignore[misc]
    score: Score,
    data: object,
    *,
    kl: float | Array,
    passes: int = 100,
    draw_every: int | None = None,
    draw_means: bool = False,
    known_draws: bool = False,
    progress: bool | None = None,
    **flags: Value,
) -> Result | Results[Result]:
    """Certify a stochastic model, by joint-mc unless `method` names another, and store the run.

    Each of the `passes` cuts `data` into batches of at most `draw_every` rows. For each batch, `score` must draw a new
    model from the posterior, independently of all earlier draws, and return its loss on each row.

    `data` holds the examples that the prior has not seen. It is anything with a length and slices, or a dict of such,
    and `score` gets a slice of it; or a tuple such as `(x, y)`, and `score` gets a slice of each; or a Dataset or a
    DataLoader, and `score` gets its batches; or the number of examples, and `score` gets their positions.
    `draw_every` is 250 by default, or a loader's batch size. `kl` is the posterior's KL from the prior, in nats.

    `score` may return `(losses, weights)` or `(losses, outputs)`, which shows that it draws even if no loss changes.
    Where nothing shows that, certify refuses, unless `known_draws=True` confirms it.

    `draw_means=True` keeps only each batch's mean loss. That saves memory, and on 0/1 losses gives the same interval.
    Any exception that ends the work has `losses`, the table of the passes that were completed.
    """
    refuse_layout(flags)
    batches, passes = Batches(data, draw_every, score), count(passes, "passes")
    n, width = batches.n, len(batches) if draw_means else batches.n
    if passes * width > _MOST_LOSSES:
        mend = "give fewer passes, or a larger draw_every" if draw_means else "give draw_means=True"
        raise ValueError(f"{passes} passes over {n} rows are too many losses to keep: {mend}")
    flags, ends = flags | {"kl": kl}, range_of(flags)
    trial_n = min(n, _TRIAL_SIZE)
    trial_size = min(batches.size, trial_n)
    trial = np.full((min(passes, _TRIAL_SIZE), math.ceil(trial_n / trial_size) if draw_means else trial_n), ends[0])
    rehearse(_as_table(trial, draw_means), flags | _layout(trial_n, trial_size, draw_means))
    flags |= _layout(n, batches.size, draw_means)

    losses, made = np.empty((passes, width)), 0
    try:
        with Bar("Draws", passes * len(batches), progress) as bar:
            for one_pass in losses:
                for block, (rows, arguments) in enumerate(batches):
                    scored, shown = split(score(*arguments))
                    batch = checked(scored, rows, ends)
                    if draw_means:
                        one_pass[block] = np.clip(batch.mean(), *ends)  # rounding may carry a mean past the range
                    else:
                        one_pass[rows] = batch
                    bar.step()
                made += 1
        if not known_draws and (shown is not None or (losses == losses[0]).all()):
            check_draws(functools.partial(score, *arguments) for _, arguments in batches)
        return as_asked(compute("bound", [_as_table(losses, draw_means)], flags), flags)
    except BaseException as error:
        vars(error)["losses"] = _as_table(losses[:made], draw_means)
        raise


def refuse_layout(flags: dict[str, Value]) -> None:
    for keyword in _REFUSED:
        if flags.get(keyword) is not None:
            raise TypeError(f"the table of losses is made here, so {keyword} cannot be given")


def range_of(flags: dict[str, Value]) -> tuple[float, float]:
    given: Any = plain(flags.get("range"))
    ends = (0, 1) if given is None else given.split(",") if isinstance(given, str) else given
    if len(ends) != 2:
        raise ValueError(f"range needs two numbers, as in range=(0, 10), not {given!r}")
    return float(ends[0]), float(ends[1])


def rehearse(losses: NDArray[np.float64], flags: dict[str, Value]) -> None:
    """Let the program judge the flags on a small table, and then the archive, so that a mistake costs no pass."""
    compute("bound", [losses], flags | {"no_save": True, "known_range": True}, quiet=True)
    try:  # a record with no figure is refused, but only once its archive has been found usable
        run(["runs", "record"], {key: flags.get(key) for key in ("db", "save", "no_save")})
    except CoinbetError as error:
        if error.code != "record-incomplete":
            raise


def checked(scored: object, rows: slice, ends: tuple[float, float]) -> NDArray[np.float64]:
    """Check each loss at once: a batch's mean could hide one that is out of range."""
    batch, size = as_array(scored, "what score returns").astype(np.float64), rows.stop - rows.start
    if batch.shape not in ((size,), (size, 1)):
        raise ValueError(f"score must return a loss for each of the batch's {size} rows, not the shape {batch.shape}")
    batch = batch.ravel()
    inside = (batch >= ends[0]) & (batch <= ends[1])
    if not inside.all():
        first = int(inside.argmin())
        raise ValueError(
            f"score returned {batch[first]} for the example at position {rows.start + first}, outside the range "
            f"[{ends[0]:g}, {ends[1]:g}]: bound the loss, and give its range as range=(low, high)"
        )
    return batch


def _as_table(losses: NDArray[np.float64], draw_means: bool) -> NDArray[np.float64]:
    return losses.ravel() if draw_means else losses.T


def _layout(n: int, draw_every: int, draw_means: bool) -> dict[str, Value]:
    return {"draw_every": draw_every, "draw_means": draw_means, "n": n if draw_means else None}
