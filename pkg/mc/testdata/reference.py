"""Prints the ends of joint Monte Carlo that joint_test.go expects. Run it in this folder."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import logsumexp

Array = NDArray[np.float64]

SHIFTS = 2.0 ** (np.arange(-32, 57) / 4)
WEIGHTS = SHIFTS / (SHIFTS + 0.25) / (1 + np.log2(1 + SHIFTS) / 4) ** 2


def end(logs: Array, sizes: Array, passes: int, kl: float, delta: float) -> float:
    """The lower end for the mean of y. logs[k, b] is the sum of ln(t_k + y) over block b."""

    def excess(v: float) -> float:
        gains, terms = logs - np.log(SHIFTS + v)[:, None] * sizes, []
        for a in range(17):
            alpha, share = 2.0**-a, 1 / (4 * a * (a + 1)) if a else 0.75
            allowed = alpha * sizes.max() * np.log1p(1 / SHIFTS) <= passes
            wealth = np.log1p(alpha / passes * gains[allowed]).sum(axis=1) - alpha * kl
            terms.append(wealth + np.log(share * WEIGHTS[allowed] / WEIGHTS[allowed].sum()))
        return float(logsumexp(np.concatenate(terms)) + np.log(delta))

    return float(brentq(excess, 0, 1, xtol=1e-13)) if excess(0) > 0 else 0.0


def of_table(y: Array, every: int, kl: float, delta: float) -> float:
    n, passes = y.shape
    starts = np.arange(0, n, every)
    logs = np.array([np.add.reduceat(np.log(t + y), starts).ravel() for t in SHIFTS])
    return end(logs, np.repeat(np.diff(starts, append=n), passes), passes, kl, delta)


def of_means(y: Array, n: int, kl: float, delta: float) -> float:
    logs = n * (np.log(SHIFTS)[:, None] + np.log1p(1 / SHIFTS)[:, None] * y)
    return end(logs, np.full(len(y), n), len(y), kl, delta)


if __name__ == "__main__":
    network = 0.5148288340813009
    print("means", 1 - of_means(1 - np.loadtxt("fashion_draw_means.csv", skiprows=1), 30000, network, 0.035))
    for name, losses in np.load("fashion_one_pass.npz").items():
        print(name, 1 - of_table(1 - losses.astype(float).reshape(-1, 1), 1, network, 0.035))
    digits = np.load("../../datasets/data/digits_brier.npy").astype(float)
    for every, kl in (100, 200), (1079, 1.5):
        print("digits", every, of_table(digits, every, kl, 0.025), 1 - of_table(1 - digits, every, kl, 0.025))
