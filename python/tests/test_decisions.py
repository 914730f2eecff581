"""The expected figures are from plain NumPy and from binomial sums."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import coinbet

ROWS = np.random.default_rng(0).permutation(1000)


def test_counted_errors():
    result = coinbet.bound(errors=20, n=1e2, method="clopper-pearson")
    assert (result.lower, result.upper) == pytest.approx((0.1266555521019559, 0.2918426890886281))


def test_groups_and_their_mean():
    log = pd.DataFrame({"task": ["a"] * 600 + ["b"] * 400, "wrong": ROWS < 200})
    *groups, mean = results = coinbet.bound(log, loss="wrong", by="task")
    assert [(each.group, each.n) for each in groups] == [("a", 600), ("b", 400)]
    assert mean.empirical == pytest.approx(log.groupby("task").wrong.mean().mean())
    assert groups[1].upper == pytest.approx(
        stats.binomtest(log.wrong[600:].sum(), 400).proportion_ci(1 - 0.05 / 4).high
    )
    assert repr(results).startswith("group")
    weighted = coinbet.bound(log, loss="wrong", by="task", weights={"b": 0.75, "a": 0.25})[-1]
    assert weighted.empirical == pytest.approx(0.25 * groups[0].empirical + 0.75 * groups[1].empirical)


def test_a_quantile_may_have_no_upper_end():
    median = coinbet.bound(ROWS + 1.0, quantile=0.5)
    assert (median.lower, median.upper) == pytest.approx((469, 532))  # P(Bin(1000, ½) ≤ 468) = 0.023
    tail = coinbet.bound(ROWS[:20] + 1.0, quantile=0.99)
    assert tail.upper == math.inf
    assert "inf" in repr(tail)


def test_ranks():
    board = coinbet.rank({"poor": ROWS < 400, "good": ROWS < 100, "close": ROWS < 101})
    assert [(each.name, each.rank_best, each.rank_worst) for each in board] == [
        ("good", 1, 2),
        ("close", 1, 2),
        ("poor", 3, 3),
    ]
    assert "rank_worst" in board._repr_html_()
    assert not hasattr(board[0], "choice")


def test_a_gate_that_is_not_passed_is_a_result():
    passed, failed = (coinbet.compare(ROWS < 100, ROWS < 110, no_worse_than=margin) for margin in (0.05, 0.01))
    assert (passed.passed, failed.passed) == (True, False)
    assert passed and not failed and not coinbet.Results([passed, failed])
    assert passed.upper <= 0.05 and failed.upper > 0.01
    assert set(coinbet.runs().id) == {passed.id, failed.id}


def test_a_threshold_on_scores():
    scores = {"p": np.r_[(ROWS + 1) / 1001, np.zeros(50)], "y": np.arange(1050) < 1000}
    chosen = coinbet.threshold(scores, score="p", truth="y", risk="false-negative", at_most=0.1)
    assert (chosen.passed, chosen.choice) == (True, 85 / 1001)  # P(Bin(1000, 0.1) ≤ 84) = 0.0485
    none = coinbet.threshold({"safe": ROWS < 200, "bold": ROWS < 300}, at_most=0.1)
    assert (none.passed, none.choice) == (False, None)
    assert coinbet.threshold({"safe": ROWS < 20, "bold": ROWS < 300}, at_most=0.1).choice == "safe"


def test_the_best_try_pays_for_the_others():
    for sigma, errors in [(0.01, 150), (0.03, 100), (0.1, 200)]:
        coinbet.bound(ROWS < errors, side="upper", method="clopper-pearson", params={"sigma": sigma})
    (winner,) = coinbet.best(over="sigma")
    assert (winner.choice, winner.delta) == ("0.03", 0.05)
    assert winner.upper == pytest.approx(stats.beta.ppf(1 - 0.05 / 3, 101, 900))
    assert coinbet.runs(winner)[["choice", "upper"]].values.tolist() == [["0.03", winner.upper]]


def test_a_plan():
    assert coinbet.plan(empirical=0.08, upper=0.1).n == pytest.approx(1365, rel=0.05)
    assert coinbet.plan(ROWS < 30, (ROWS >= 30) & (ROWS < 50), verdict=True).n == pytest.approx(4100, rel=0.05)
    never = coinbet.plan(empirical=0.2, upper=0.1)
    assert never.n is None and never.reason
