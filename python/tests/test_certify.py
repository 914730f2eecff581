import numpy as np
import pandas as pd
import pytest
import torch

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


def test_a_score_that_draws_nothing_is_warned_of():
    with pytest.warns(coinbet.CoinbetWarning, match="must draw a new model"):
        coinbet.certify(lambda rows: rows % 7 == 0, 100, kl=1)


def test_a_late_failure_keeps_the_passes(errors):
    with pytest.raises(coinbet.CoinbetError) as failure:
        coinbet.certify(errors, 100, kl=1, passes=40, draw_every=10, db=".")
    assert coinbet.bound(failure.value.losses, kl=1, draw_every=10).m == 40


def test_the_bar_counts_the_draws(errors, capsys):
    coinbet.certify(errors, 100, kl=1, passes=40, draw_every=10)
    assert capsys.readouterr().err == ""
    coinbet.certify(errors, 100, kl=1, passes=40, draw_every=10, progress=True)
    assert "400/400" in capsys.readouterr().err
