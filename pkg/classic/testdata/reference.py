"""Writes reference.json: python reference.py > reference.json. Needs mpmath."""

import json

import mpmath as mp

mp.mp.dps = 40


def bisect(rising, low, high, steps=130):
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if rising(middle) > 0 else (middle, high)
    return low


def at_most(k, n, p, q):
    term = mp.exp(
        mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1) + k * mp.log(p) + (n - k) * mp.log(q)
    )
    total = term
    while k > 0 and term > total * mp.mpf("1e-30"):
        term *= k * q / ((n - k + 1) * p)
        total, k = total + term, k - 1
    return total


def clopper_pearson(k, n, delta):
    tail, mean = mp.mpf(delta) / 2, mp.mpf(k) / n
    lower = (
        0 if k == 0 else mp.exp(bisect(lambda t: at_most(n - k, n, -mp.expm1(t), mp.exp(t)) - tail, -800, mp.log(mean)))
    )
    upper = 1 if k == n else bisect(lambda p: tail - at_most(k, n, p, 1 - p), mean, mp.mpf(1))
    return dict(hits=k, n=n, delta=delta, lower=mp.nstr(lower, 25), upper=mp.nstr(upper, 25))


def posterior(k, n, delta, prior):
    """Integrates over t = logit(π/4). SciPy's beta.ppf is off in the ninth digit at n = 1e9."""
    a, b = mp.mpf(k) + [1, 2, 0.5, 1][prior], mp.mpf(n - k + 1)

    def logistic(t):
        return 1 / (1 + mp.exp(-t))

    def log_height(t):
        return -a * mp.log1p(mp.exp(-t)) - b * mp.log1p(mp.exp(t))

    mode, spread = mp.log(a / b), mp.sqrt(1 / a + 1 / b)
    edges = [mode + spread * z for z in (-200, -50, -20, -8, -3, 0, 3, 8, 20, 50, 200)]
    if prior == 3:
        edges = [mp.log(pi / (4 - pi)) for pi in (3 + mp.mpf(10) / 71, 3 + mp.mpf(1) / 7)]
        mode = edges[0]
    top = log_height(mode)

    def height(t):
        return mp.exp(log_height(t) - top)

    masses = [mp.quad(height, pair) for pair in zip(edges, edges[1:], strict=False)]

    def quantile(share):
        rest, i = share * sum(masses), 0
        while rest > masses[i]:
            rest, i = rest - masses[i], i + 1
        return float(
            4
            * logistic(
                bisect(
                    lambda t: mp.quad(height, [edges[i], t], method="gauss-legendre") - rest, edges[i], edges[i + 1], 50
                )
            )
        )

    mean = 4 * mp.quad(lambda t: logistic(t) * height(t), edges) / sum(masses)
    tail = mp.mpf(delta) / 2
    return dict(hits=k, n=n, delta=delta, prior=prior, lower=quantile(tail), upper=quantile(1 - tail), mean=float(mean))


binomial = [
    (k, n, d)
    for k, n in [(0, 1), (1, 2), (4, 6), (15, 16), (1, 1000), (1000, 1000), (333, 1000), (7, 10**9), (10**9 - 3, 10**9)]
    for d in (1.0, 0.05, 1e-11, 1e-300)
] + [(5 * 10**6, 10**7, 0.05)]
games = [
    (k, n, d, p)
    for k, n in [(0, 1), (4, 6), (6, 6), (0, 1000), (3141, 4000), (3, 10**9), (785398163, 10**9)]
    for d in (0.32, 1e-9)
    for p in range(3)
] + [(4, 6, 0.32, 3), (0, 1000, 0.05, 3), (785500, 10**6, 0.05, 3)]


def rows(items):
    return ",\n".join(json.dumps(item) for item in items)


print(
    '{"ClopperPearson": [\n%s],\n"Bayes": [\n%s]}'
    % (rows(clopper_pearson(*c) for c in binomial), rows(posterior(*g) for g in games))
)
