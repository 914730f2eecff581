"""Print the least seconds of a call on an array, its bare command, a call on a DataFrame, and its bare command."""

import subprocess
import sys
import timeit

import numpy as np
import pandas as pd

import coinbet

ROUNDS = 30


def bare(path: str) -> None:
    subprocess.run(["coinbet", "bound", path, "--prior", "uniform"], capture_output=True, check=True)


frame = pd.read_csv(sys.argv[1])
array = frame.to_numpy()
np.save("losses.npy", array)
jobs = [
    lambda: coinbet.bound(array, prior="uniform"),
    lambda: bare("losses.npy"),
    lambda: coinbet.bound(frame, prior="uniform"),
    lambda: bare(sys.argv[1]),
]
print(*np.min([[timeit.timeit(job, number=1) for job in jobs] for _ in range(ROUNDS)], axis=0))
