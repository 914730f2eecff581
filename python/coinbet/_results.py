"""What the program prints with --json, as objects that show themselves."""

import dataclasses
import decimal
import html
import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from ._flags import Value, text


@dataclasses.dataclass(frozen=True, repr=False)
class Result:
    """One interval. `lower` and `upper` have full precision; printing rounds them outward."""

    method: str
    n: int
    m: int
    delta: float
    kl: float  # NaN if not stated, as `empirical` is
    empirical: float
    lower: float
    upper: float
    side: str
    guarantee: str
    id: str | None  # None if the run was not stored
    db: str | None  # the archive that holds it
    params: dict[str, str]
    metrics: dict[str, float]
    warnings: list[str]
    names: list[str] | None  # the hypotheses and their posterior, from `optimize`
    weights: list[float] | None
    passed: bool  # False if the call was a gate that was not passed, or certified no choice
    fields: dict[str, Any]  # all that --json prints

    def __getattr__(self, name: str) -> Any:
        """What a question adds to `fields`, such as `group` or `choice`, is an attribute too."""
        try:
            return vars(self)["fields"][name]
        except KeyError:
            raise AttributeError(f"this result has no {name}") from None

    def __bool__(self) -> bool:
        """So `assert result` is a gate."""
        return self.passed

    def __repr__(self) -> str:
        return repr(Results([self]))

    def _repr_html_(self) -> str:
        return Results([self])._repr_html_()


@dataclasses.dataclass(frozen=True, repr=False)
class Comparison(Result):
    """An interval for the second model's expected loss minus the first's."""

    first: str
    second: str
    verdict: str  # whether the second is "better" or "worse", or "undecided"


_UNSHOWN = {field.name for field in dataclasses.fields(Comparison)} | {
    *("requested_delta", "total_delta", "kl_asserted", "running", "target", "input_kind", "member", "pairs", "name")
}

_R = TypeVar("_R", bound=Result)


class Results(list[_R]):
    """Several intervals, which show as one table."""

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self)

    def __bool__(self) -> bool:
        return len(self) > 0 and self.passed

    def __repr__(self) -> str:
        rows = _cells(self)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + self._warnings())

    def _repr_html_(self) -> str:
        header, *rows = _cells(self)
        body = "".join(_html_row("td", row) for row in rows)
        notes = "".join(f"<p>{html.escape(line)}</p>" for line in self._warnings())
        return f"<table><thead>{_html_row('th', header)}</thead><tbody>{body}</tbody></table>{notes}"

    def _warnings(self) -> list[str]:
        return list(dict.fromkeys(f"warning: {words}" for result in self for words in result.warnings))


def archive(flags: Mapping[str, Value]) -> str:
    """Return the archive that a call stores in, by a path that outlasts a change of folder."""
    return os.path.realpath(text(flags.get("db") or "results.db"))


def parse(output: bytes, db: str | None = None, passed: bool = True) -> Results[Result]:
    return Results(_result(fields, db, passed) for fields in parse_lines(output))


def updated(result: Result, changes: Mapping[str, object]) -> Result:
    """Return what dataclasses.replace does, with `fields` changed too, in a tenth of its time."""
    copy = object.__new__(type(result))
    object.__setattr__(copy, "__dict__", {**vars(result), **changes, "fields": {**result.fields, **changes}})
    return copy


def parse_lines(output: bytes) -> list[dict[str, Any]]:
    return [as_floats(json.loads(line), "delta", "kl", "empirical", "lower", "upper") for line in output.splitlines()]


def as_floats(fields: dict[str, Any], *keys: str) -> dict[str, Any]:
    """JSON has no infinity or NaN, so the program spells them as text or null."""
    return fields | {key: math.nan if fields.get(key) is None else float(fields[key]) for key in keys}


def _result(fields: dict[str, Any], db: str | None, passed: bool) -> Result:
    known: dict[str, Any] = {"params": {}, "metrics": {}, "warnings": [], "id": None, "names": None, "weights": None}
    known |= fields | {"fields": fields, "db": db if "id" in fields else None, "passed": passed}
    kind = Comparison if "verdict" in fields else Result
    return kind(**{field.name: known[field.name] for field in dataclasses.fields(kind)})


def _cells(results: Iterable[Result]) -> list[list[str]]:
    """Return a header, and a row for each result."""
    rows = [_row(result) for result in results]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return [header] + [[row.get(key, "") for key in header] for row in rows]


def _row(r: Result) -> dict[str, str]:
    row = {
        "method": r.method,
        "n": str(r.n or "–"),
        "m": str(r.m or "–"),
        "δ": f"{r.delta:.12g}",
        "KL": _nearest(r.kl),
        "empirical": _nearest(r.empirical),
        "lower": _directed(r.lower, decimal.ROUND_FLOOR),
        "upper": _directed(r.upper, decimal.ROUND_CEILING),
        "guarantee": r.guarantee,
    }
    # A family's keys and conclusions, whatever the question calls them.
    added = {
        key: str(value) for key, value in r.fields.items() if key not in _UNSHOWN and not isinstance(value, list | dict)
    }
    if "choice" in r.fields:
        added = r.params | added
    if not isinstance(r, Comparison) and r.fields.get("target", "expected loss") not in ("expected loss", ""):
        added["target"] = r.fields["target"]
    if isinstance(r, Comparison):
        return {"difference": f"{r.second} − {r.first}", **row, "verdict": r.verdict, **added}
    return added | row


def _nearest(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.6g}"


def _directed(end: float, rounding: str) -> str:
    """Round an end to six digits, so that what is printed is still a bound when it is read as a float."""
    return f"{float(decimal.Context(prec=6, rounding=rounding).create_decimal(repr(end))):.6g}"


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
