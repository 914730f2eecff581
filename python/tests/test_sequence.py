import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import refusal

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


def test_labelled_rows_meet_labelled_weights():
    with coinbet.Sequence(weights={"b\t2": 0, "a": 1}, prior="uniform") as sequence:
        sequence.add({"a": 0.1, "b\t2": 0.9})
        assert sequence.extend(pd.DataFrame({"b\t2": [0.9, 0.9], "a": [0.2, 0.3]})).empirical == pytest.approx(0.2)
        with pytest.raises(ValueError, match="the first named"):
            sequence.add({"a": 0.1, "c": 0.9})


def test_each_answer_is_whole_and_stays_as_it_was():
    with coinbet.Sequence(side="upper", db="live.db") as sequence:
        answers = [sequence.add(loss) for loss in (np.float32(0.5), 1, np.True_, 0.5)]
    assert [(each.n, each.fields["n"], each.side) for each in answers] == [(n, n, "upper") for n in (1, 2, 3, 4)]
    assert [each.empirical for each in answers] == pytest.approx([0.5, 0.75, 2.5 / 3, 0.75])
    assert coinbet.runs(sequence.result).upper.tolist() == [answers[-1].upper]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_a_forked_child_neither_delays_nor_ends_a_sequence(checkout):
    script = f"""
import os, sys
sys.path.insert(0, {str(checkout / "python")!r})
import coinbet
sequence = coinbet.Sequence()
sequence.add(0.5)
if os.fork() == 0:
    sys.exit()
os.wait()
waiting, release = os.pipe()
if os.fork() == 0:
    os.close(release)
    os.read(waiting, 1)  # until the parent has ended
    os._exit(0)
sequence.add(0.25)
sequence.close()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
    assert coinbet.runs().n.tolist() == [2]


def test_a_program_that_has_died_is_reported():
    sequence = coinbet.Sequence()
    sequence.add(0.5)
    sequence._program.process.kill()
    sequence._program.process.wait()
    assert refusal(sequence.add, 0.5).code == "crashed"
