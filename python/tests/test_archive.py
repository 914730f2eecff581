import csv
import math
from pathlib import Path

import numpy as np
import pytest

import coinbet


def store(dataset, seed):
    errors = np.random.default_rng(seed).random(300) < 0.2
    params = {"dataset": dataset, "seed": seed}
    return coinbet.bound(errors, params=params, metrics={"test_error": np.float32(0.25)}, experiment="study")


def test_runs_has_a_column_for_each_parameter_and_metric():
    stored = [store(dataset, seed) for dataset in ("a,b=c", "7") for seed in (2, 10)]
    assert stored[0].params == {"dataset": "a,b=c", "seed": "2"}
    frame = coinbet.runs().set_index("id").loc[[result.id for result in stored]]
    assert frame.upper.tolist() == [result.upper for result in stored]
    assert frame.dataset.tolist() == ["a,b=c", "a,b=c", "7", "7"]
    assert frame.seed.tolist() == [2, 10, 2, 10]
    assert frame.test_error.tolist() == [0.25] * 4
    assert coinbet.runs(params={"dataset": "7", "seed": [2, 3]}).id.tolist() == [stored[2].id]
    assert coinbet.runs(stored[1]).id.tolist() == [stored[1].id]


def test_a_papers_table():
    uppers = [store("spam", seed).upper for seed in range(3)]
    theirs = coinbet.record(
        method="theirs", upper=0.3, delta=0.05, source="a paper", params={"dataset": "spam"}, experiment="study"
    )
    assert theirs.upper == 0.3
    assert math.isnan(theirs.kl)
    assert "unchecked" in repr(theirs)
    layout = {"experiment": "study", "rows": "dataset", "value": ["upper", "test_error"], "percent": True}
    table = coinbet.export(**layout, name={"spam": "Spam, <b>"}, format="html")
    assert f"{math.ceil(np.mean(uppers) * 1e4) / 100:.2f}" in table._repr_mimebundle_()["text/html"]
    assert "Spam, &lt;b&gt;" in str(table)

    assert coinbet.export(**layout, out=Path("table.tex")) is None
    coinbet.export(check="table.tex")
    store("spam", 3)
    with pytest.raises(coinbet.CoinbetError, match="spam"):
        coinbet.export(check="table.tex")


def test_export_gives_text_and_bytes(losses):
    results = coinbet.bound(losses, prior="uniform", grid=[50, 200])
    rows = csv.DictReader(str(coinbet.export(raw=True)).splitlines())
    assert {float(row["upper"]) for row in rows} == {result.upper for result in results}
    assert bytes(coinbet.export(format="png")).startswith(b"\x89PNG")
    assert "<svg" in coinbet.export(format="svg")._repr_mimebundle_()["image/svg+xml"]


def test_a_list_or_a_dict_is_one_parameter():
    values = [[64, 64], np.array([64, 64, 64]), {"b": 1, "a": [2]}, {"b": 2, "a": [2]}, ["a, b"], ["a", "b"], []]
    stored = [coinbet.bound([0.1, 0.2], params={"layers": value}) for value in values]
    assert [each.params["layers"] for each in stored[:3]] == ["[64, 64]", "[64, 64, 64]", "{'a': [2], 'b': 1}"]
    for value, result in zip(values, stored, strict=True):
        assert coinbet.runs(params={"layers": value}).id.tolist() == [result.id]


def test_a_list_selects_each_of_its_items():
    for experiment in ("a", "b,c", "d"):
        coinbet.bound([0.1, 0.2], experiment=experiment)
    assert sorted(coinbet.runs(experiment=["a", "b,c"]).experiment) == ["a", "b,c"]
