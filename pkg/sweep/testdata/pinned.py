"""Writes pinned.json, without any of the Go code: python pinned.py > pinned.json."""
import json
from math import erf
from statistics import NormalDist

WORD = 2**64
MULTIPLIER = 2549297995355413924 * WORD + 4865540595714422341
INCREMENT = 6364136223846793005 * WORD + 1442695040888963407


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


def child(seed, index):
    (a, b), (c, d) = divmod(seed, 2**32), divmod(index, 2**32)
    return mix((b * 2**32 + d) ^ mix((a * 2**32 + c) ^ int.from_bytes(b"child")))


def uniforms(seed, *path):
    high = derive(seed, *path)
    state = high * WORD + mix(high)
    while True:
        state = (state * MULTIPLIER + INCREMENT) % WORD**2
        high, low = divmod(state, WORD)
        high = (high ^ high >> 32) * 0xDA942042E4DD58B5 % WORD
        yield (((high ^ high >> 48) * (low | 1) % WORD >> 12) + 0.5) / 2**52


def erfs(x, thetas):
    return [(erf(x * theta) + 1) / 2 for theta in thetas]


seed, normal = derive(7, 2), NormalDist().inv_cdf  # any seed would do
draws, examples = uniforms(seed, 1), uniforms(seed)
thetas = [0.5 * normal(next(draws)) for _ in range(3)]
rows = {
    "bernoulli": lambda u: [0, int(next(u) < 0.5)],
    "binomial": lambda u: erfs(normal(next(u)), [(k - 3) / 4 for k in range(7)]),
    "gaussian": lambda u: erfs(normal(next(u)), thetas),
    "pi": lambda u: [int((2 * next(u) - 1) ** 2 + (2 * next(u) - 1) ** 2 < 1)],
}
tables = {}
for name, row in rows.items():
    u = uniforms(seed)
    tables[name] = [row(u) for _ in range(5000)]
passes = [uniforms(seed, 2, j) for j in range(3)]
blocks = [[0.5 * normal(next(stream)) for stream in passes] for _ in range(0, 5000, 7)]
tables["passes"] = [erfs(normal(next(examples)), blocks[i // 7]) for i in range(5000)]
figures = {
    name: dict(seed=seed, first=table[0], means=[sum(column) / 5000 for column in zip(*table, strict=True)])
    for name, table in tables.items()
}
figures["sweep"] = dict(seed=child(7, 2))  # repetition 2 of a sweep with seed 7
print(json.dumps(figures, indent=1))
