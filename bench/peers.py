"""Proposition 5 by two general optimisers. Reads the problem as JSON, and prints each one's ends and least time."""
import json
import sys
import time
import warnings

import cvxpy as cp
import numpy as np
from scipy.optimize import brentq, minimize

problem = json.load(sys.stdin)
weights, budget = np.array(problem["Weights"]), problem["Budget"]
columns = np.array(problem["Losses"]).reshape(-1, len(weights)).T.copy()
m, n = columns.shape
TIME_LIMIT = 30  # seconds for each end


def psi_star(x, mean):
    """The best bet's log-wealth, and by the envelope theorem its derivative in the mean."""
    gain = x - mean
    low, high = -(1 - 1e-12) / (1 - mean), (1 - 1e-12) / mean

    def slope(bet):
        return np.sum(gain / (1 + bet * gain))

    bet = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high)
    wealth = 1 + bet * gain
    # A bet at the end of its range moves with the mean.
    moved = {low: -1 / (1 - mean) ** 2, high: -1 / mean**2}.get(bet, 0)
    return np.sum(np.log(wealth)), -bet * np.sum(1 / wealth) + (moved and moved * slope(bet))


def slsqp(x):
    """The upper end, over the means, with exact gradients. Value and gradient share one evaluation."""
    last = {}

    def costs(means):
        key = means.tobytes()
        if key not in last:
            last.clear()
            last[key] = np.array([psi_star(column, mean) for column, mean in zip(x, means)]).T
        return last[key]

    constraint = {"type": "ineq", "fun": lambda mu: budget - weights @ costs(mu)[0], "jac": lambda mu: -weights * costs(mu)[1]}
    found = minimize(lambda mu: -weights @ mu, x.mean(axis=1), jac=lambda mu: -weights, method="SLSQP",
                     bounds=[(1e-9, 1 - 1e-9)] * m, constraints=constraint, options={"ftol": 1e-10, "maxiter": 500})
    return -found.fun if found.success else None


def clarabel(x):
    """The upper end, over each column's probabilities of its losses and of 1: an exponential-cone program."""
    mass, rest = cp.Variable((m, n)), cp.Variable(m, nonneg=True)
    means = cp.sum(cp.multiply(mass, x), axis=1) / n + rest
    program = cp.Problem(cp.Maximize(weights @ means),
                         [cp.sum(mass, axis=1) / n + rest == 1, -weights @ cp.sum(cp.log(mass), axis=1) / n <= budget / n])
    try:
        program.solve(solver=cp.CLARABEL, time_limit=TIME_LIMIT)
    except cp.SolverError:
        return None
    return program.value if program.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE) else None


def measure(name, upper_end):
    times = []
    while len(times) < 20 and sum(times) < 3:
        start = time.perf_counter()
        upper, mirrored = upper_end(columns), upper_end(1 - columns)
        times.append(time.perf_counter() - start)
    if upper is None or mirrored is None:
        return {"Name": name, "Seconds": min(times), "Status": "no answer"}
    return {"Name": name, "Seconds": min(times), "Status": "solved", "Lower": 1 - mirrored, "Upper": upper}


warnings.simplefilter("ignore")
print(json.dumps([measure("SLSQP", slsqp), measure("Clarabel", clarabel)]))
