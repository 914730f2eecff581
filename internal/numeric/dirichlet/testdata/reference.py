"""Writes reference.json: python reference.py > reference.json. Needs mpmath.

Each case holds (loss, count) pairs and the exact ends, to 30 digits. Nothing here shares a formula with the Go code:
F is the sum of the residues on one side of v, in as many digits as their cancellation needs.
"""

import json
import random

import mpmath as mp

Pairs = list[tuple[float, int]]


def residues(chosen: list[tuple[mp.mpf, int]], points: list[tuple[mp.mpf, int]], v: mp.mpf) -> mp.mpf:
    """Sums the residues of (t + v)^n / Π (t + y) at t = −y, for the chosen y. Over all y they sum to 1."""
    n, total = sum(count for _, count in points) - 1, mp.mpf(0)
    for y, count in chosen:
        powers = [(v - y, n)] + [(other - y, -times) for other, times in points if other != y]
        logs = [-sum(power * (-1 / base) ** k for base, power in powers) for k in range(1, count)]
        series = [mp.fprod(base**power for base, power in powers)]
        for k in range(1, count):
            series.append(mp.fsum(logs[i - 1] * series[k - i] for i in range(1, k + 1)) / k)
        total += series[-1]
    return total


def distribution(points: list[tuple[mp.mpf, int]], v: mp.mpf) -> mp.mpf:
    below, above = [p for p in points if p[0] < v], [p for p in points if p[0] > v]
    if sum(count for _, count in below) <= sum(count for _, count in above):
        return residues(below, points, v)
    return 1 - residues(above, points, v)


def end(pairs: Pairs, alpha: float, side: int) -> str:
    counts = {mp.mpf(0): 1}
    for loss, count in pairs:
        y = abs(mp.mpf(loss) - side)
        counts[y] = counts.get(y, 0) + count
    points = list(counts.items())
    high = mp.fsum(y * count for y, count in points) / sum(count for _, count in pairs)
    if high == 0:
        return str(side)
    low = high * mp.mpf(2) ** -1200
    for _ in range(170):
        middle = mp.sqrt(low * high)
        low, high = (middle, high) if distribution(points, middle) <= alpha else (low, middle)
    return str(mp.nstr(abs(low - side), 30))


def case(name: str, pairs: Pairs, alpha: float) -> dict[str, object]:
    digits, ends = 150, []
    while len(ends) < 2 or ends[-1] != ends[-2]:
        mp.mp.dps, digits = digits, 2 * digits
        ends.append([end(pairs, alpha, side) for side in (0, 1)])
    return {"name": name, "alpha": alpha, "counts": pairs, "ends": ends[-1]}


def cases() -> list[dict[str, object]]:
    rng = random.Random(1)
    draws = {
        "uniform": rng.random,
        "skewed": lambda: rng.random() ** 12,
        "near 1": lambda: 1 - rng.random() ** 12,
        "nearly constant": lambda: 0.3 + 1e-9 * rng.random(),
        "many magnitudes": lambda: 10 ** (-40 * rng.random()),
    }
    found = []
    for name, draw in draws.items():
        for n, alpha in [(1, 0.025), (2, 1e-12), (5, 0.4), (12, 1e-100), (20, 0.025)]:
            found.append(case(name, [(draw(), 1) for _ in range(n)], alpha))
        for n, alpha in [(200, 0.025), (10**4, 1e-9), (10**6, 0.3), (10**9, 0.025), (10**15, 1e-3)]:
            spikes = [(rng.choice([0.0, 1.0, rng.random(), draw()]), rng.randint(1, 3)) for _ in range(3)]
            found.append(case(name + ", with spikes", [(draw(), n), *spikes], alpha))
    found.append(case("three values", [(0.0, 40), (0.5, 100), (1.0, 25)], 0.025))
    found.append(case("tiny losses", [(1e-200, 3), (3e-200, 2), (0.0, 150)], 0.025))
    found.append(case("the least α", [(0.25, 30), (0.75, 10)], 5e-324))
    found.append(case("no drift beside the bulk", [(0.3, 10**6), (1.0, 1)], 0.3))
    return found


print("[\n" + ",\n".join(json.dumps(c, ensure_ascii=False) for c in cases()) + "\n]")
