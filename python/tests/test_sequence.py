import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import coinbet


def test_each_row_gets_the_commands_interval(losses):
    np.save("losses.npy", losses)
    printed = coinbet.command("sequence", "losses.npy", prior="uniform", in_order=True, json=True, no_save=True)
    with coinbet.Sequence(prior=np.ones(3) / 3, experiment="live") as sequence:
        uppers = [sequence.add(row).upper for row in losses]
    assert uppers == pytest.approx([json.loads(line)["upper"] for line in printed.splitlines()], abs=1e-12)
    assert coinbet.runs(experiment="live")[["id", "upper"]].values.tolist() == [[sequence.result.id, uppers[-1]]]
    with pytest.raises(coinbet.CoinbetError, match="closed"):
        sequence.add(losses[0])


def test_a_short_first_row_is_answered_and_an_exception_still_stores():
    with pytest.raises(KeyboardInterrupt), coinbet.Sequence() as sequence:
        assert sequence.add(False).n == 1
        assert sequence.extend(x % 4 == 0 for x in range(99)).empirical == 0.25
        raise KeyboardInterrupt
    assert coinbet.runs().n.tolist() == [100]


@pytest.mark.parametrize("rows", [[0.5, 2], [0.5, np.nan], [np.nan], [0.5, [0.5, 0.5]], [0] * 200 + [1] * 400])
def test_a_failure_is_raised_and_leaves_no_interval(rows):
    sequence = coinbet.Sequence()
    with pytest.raises(coinbet.CoinbetError, match=r"standard input|i\.i\.d"):
        for row in rows:
            sequence.add(row)
    with pytest.raises(coinbet.CoinbetError, match="no interval"):
        _ = sequence.result
    assert not Path("results.db").exists()


def test_flags_are_judged():
    with pytest.raises(coinbet.CoinbetError, match="unknown flag"), coinbet.Sequence(sied="upper") as sequence:
        sequence.add(0.5)
    with pytest.raises(TypeError, match="takes no every"):
        coinbet.Sequence(every=10)
    with pytest.raises(TypeError, match="one method"):
        coinbet.Sequence(method="all")


def test_no_rows_store_nothing():
    coinbet.Sequence().close()
    assert not Path("results.db").exists()


def test_labelled_rows_keep_their_columns():
    with coinbet.Sequence(weights=[1, 0], prior="uniform") as sequence:
        sequence.add({"a": 0.1, "b": 0.9})
        with pytest.raises(ValueError, match="one order"):
            sequence.extend(pd.DataFrame({"b": [0.9], "a": [0.1]}))
        assert sequence.extend(pd.DataFrame({"a": [0.2, 0.3], "b": [0.9, 0.9]})).empirical == pytest.approx(0.2)
