"""How often a random start reaches the highest mode: ``python -m benchmarks.rough_starts``.

Each data set is fitted from its true parameters, and from a start anywhere in the data's range.
"""

from collections import Counter

import numpy as np
from scipy import stats

import imlib
from benchmarks.calibration import POSITIVE, fit

COUNT = 100


def peak(rng):
    x = np.arange(rng.integers(50, 200)) * 10 ** rng.uniform(-2, 2)

    def model(b, h, c, w):
        return stats.poisson(b + h * np.exp(-0.5 * ((x - c) / w) ** 2))

    b, c = rng.uniform(5, 50), rng.uniform(0.1, 0.9) * x[-1]
    truth = {"b": b, "h": rng.uniform(3, 9) * b**0.5, "c": c, "w": rng.uniform(1.2, 6) * x[1]}
    y, positive = model(**truth).rvs(random_state=rng), rng.choice(["b w", "b w h"])
    start = rng.uniform([y.min() + 1, 1, 0, x[-1] / 100], [y.max(), np.ptp(y), x[-1], x[-1] / 7])
    return lambda start: fit(y, model, positive, **start), truth, start


def wave(rng):
    size, span = rng.integers(40, 150), 10 ** rng.uniform(-1, 3)
    t = span * (np.sort(rng.random(size)) if rng.random() < 0.5 else np.linspace(0, 1, size))

    def model(a, f, p, s):
        return stats.norm(a * np.sin(2 * np.pi * f * t + p), s)

    f, s = rng.uniform(1, size / 5) / span, 10 ** rng.uniform(-1.5, 0)
    truth = {"a": 1, "f": f, "p": rng.uniform(-3, 3), "s": s}
    y, positive = model(**truth).rvs(random_state=rng), rng.choice(["s", "s a f"])
    start = rng.uniform([0.2, 0.5 / span, -3, y.std() / 2], [2, size / 4 / span, 3, y.std()])
    return lambda start: fit(y, model, positive, **start), truth, start


def mixture(rng):
    size, unit = rng.integers(60, 250), 10 ** rng.uniform(-2, 2)
    w, b, t = rng.uniform([0.15, 3 * unit, unit / 2], [0.5, 8 * unit, 1.5 * unit])
    y = np.where(rng.random(size) < w, rng.normal(0, unit, size), rng.normal(b, t, size))

    def loglik(y, w, a, b, s, t):
        first, second = np.log(w / s), np.log((1 - w) / t)
        return np.logaddexp(first - ((y - a) / s) ** 2 / 2, second - ((y - b) / t) ** 2 / 2)

    bounds = {"w": (0, 1), "s": POSITIVE, "t": POSITIVE}
    truth = {"w": w, "a": 0, "b": b, "s": unit, "t": t}
    spreads = y.std() * rng.uniform(0.2, 1.5, 2)
    start = [rng.uniform(0.1, 0.9), *rng.uniform(y.min(), y.max(), 2), *spreads]
    return lambda start: imlib.fit(y, loglik=loglik, start=start, bounds=bounds), truth, start


def outcome(problem, index):
    fit_from, truth, start = problem(np.random.default_rng([2, index]))
    try:
        found = fit_from(dict(zip(truth, start, strict=True)))
    except imlib.DataError:
        return "refused"
    return "highest" if found.loglik > fit_from(truth).loglik - 1e-3 else f"LOWER ({index})"


if __name__ == "__main__":
    for problem in peak, wave, mixture:
        counts = Counter(outcome(problem, index) for index in range(COUNT))
        print(problem.__name__, dict(counts), flush=True)
