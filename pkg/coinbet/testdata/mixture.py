"""Recompute mixture.json from the method's definition, with NumPy and SciPy. Run it from this folder."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

DATA = Path("../../datasets/data")
shifts = 2 ** (np.arange(-32, 57) / 4)
stakes = shifts / (shifts + 0.25) / (1 + np.log2(1 + shifts) / 4) ** 2
shifts, stakes = np.r_[0, shifts], np.r_[0.2, 0.8 * stakes / stakes.sum()]


def least(f, low, high):
    return minimize_scalar(f, bounds=(low, high), method="bounded", options={"xatol": 1e-13}).fun


def lower_end(y, budget):
    """The largest mean of gamma(eta), less eta * budget / n, for equal weights."""
    n = len(y)
    with np.errstate(divide="ignore"):
        columns = [np.log(stakes) + np.log(shifts + column[:, None]).sum(axis=0) for column in y.T]

    def gamma(logs, eta):
        return least(lambda v: v + eta / n * logsumexp(logs - n * np.log(shifts + v)), 0, 1)

    def dual(eta):
        return np.mean([gamma(logs, eta) for logs in columns]) - eta * budget / n

    return -least(lambda s: -dual(np.exp(s)), -10, 5)


def losses(description):
    name = description.split(",")[0]
    if name.endswith(".csv"):
        return np.loadtxt(DATA / name, delimiter=",", skiprows=1)
    if name.endswith(".npy"):
        return np.load(DATA / name).astype(float)
    return np.r_[np.ones(600), np.zeros(29400)][:, None]


for case in json.loads(Path("mixture.json").read_text()):
    x = losses(case["losses"])
    if "ends" in case:
        budget = case["kl"] + np.log(2 / case["delta"])
        print(case["losses"], np.subtract([lower_end(x, budget), 1 - lower_end(1 - x, budget)], case["ends"]))
    else:
        print(case["losses"], 1 - lower_end(1 - x, case["kl"] - np.log(case["delta"])) - case["upper_only"])
