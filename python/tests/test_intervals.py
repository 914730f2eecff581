import math
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from conftest import refusal

import coinbet


def test_a_file_gives_the_ends_of_the_reference(brier_file):
    # The figures of 60-digit arithmetic, as in the Go packages' tests.
    result = coinbet.bound(brier_file, prior="uniform")
    assert (result.n, result.m, result.kl) == (342, 20, 0)
    assert (result.lower, result.upper) == pytest.approx((0.027222521, 0.071999236), abs=1e-9)
    assert coinbet.runs().id.tolist() == [result.id]


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: x.tolist(),
        lambda x: torch.tensor(x, requires_grad=True),
        lambda x: list(torch.tensor(x, requires_grad=True)),
        pd.DataFrame,
        lambda x: pd.DataFrame(x, columns=[0.1, 0.01, 1], index=np.arange(200)[::-1] / 200),
        lambda x: pd.DataFrame(x, columns=["# a;b", 'é, "c"', "d\te"]).astype("Float32"),
        lambda x: pl.DataFrame(x),
        lambda x: pa.table(dict(zip("abc", x.T, strict=True))),
        lambda x: np.rec.fromarrays(x.T, names="a,b,c"),
        lambda x: [dict(zip("abc", row, strict=True)) for row in x],
        lambda x: {"a": x[:, 0], "b": torch.tensor(x[:, 1]), "c": list(x[:, 2])},
    ],
)
def test_every_container_gives_the_same_bits(losses, convert):
    losses = losses.astype(np.float32)
    want, got = (coinbet.bound(table, prior="uniform", no_save=True) for table in (losses, convert(losses)))
    assert (got.n, got.m, got.empirical, got.lower, got.upper) == (200, 3, want.empirical, want.lower, want.upper)
    assert got.empirical == pytest.approx(losses.mean(dtype=np.float64), abs=1e-14)


@pytest.mark.parametrize(
    "convert",
    [np.array, pd.Series, lambda x: pd.Series(x, dtype=int), lambda x: torch.tensor(x, dtype=torch.bfloat16)],
)
def test_errors_of_one_model(convert):
    result = coinbet.bound(convert([True] * 20 + [False] * 80), method="clopper-pearson")
    assert (result.lower, result.upper) == pytest.approx((0.1266555521019559, 0.2918426890886281))  # R's binom.test


@pytest.mark.parametrize(
    "table",
    [
        [0.1, math.nan, 0.2],
        [0.1, None, 0.2],
        np.ma.array([0.1, 0.3, 0.2], mask=[0, 1, 0]),
        pd.Series([0.1, None, 0.2], dtype="Float64"),
        {"a": [0.1, None, 0.2]},
        [np.ma.array([0.1, 0.2]), np.ma.array([0.3, 0.4], mask=[0, 1])],
        [[0.1, 0.2], [0.3, np.ma.masked]],
        {"a": np.ma.array([0, 1, 0], mask=[0, 1, 0])},
        pl.Series([True, None, False]),
        pa.table({"a": [0, None, 1]}),
        pa.table({"a": pa.array([0.5, None, 0.25]).dictionary_encode()}),
        [0.1, 1.5],
        np.zeros((2, 2, 2)),
        [],
    ],
)
def test_bad_losses_are_refused_with_the_programs_message(table):
    with pytest.raises(coinbet.CoinbetError, match=r"^losses\.np[yz]"):
        coinbet.bound(table)
    assert not Path("results.db").exists()


@pytest.mark.parametrize("table", [[[0.1], [0.1, 0.2]], ["a"], [1j]])
def test_what_is_no_table_is_refused(table):
    with pytest.raises(TypeError, match="losses must be"):
        coinbet.bound(table)


def test_labelled_weights_are_matched_by_name(losses):
    want = coinbet.bound(losses, weights=[0.7, 0.2, 0.1], prior=torch.tensor([0.5, 0.25, 0.25]))
    assert want.kl == pytest.approx(0.7 * math.log(1.4) + 0.2 * math.log(0.8) + 0.1 * math.log(0.4))
    for names in (["a", "b", "c"], [0, 1, 2], [0.5, 0.25, 0.125]):
        weights = pd.Series([0.7, 0.2, 0.1], index=names).sort_values()
        prior = dict(zip(names[::-1], [0.25, 0.25, 0.5], strict=True))
        assert coinbet.bound(pd.DataFrame(losses, columns=names), weights=weights, prior=prior).upper == want.upper


def test_optimize_returns_the_posterior(losses):
    frame = pd.DataFrame(losses, columns=["a, b", "c", "d"])
    best = coinbet.optimize(frame)
    assert best.names == ["a, b", "c", "d"]
    assert best.weights[0] > 0.99
    assert coinbet.bound(frame, prior="uniform", weights=best.weights).upper == pytest.approx(best.upper)
    assert coinbet.bound(frame, prior="uniform", columns=["a, b"]).kl == pytest.approx(math.log(3))


def test_the_question_decides_between_result_and_results(losses):
    assert isinstance(coinbet.bound(losses, kl=1, weights="uniform", method="maurer"), coinbet.Result)
    assert [r.method for r in coinbet.bound(losses, kl=1, weights="uniform", method=["maurer"])] == ["maurer"]
    assert [r.method for r in coinbet.bound(losses, kl=1, weights="uniform", method="coinbet,maurer")] == [
        "coinbet",
        "maurer",
    ]
    assert [r.n for r in coinbet.bound(losses, kl=1, weights="uniform", grid=[50])] == [50]


def test_an_infinite_kl_is_a_float(losses):
    assert coinbet.bound(losses, weights="uniform", kl=math.inf).kl == math.inf


def test_warnings_point_at_the_call():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        results = [coinbet.bound([0.5, 0.2, 0.1]) for _ in range(3)]
    assert [(each.filename, each.message.code) for each in caught] == [(__file__, "chosen-in-advance")] * 3
    assert str(caught[0].message) in repr(results[0])
    assert str(caught[0].message) in results[0]._repr_html_()


def test_a_refusal_names_keywords_that_settle_it(losses):
    refused = refusal(coinbet.bound, losses, kl=1)
    assert (refused.code, refused.options[:2]) == ("columns-unexplained", ["weights", "draws"])
    assert all(advice in str(refused) for advice in ('weights="uniform"', "draws=True"))
    largest = losses[:, 0].max()
    refused = pickle.loads(pickle.dumps(refusal(coinbet.bound, losses[:, 0], range=(0, largest))))
    assert (refused.code, float(refused.facts["end"])) == ("range-from-data", largest)
    assert coinbet.bound(losses[:, 0], range=(0, largest), known_range=True).n == 200


def test_an_unknown_keyword_is_named(losses):
    refused = refusal(coinbet.bound, losses, piror="uniform")
    assert (refused.code, refused.options) == ("unknown-flag", ["piror"])


def test_text_stays_text(losses):
    text = "--db=x; $(touch a) `touch b` 'é\" > c"
    np.save("-x y.npy", losses)
    coinbet.bound("-x y.npy", prior="uniform", experiment=text, tag=[text + ",d"])
    assert coinbet.runs()[["experiment", "tags"]].values.tolist() == [[text, [text + ",d"]]]
    assert {path.name for path in Path().iterdir() if "results.db" not in path.name} == {"-x y.npy"}


def test_printed_ends_are_rounded_outward():
    # 0.12665555 and 0.29184269 to nearest would be 0.126656 and 0.291843; mirrored, 0.708157 and 0.873344.
    for ones, ends in [(20, ("0.126655", "0.291843")), (80, ("0.708157", "0.873345"))]:
        result = coinbet.bound(np.arange(100) < ones, method="clopper-pearson")
        assert "  ".join(ends) in repr(result)
        assert "</td><td>".join(ends) in result._repr_html_()


def test_numpy_is_the_only_import(checkout):
    script = "import sys, coinbet; assert not {'pandas', 'torch', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=checkout / "python", check=True)


def test_three_numbers():
    # The results notebook of Recursive PAC-Bayes gives this certificate.
    result = coinbet.bound(
        empirical=0.342, n=30000, kl=86.555855, draw_count=30000, delta=0.035, mc_share=0.01 / 0.035, side="upper"
    )
    assert result.upper == pytest.approx(0.38910774574, abs=1e-9)


def test_combine(losses):
    first, second = (coinbet.bound(losses[:, j], delta=0.02) for j in range(2))
    total = coinbet.combine((first, -0.5), second.id)
    assert (total.upper, total.delta) == pytest.approx((second.upper - 0.5 * first.lower, 0.04))
    with pytest.raises(ValueError, match="no id"):
        coinbet.combine(coinbet.bound(losses[:, 0], no_save=True))


def test_compare(losses):
    frame = pd.DataFrame(losses, columns=["a", "b", "<c>"])
    pair = coinbet.compare(losses[:, 2], losses[:, 0])
    assert pair.empirical == pytest.approx((losses[:, 0] - losses[:, 2]).mean())
    assert pair.verdict == "better"
    shuffled = coinbet.compare(frame["<c>"], frame["a"].sample(frac=1, random_state=0))
    assert shuffled.upper == pytest.approx(pair.upper)
    pairs = coinbet.compare(frame)
    assert "&lt;c&gt;" in pairs._repr_html_()
    assert [(each.first, each.second) for each in pairs] == [("a", "b"), ("a", "<c>"), ("b", "<c>")]


def test_a_log_with_repeated_examples():
    wrong = np.random.default_rng(2).random((20, 3)) < 0.3
    log = pd.DataFrame({"question": np.repeat(range(20), 3), "answer": 'a,\n"b"', "wrong": wrong.ravel(), "ms": 12.5})
    want = coinbet.bound(wrong.mean(axis=1))
    for table in (log, log.set_index("question"), log.to_dict("list")):
        got = coinbet.bound(table, loss="wrong", group="question")
        assert (got.n, got.upper) == (20, pytest.approx(want.upper))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "weights",
    [
        pd.DataFrame({"weight": [1.0, 0.0]}, index=["bad", "good"]),
        pd.DataFrame({"bad": [1.0], "good": [0.0]}),
        pl.DataFrame({"model": ["bad", "good"], "weight": [1.0, 0.0]}),
        pa.table({"bad": [1.0], "good": [0.0]}),
    ],
)
def test_weights_in_a_frame_keep_their_labels(frame, weights):
    table = frame({"good": np.arange(100) < 5, "bad": np.arange(100) < 40})
    assert coinbet.bound(table, weights=weights, prior="uniform", no_save=True).empirical == pytest.approx(0.4)


@pytest.mark.parametrize("series", [lambda name, x: pd.Series(x, name=name), pl.Series])
def test_series_name_their_models(losses, series):
    pair = coinbet.compare(series("lr=0.1", losses[:, 2]), series("tuned", losses[:, 0]))
    assert (pair.first, pair.second, pair.verdict) == ("lr=0.1", "tuned", "better")
    assert coinbet.compare(series("loss", losses[:, 2]), losses[:, 0]).upper == pair.upper
    assert coinbet.compare(series("loss", losses[:, 2]), series("loss", losses[:, 0])).upper == pair.upper


def test_scores_need_their_direction(losses):
    scores = pl.DataFrame({"accuracy_a": 1 - losses[:, 0], "accuracy_b": 1 - losses[:, 2]})
    assert "higher_is_better" in refusal(coinbet.compare, scores).options
    assert coinbet.compare(scores, higher_is_better=True).verdict == "worse"
    assert coinbet.compare(scores, lower_is_better=True).verdict == "better"
    old, new = (pd.Series(1 - losses[:, j], name="accuracy") for j in (0, 2))
    assert "higher_is_better" in refusal(coinbet.compare, old, new).options


def test_a_multiindex_that_repeats_its_examples_is_refused():
    wrong = np.repeat(np.random.default_rng(2).random(100) < 0.3, 4)
    series = pd.Series(wrong, index=pd.MultiIndex.from_product([range(100), range(4)], names=["question", "sample"]))
    for table in (series, series.to_frame("wrong"), {"wrong": series}, series.rename_axis([None, None])):
        assert "group" in refusal(coinbet.bound, table).options
    grouped = coinbet.bound(series, group="question")
    assert (grouped.n, grouped.upper) == (100, pytest.approx(coinbet.bound(wrong[::4]).upper))


def test_ids_stay_distinct():
    for ids in (["7", "07", "007"], [2**70, 2**70 + 1, 2**70 + 2], [2**62, 2**62 + 1, 2**62 + 2]):
        assert coinbet.bound({"doc": ids * 2, "wrong": [0, 1, 0, 0, 0, 1]}, loss="wrong", group="doc").n == 3


def test_a_long_log_of_two_models(losses):
    log = pd.DataFrame(losses[:, :2], columns=["a", "b"]).rename_axis("doc").melt(ignore_index=False).reset_index()
    one = coinbet.bound(log, loss="value", where={"variable": "b"})
    assert (one.n, one.empirical) == (200, pytest.approx(losses[:, 1].mean()))
    pair = coinbet.compare(log, loss="value", model="variable", group="doc")
    assert pair.empirical == pytest.approx((losses[:, 1] - losses[:, 0]).mean())


def test_pairs_are_members_of_one_run(losses):
    pairs = coinbet.compare(losses)
    listed = coinbet.runs()[["id", "member", "upper", "verdict", "delta"]].values.tolist()
    assert listed == [[pairs[0].id, i + 1, pair.upper, pair.verdict, 0.05] for i, pair in enumerate(pairs)]
    total = coinbet.combine((pairs[1], 2))
    assert (total.upper, total.delta) == pytest.approx((2 * pairs[1].upper, 0.05))


def test_whole_numbers_may_be_floats(losses):
    want = coinbet.bound(empirical=0.1, n=10000, kl=1, draw_count=1000)
    assert coinbet.bound(empirical=0.1, n=1e4, kl=1, draw_count=np.float32(1e3)).id == want.id
    assert coinbet.runs(n=1e4).id.tolist() == [want.id]
    assert [each.n for each in coinbet.bound(losses[:, 0], grid=np.logspace(1, 2, 2))] == [10, 100]
    refusal(coinbet.bound, empirical=0.1, n=100.5, kl=1)


def test_thousands_of_names():
    names = [f"checkpoint-{i:06d}" for i in range(16_000)]
    table = pd.DataFrame(np.random.default_rng(0).random((5, len(names))), columns=names)
    result = coinbet.bound(table, columns=names[:15_000], prior="uniform", no_save=True)
    assert (result.m, result.kl) == (15_000, pytest.approx(math.log(16 / 15)))


def test_results_remember_their_archive(losses, monkeypatch):
    first, second = (coinbet.bound(losses[:, j], db="paper.db") for j in range(2))
    elsewhere = coinbet.bound(losses[:, 2], db="other.db")
    with pytest.raises(ValueError, match="several archives"):
        coinbet.combine(first, elsewhere)
    Path("deeper").mkdir()
    monkeypatch.chdir("deeper")
    total = coinbet.combine(first, (second, 2))
    assert coinbet.runs(total).upper.tolist() == [pytest.approx(first.upper + 2 * second.upper)]
    assert not Path("results.db").exists()


def test_a_checkout_has_a_version():
    assert coinbet.__version__[0].isdigit()
    assert not hasattr(coinbet, "version")
