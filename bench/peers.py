"""Proposition 5 by two general optimisers. Reads problems as JSON, and prints each one's ends and least time."""

import json
import sys
import time
import warnings

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Array = NDArray[np.float64]

WINDOW = 15  # seconds, in which the peers take turns
Answer = dict[str, str | float]


def psi_star(x: Array, means: Array, bets: Array) -> tuple[Array, Array]:
    """Each column's best log-wealth, and by the envelope theorem its derivative in the mean.

    Newton's method finds all the bets at once, from the last ones, and stays inside their range."""
    gain = x - means[:, None]
    low, high = -(1 - 1e-12) / (1 - means), (1 - 1e-12) / means
    bets[:] = np.clip(bets, 0.9 * low, 0.9 * high)
    for _ in range(100):
        ratio = gain / (1 + bets[:, None] * gain)
        slope = ratio.sum(axis=1)
        step = slope / np.maximum(np.einsum("ij,ij->i", ratio, ratio), 1e-300)
        step = np.clip(step, 0.99 * (low - bets), 0.99 * (high - bets))
        bets += step
        if np.max(step * slope) < 1e-11:
            break
    # A bet that is held at the end of its range moves with the mean.
    wealth = 1 + bets[:, None] * gain
    return np.log(wealth).sum(axis=1), -bets * (1 / wealth).sum(axis=1) - bets**2 * slope


def slsqp(x: Array, weights: Array, budget: float) -> float | None:
    """The upper end, over the means, with exact gradients. Value and gradient share one evaluation."""
    m, n = x.shape
    last: dict[bytes, tuple[Array, Array]] = {}
    bets = np.zeros(m)

    def costs(means: Array) -> tuple[Array, Array]:
        key = means.tobytes()
        if key not in last:
            last.clear()
            last[key] = psi_star(x, means, bets)
        return last[key]

    start = np.minimum(x.mean(axis=1) + np.sqrt(2 * budget * x.var(axis=1) / n), 1 - 1e-6)
    constraint = {
        "type": "ineq",
        "fun": lambda mu: budget - weights @ costs(mu)[0],
        "jac": lambda mu: -weights * costs(mu)[1],
    }
    found = minimize(
        lambda mu: -weights @ mu,
        start,
        jac=lambda mu: -weights,
        method="SLSQP",
        bounds=[(1e-9, 1 - 1e-9)] * m,
        constraints=constraint,
        options={"ftol": 1e-10, "maxiter": 500},
    )
    return -found.fun if found.success else None


def clarabel(x: Array, weights: Array, budget: float) -> float | None:
    """The upper end, over each column's probabilities of its losses and of 1: an exponential-cone program."""
    m, n = x.shape
    mass, rest = cp.Variable((m, n)), cp.Variable(m, nonneg=True)
    means = cp.sum(cp.multiply(mass, x), axis=1) / n + rest
    program = cp.Problem(
        cp.Maximize(weights @ means),
        [cp.sum(mass, axis=1) / n + rest == 1, -weights @ cp.sum(cp.log(mass), axis=1) / n <= budget / n],
    )
    try:
        program.solve(solver=cp.CLARABEL)
    except cp.SolverError:
        return None
    return program.value if program.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE) else None


def measure(name: str, problem: dict[str, list[float] | float]) -> Answer:
    """Both ends by one peer, with the time that they took."""
    upper_end = {"SLSQP": slsqp, "Clarabel": clarabel}[name]
    weights, budget = np.array(problem["Weights"]), float(np.array(problem["Budget"]))
    columns = np.array(problem["Losses"]).reshape(-1, len(weights)).T.copy()
    start = time.perf_counter()
    upper, mirrored = upper_end(columns, weights, budget), upper_end(1 - columns, weights, budget)
    answer: Answer = {"Name": name, "Seconds": time.perf_counter() - start, "Status": "no answer"}
    if upper is not None and mirrored is not None:
        answer |= {"Status": "solved", "Lower": 1 - mirrored, "Upper": upper}
    return answer


warnings.simplefilter("ignore")
problems = json.load(sys.stdin)
fastest: list[dict[str, Answer]] = [{} for _ in problems]
deadline = time.perf_counter() + WINDOW
while time.perf_counter() < deadline:
    for problem, best in zip(problems, fastest, strict=True):
        # Clarabel is always the slower, and takes a minute on the largest problem.
        for name in ["SLSQP"] * 3 + ["Clarabel"] * (len(problem["Losses"]) < 10_000):
            answer = measure(name, problem)
            best[name] = min(answer, best.get(name, answer), key=lambda a: a["Seconds"])
print(json.dumps([list(best.values()) for best in fastest]))
