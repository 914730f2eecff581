"""Print pairs of least seconds, each for a job and for what it is measured against. python.go names them."""

import json
import subprocess
import sys
import timeit
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import coinbet

ROWS = 2000


def race(rounds: int, *jobs: Callable[[], object], each: int = 1) -> None:
    print(*np.min([[timeit.timeit(job, number=1) for job in jobs] for _ in range(rounds)], axis=0) / each)


def bare(path: str) -> None:
    subprocess.run(["coinbet", "bound", path, "--prior", "uniform"], capture_output=True, check=True)


def add_rows(sequence: coinbet.Sequence) -> None:
    for loss in errors:
        sequence.add(loss)


def pipe_rows(process: "subprocess.Popen[bytes]") -> None:
    """The plainest client: write a line, and parse the answer."""
    assert process.stdin and process.stdout
    for loss in errors:
        process.stdin.write(b"%r\n" % loss)
        process.stdin.flush()
        json.loads(process.stdout.readline())


warnings.simplefilter("ignore", coinbet.CoinbetWarning)
frame = pd.read_csv(sys.argv[1])
array = frame.to_numpy()
np.save("losses.npy", array)
race(30, lambda: coinbet.bound(array, prior="uniform"), lambda: bare("losses.npy"))
race(30, lambda: coinbet.bound(frame, prior="uniform"), lambda: bare(sys.argv[1]))

random = np.random.default_rng(0)
array = random.random((100_000, 100))
frame = pd.DataFrame(array).add_prefix("model")
race(5, *(lambda table=table: coinbet.bound(table, prior="uniform", no_save=True) for table in (frame, array)))

errors = (random.random(ROWS) < 0.1).astype(float).tolist()
words = ["coinbet", "sequence", "-", "--json", "--no-header", "--no-index", "--no-save"]
with (
    coinbet.Sequence(no_save=True) as sequence,
    subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
):
    race(10, lambda: add_rows(sequence), lambda: pipe_rows(process), each=ROWS)
