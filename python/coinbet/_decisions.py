"""The commands that turn intervals into a decision."""

import dataclasses
import json

from ._flags import Value, selecting
from ._intervals import compute
from ._program import run
from ._results import Result, Results
from ._tables import Table


def rank(*tables: Table, **flags: Value) -> Results[Result]:
    """Make a leaderboard, best first. Each result has `name`, `rank_best` and `rank_worst`, and all hold together.

    Give a table for each model, one table with a column for each, or a long one with `model=`.
    """
    return compute("rank", tables, flags)


def threshold(table: Table, *, at_most: float, **flags: Value) -> Result:
    """Choose the boldest candidate whose risk is at most `at_most`. The result has `choice`.

    `table` has a column of losses for each candidate, the safest first. Or it has scores and truths:
    `threshold({"p": p, "y": y}, score="p", truth="y", risk="false-negative", at_most=0.05)`.
    If no candidate can be certified, `passed` is False and `choice` is None.
    """
    (result,) = compute("threshold", [table], flags | {"at_most": at_most})
    return result if result.passed else dataclasses.replace(result, fields=result.fields | {"choice": None})


def best(*, over: str, **flags: Value) -> Results[Result]:
    """Store the best of the archive's tries over one parameter, with the search paid for.

    There is a result for each setting of the other parameters. Its `choice` is the value that won, as text.
    """
    return compute("best", [], selecting(flags) | {"over": over})


@dataclasses.dataclass(frozen=True)
class Plan:
    """A forecast, and no bound: from `n` examples on, the goal is met with the probability `power`."""

    n: int | None  # None if no n reaches the goal
    goal: str
    method: str
    side: str
    delta: float
    power: float
    reason: str = ""  # why there is no n


def plan(*pilots: Table, **flags: Value) -> Plan:
    """Forecast how many examples a goal needs: `plan(empirical=0.08, upper=0.1)`, or `plan(old, new, verdict=True)`."""
    return Plan(**json.loads(run(["plan", "--json"], flags, tables=pilots).stdout))
