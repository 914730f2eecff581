"""The commands that read the archive, and the one that records a figure from elsewhere."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._flags import Value, selecting, text
from ._intervals import Run, in_archive_of, run_id
from ._program import run
from ._results import Result, archive, as_floats, parse, parse_lines

if TYPE_CHECKING:
    import pandas

_MEDIA_TYPES = {"html": "text/html", "markdown": "text/markdown", "svg": "image/svg+xml", "png": "image/png"}
_BINARY = ("png", "pdf")


@dataclass(frozen=True, repr=False)
class Document:
    """A table or a figure. `str` and `bytes` give its content, and a notebook shows it."""

    format: str
    content: bytes

    def __bytes__(self) -> bytes:
        return self.content

    def __repr__(self) -> str:
        return f"<{self.format} of {len(self.content)} bytes>" if self.format in _BINARY else self.content.decode()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str | bytes]:
        if self.format not in _MEDIA_TYPES:
            return {}
        return {_MEDIA_TYPES[self.format]: self.content if self.format in _BINARY else str(self)}


def export(**flags: Value) -> Document | None:
    """Return stored runs as a table or a figure: `export(rows="dataset", value=["upper", "kl"], format="html")`.

    With `out`, write that file and return None. With `check`, raise CoinbetError if the archive no longer gives that
    file's numbers.
    """
    content = run(["export"], selecting(flags)).stdout
    if flags.get("out") not in (None, "-") or flags.get("check") is not None:
        return None
    return Document(text(flags.get("format") or "csv").lower(), content)


def runs(*selected: Run, **flags: Value) -> "pandas.DataFrame":
    """Return a row for each interval of the selected runs, and a column for each parameter and metric.

    This needs pandas. A parameter whose values are all numbers becomes a numeric column.
    """
    import pandas

    done = run(["runs", "list", "--json"], selecting(in_archive_of(selected, flags)), map(run_id, selected))
    listed = [row for stored in parse_lines(done.stdout) for row in _intervals_of(stored)]
    params, metrics = (pandas.DataFrame([r.pop(key, None) or {} for r in listed]) for key in ("params", "metrics"))
    for key in params:
        numbers = pandas.to_numeric(params[key], errors="coerce")
        if numbers.nunique() == params[key].nunique():  # no value is text, and no two have become one, as 1.1 and 1.10
            params[key] = numbers
    frame = pandas.DataFrame(listed)
    return frame.join(params, rsuffix="_param").join(metrics.astype(float), rsuffix="_metric")


def _intervals_of(stored: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a family's members, each with its keys, its conclusions and the family's δ. Any other run is itself."""
    shared = stored.pop("conclusions", {}) | stored
    rows = []
    for i, member in enumerate(shared.pop("members", [])):
        member.pop("proof", None)
        labels = (member.pop("keys") or {}) | member.pop("conclusions", {})
        rows.append(labels | shared | as_floats(member, "empirical", "lower", "upper") | {"member": i + 1})
    return rows or [shared]


def record(**flags: Value) -> Result:
    """Store an unchecked figure from elsewhere: `record(method="theirs", upper=0.14, delta=0.05, source="…")`."""
    (result,) = parse(run(["runs", "record", "--json"], flags).stdout, archive(flags))
    return result
