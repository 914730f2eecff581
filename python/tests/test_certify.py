import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import refusal
from torch.utils import data

import coinbet


@pytest.fixture
def errors():
    """A score whose draws have error rates between 0.1 and 0.3."""
    random = np.random.default_rng(3)
    return lambda rows: random.random(len(rows)) < random.uniform(0.1, 0.3)


def test_the_stored_run_is_the_table_that_was_scored(errors):
    batches, scored = [], []

    def score(x, y):
        assert (x == -y).all()
        batches.append(x.tolist())
        scored.append(errors(x))
        return torch.tensor(scored[-1])

    x = torch.arange(110)
    result = coinbet.certify(score, (x, -x), kl=torch.tensor(2.0), passes=30, draw_every=25)
    assert batches == [list(range(start, min(start + 25, 110))) for start in range(0, 110, 25)] * 30
    table = np.concatenate(scored).reshape(30, 110).T
    assert (result.method, result.n, result.kl) == ("joint-mc", 110, 2)
    assert result.upper == coinbet.bound(table, draw_every=25, kl=2, no_save=True).upper < 0.5
    assert coinbet.runs().id.tolist() == [result.id]
    coinbet.command("runs", "verify")


@pytest.mark.parametrize("draw_every", [1, 25, 110, 500])
def test_means_of_errors_give_the_same_interval(draw_every):
    def certify(draw_means):
        random = np.random.default_rng(4)

        def score(rows):
            return random.random(len(rows)) < 0.2

        return coinbet.certify(score, 110, kl=1, passes=50, draw_every=draw_every, draw_means=draw_means)

    table, means = certify(False), certify(True)
    assert (means.n, means.lower, means.upper) == pytest.approx((110, table.lower, table.upper), abs=1e-9)


def test_a_dataframe_is_cut_by_position(errors):
    frame, seen = pd.DataFrame({"x": range(60)}, index=range(100, 40, -1)), []
    coinbet.certify(lambda rows: seen.extend(rows.x) or errors(rows), frame, kl=0, passes=20, draw_every=7)
    assert seen == list(range(60)) * 20


def test_bad_flags_cost_no_pass():
    for flags, error in [
        ({"detla": 0.1}, coinbet.CoinbetError),
        ({"method": "maurer"}, coinbet.CoinbetError),
        ({"kl": -1}, coinbet.CoinbetError),
        ({"db": "."}, coinbet.CoinbetError),
        ({"passes": 10**7, "draw_every": 1, "draw_means": True}, ValueError),
        ({"shuffle": 0}, TypeError),
        ({"passes": 0}, ValueError),
        ({"passes": 10**7}, ValueError),
    ]:
        with pytest.raises(error):
            coinbet.certify(pytest.fail, 100, **{"kl": 1} | flags)
    with pytest.raises(ValueError, match="one length"):
        coinbet.certify(pytest.fail, (range(3), range(4)), kl=1)


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda rows: 0.5, "a loss for each"),
        (lambda rows: np.zeros((len(rows), len(rows))), "a loss for each"),
        (lambda rows: np.where(rows == 37, 2, 0), "2.0 for the example at position 37"),
        (lambda rows: np.where(rows == 37, np.nan, 0), "nan for the example at position 37"),
    ],
)
def test_bad_scores_are_refused_although_their_mean_is_in_range(score, message):
    with pytest.raises(ValueError, match=message):
        coinbet.certify(score, 100, kl=1, draw_every=10, draw_means=True)


def narrow_model(std, shows=None):
    """A classifier with a wide margin, so that no draw with a small σ changes a prediction."""
    random, x = np.random.default_rng(5), np.linspace(1, 2, 100)

    def score(rows):
        weight = 1 + std * random.normal()
        losses = weight * x[rows] < 0
        return {None: losses, "weights": (losses, {"w": weight}), "outputs": (losses, weight * x[rows])}[shows]

    return score


@pytest.mark.parametrize("passes", [1, 20])
@pytest.mark.parametrize("draw_means", [False, True])
def test_equal_losses_settle_nothing(passes, draw_means):
    flags = {"kl": 1, "passes": passes, "draw_every": 10, "draw_means": draw_means, "no_save": True}
    for score in (narrow_model(0), narrow_model(1e-6), lambda rows: rows % 7 == 0):
        refused = refusal(coinbet.certify, score, 100, **flags)
        assert (refused.code, refused.options) == ("draws-unseen", ["known_draws"])
    assert coinbet.certify(narrow_model(1e-6), 100, known_draws=True, **flags).empirical == 0


@pytest.mark.parametrize("shows", ["weights", "outputs"])
def test_two_draws_settle_it(shows):
    assert refusal(coinbet.certify, narrow_model(0, shows), 100, kl=1).code == "same-draw"
    assert coinbet.certify(narrow_model(1e-6, shows), 100, kl=1).warnings == []


def test_noise_in_the_losses_does_not_hide_fixed_weights(errors):
    assert refusal(coinbet.certify, lambda rows: (errors(rows), np.ones(3)), 100, kl=1).code == "same-draw"


def test_a_networks_outputs_are_seen_unasked():
    net, x = torch.nn.Linear(4, 3), torch.rand(100, 4)
    y = net(x).argmax(1)

    def score(x, y, std):
        weights = {name: mean + std * torch.randn_like(mean) for name, mean in net.named_parameters()}
        return (torch.func.functional_call(net, weights, x).argmax(1) != y).float()

    result = coinbet.certify(lambda x, y: score(x, y, 1e-7), (x, y), kl=1, passes=20)
    assert (result.empirical, result.warnings) == (0, [])
    assert refusal(coinbet.certify, lambda x, y: score(x, y, 0), (x, y), kl=1, passes=20).code == "draws-unseen"


def test_threads_leave_the_warnings_filters_alone(errors):
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: coinbet.certify(errors, 50, kl=1, passes=5, no_save=True), range(8)))
    assert warnings.filters == before


def test_a_large_table_is_kept_wherever_temporary_files_go(errors, tmp_path, monkeypatch):
    (tmp_path / "usual").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "usual"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = coinbet.certify(errors, 170_000, kl=1, draw_every=10_000, method="nested-kl")
    assert (result.n, result.m) == (170_000, 100)
    coinbet.command("runs", "verify")  # which fails for a run that lacks its losses


def test_a_late_failure_keeps_the_passes(errors, tmp_path):
    def score(rows):
        (tmp_path / "results.db").mkdir(exist_ok=True)
        return errors(rows)

    refused = refusal(coinbet.certify, score, 100, kl=1, passes=40, draw_every=10)
    assert coinbet.bound(refused.losses, kl=1, draw_every=10, no_save=True).m == 40


def test_the_bar_counts_the_draws(errors, capsys):
    coinbet.certify(errors, 100, kl=1, passes=40, draw_every=10)
    assert capsys.readouterr().err == ""
    coinbet.certify(errors, 100, kl=1, passes=40, draw_every=10, progress=True)
    assert "400/400" in capsys.readouterr().err


ROWS = data.TensorDataset(torch.arange(50), -torch.arange(50))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("examples", "rows", "size"),
    [
        (ROWS, range(50), 50),
        (data.Subset(ROWS, range(30, 50)), range(30, 50), 20),
        (data.DataLoader(ROWS, 16, shuffle=True, drop_last=True), range(50), 16),
        (data.DataLoader(ROWS, 8, sampler=data.SubsetRandomSampler(range(30, 50)), num_workers=1), range(30, 50), 8),
    ],
)
def test_a_loader_gives_its_own_rows_in_one_order(errors, examples, rows, size):
    batches = []
    result = coinbet.certify(lambda x, y: batches.append(x.tolist()) or errors(y), examples, kl=1, passes=3)
    assert batches == [list(rows[start : start + size]) for start in range(0, len(rows), size)] * 3
    assert (result.n, result.fields["settings"]["draw_every"]) == (len(rows), str(size))
    assert coinbet.certify(lambda batch: errors(batch[1]), examples, kl=1, passes=3).n == len(rows)


def test_a_loader_that_repeats_or_weighs_its_rows_is_refused():
    for flags in [
        {"sampler": data.RandomSampler(ROWS, replacement=True, num_samples=51)},
        {"sampler": data.WeightedRandomSampler(range(1, 51), 20, replacement=False)},
        {"batch_sampler": [[0, 1], [2]]},
    ]:
        with pytest.raises((TypeError, ValueError), match="loader"):
            coinbet.certify(pytest.fail, data.DataLoader(ROWS, **flags), kl=1)


def test_a_dict_of_arrays(errors):
    seen, columns = [], {"x": np.arange(30), "y": torch.arange(30)}
    coinbet.certify(lambda rows: seen.extend(rows["x"]) or errors(rows["y"]), columns, kl=1, passes=2.0, draw_every=7)
    assert seen == list(range(30)) * 2


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize(("draw_means", "shape"), [(False, (100, 3)), (True, (30,))])
def test_any_exception_carries_the_whole_passes(errors, failure, draw_means, shape):
    calls = iter(range(1000))

    def score(rows):
        if next(calls) == 35:
            raise failure
        return errors(rows)

    with pytest.raises(failure) as caught:
        coinbet.certify(score, 100, kl=1, draw_every=10, draw_means=draw_means)
    assert caught.value.losses.shape == shape
