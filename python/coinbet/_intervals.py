"""The commands that compute intervals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, cast, overload

from ._flags import Value, text
from ._program import NOT_PASSED, run
from ._results import Comparison, Result, Results, archive, parse
from ._tables import Table

Methods = list[str] | tuple[str, ...] | Literal["all"]
Grid = str | Iterable[int]
Run = Result | str


@overload
def bound(losses: Table | None = None, *, method: Methods, **flags: Value) -> Results[Result]: ...  # type: ignore[overload-overlap]
@overload
def bound(losses: Table | None = None, *, grid: Grid, **flags: Value) -> Results[Result]: ...  # type: ignore[overload-overlap]
@overload
def bound(losses: Table | None = None, *, by: str, **flags: Value) -> Results[Result]: ...  # type: ignore[overload-overlap]
@overload
def bound(losses: Table | None = None, **flags: Value) -> Result: ...
def bound(losses: Table | None = None, **flags: Value) -> Result | Results[Result]:
    """Compute and store an interval: `bound(losses, prior="uniform")`, or `bound(empirical=0.1, n=1000, kl=5)`.

    `losses` has a row for each example and a column for each hypothesis. It is an array, a tensor, a DataFrame, a dict
    of columns or a path. A list of methods, `method="all"`, a `grid` or `by` gives Results.
    """
    return as_asked(compute("bound", [] if losses is None else [losses], flags), flags)


def optimize(losses: Table, **flags: Value) -> Result:
    """Find the posterior with the lowest upper end, and store its interval. The result has `weights` and `names`."""
    (result,) = compute("optimize", [losses], flags)
    return result


def compare(*tables: Table, **flags: Value) -> Comparison | Results[Comparison]:
    """Bound the second model's expected loss minus the first's, from their losses on the same examples.

    Give a table for each model, or one table with both, which also names them: `compare({"old": a, "new": b})`.
    More than two models give Results, with a Comparison for each pair. They are stored as one run.
    With `no_worse_than`, `passed` says whether the gate was passed.
    """
    pairs = cast(Results[Comparison], compute("compare", tables, flags))
    return pairs[0] if len(pairs) == 1 else pairs


def combine(*terms: Run | tuple[Run, float], **flags: Value) -> Result:
    """Store a weighted sum of stored runs, at the sum of their δ: `combine((first, 0.5), second)`.

    A term is a result or an id, alone or in a pair with its factor.
    """
    operands = [f"{_term(term[0])}:{text(term[1])}" if isinstance(term, tuple) else _term(term) for term in terms]
    flags = in_archive_of([term[0] if isinstance(term, tuple) else term for term in terms], flags)
    (result,) = parse(run(["combine", "--json"], flags, operands).stdout, archive(flags))
    return result


def in_archive_of(stored: Iterable[Run], flags: dict[str, Value]) -> dict[str, Value]:
    """Return the flags with the archive that holds these results, unless they name one."""
    archives = {each.db for each in stored if isinstance(each, Result) and each.db is not None}
    if flags.get("db") is not None or not archives:
        return flags
    if len(archives) > 1:
        raise ValueError(
            f"these results are in several archives, {sorted(archives)}: merge them, and name one with db="
        )
    return flags | {"db": archives.pop()}


def _term(stored: Run) -> str:
    member = stored.fields.get("member") if isinstance(stored, Result) else None
    return f"{run_id(stored)}/{member}" if member else run_id(stored)


def run_id(stored: Run) -> str:
    if isinstance(stored, str):
        return stored
    if not isinstance(stored, Result):
        raise TypeError(f"a run is a Result or an id, not a {type(stored).__name__}")
    if stored.id is None:
        raise ValueError("this result has no id: it was computed with no_save, or by a Sequence that is still open")
    return stored.id


def compute(name: str, tables: Sequence[Table], flags: Mapping[str, Value], quiet: bool = False) -> Results[Result]:
    done = run([name, "--json"], flags, tables=tables, quiet=quiet)
    return parse(done.stdout, archive(flags), passed=done.returncode != NOT_PASSED)


def as_asked(results: Results[Result], flags: Mapping[str, Value]) -> Result | Results[Result]:
    """Return one Result or Results, by what was asked for and not by how many methods happened to apply."""
    several = names_several(flags.get("method")) or flags.get("grid") is not None
    return results if several or len(results) != 1 else results[0]


def names_several(method: Value) -> bool:
    return method == "all" or "," in method if isinstance(method, str) else method is not None
