"""Writes pinned.json, without any of the Go code: python pinned.py > pinned.json."""
import json
from math import erf
from statistics import NormalDist

WORD = 2**64


def mix(x):
    x = (x + 0x9E3779B97F4A7C15) % WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB % WORD
    return x ^ x >> 31


def derive(seed, *path):
    seed = mix(seed)
    for step in path:
        seed = mix(seed ^ mix(step))
    return seed


def uniforms(seed, *path):
    high = derive(seed, *path)
    state = high * WORD + mix(high)
    while True:
        state = (state * (2549297995355413924 * WORD + 4865540595714422341) + 6364136223846793005 * WORD + 1442695040888963407) % WORD**2
        high, low = divmod(state, WORD)
        high = (high ^ high >> 32) * 0xDA942042E4DD58B5 % WORD
        yield (((high ^ high >> 48) * (low | 1) % WORD >> 12) + 0.5) / 2**52


seed, normal = derive(7, 2), NormalDist().inv_cdf  # repetition 2 of a sweep with seed 7
draws = uniforms(seed, 1)
erfs = lambda thetas: lambda u: (lambda x: [(erf(x * theta) + 1) / 2 for theta in thetas])(normal(next(u)))
rows = {
    "bernoulli": lambda u: [0, int(next(u) < 0.5)],
    "binomial": erfs([(k - 3) / 4 for k in range(7)]),
    "gaussian": erfs([0.5 * normal(next(draws)) for _ in range(3)]),
    "pi": lambda u: [int((2 * next(u) - 1) ** 2 + (2 * next(u) - 1) ** 2 < 1)],
}
tables = {}
for name, row in rows.items():
    u = uniforms(seed)
    table = [row(u) for _ in range(5000)]
    tables[name] = dict(seed=seed, first=table[0], means=[sum(column) / 5000 for column in zip(*table)])
print(json.dumps(tables, indent=1))
