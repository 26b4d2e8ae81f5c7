"""What the tests of `fit` share."""

import numpy as np
from scipy import optimize, stats

import imlib

POSITIVE = (0, None)
Z = np.random.default_rng(0).normal(size=20)
Z = (Z - Z.mean()) / Z.std(ddof=1)
_OPTIONS = ("bounds", "nan_policy", "right_censored", "left_censored", "upper", "weights")


def fit(data, model, positive="", **start):
    """Keywords that `imlib.fit` knows go to it, and the rest are the start."""
    options = {"bounds": dict.fromkeys(positive.split(), POSITIVE)}
    options |= {name: start.pop(name) for name in _OPTIONS if name in start}
    return imlib.fit(data, model, start=start, **options)


def normal(y):
    return fit(y, lambda m, s: stats.norm(m, s), "s", m=1, s=1)


def ends(result, *args):
    return np.array(result.interval(*args))


def brute_root(loglik, best, psi):
    """|r| for the first parameter, by Nelder and Mead's method and no imlib."""
    options = {"method": "Nelder-Mead", "options": {"xatol": 1e-8, "fatol": 1e-10}}
    top = optimize.minimize(lambda theta: -loglik(*theta), best, **options)
    held = optimize.minimize(lambda rest: -loglik(psi, *rest), top.x[1:], **options)
    return np.sqrt(2 * (held.fun - top.fun))
