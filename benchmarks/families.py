"""Run `imlib.from_model` on small random data sets from many families, and check each answer.

    python -m benchmarks.families                  # the held-out families, 200 data sets each
    python -m benchmarks.families --development --count 40 gamma t

The check shares no code with imlib. It fits by Nelder and Mead's method, in the model's own
parameters, and takes the tangent directions from the quantile function.
"""

import argparse
import math
import warnings
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

import imlib

Z = stats.norm.ppf(0.975)
TOLERANCE = 2e-3
"""How far the reference r* may be from ±1.96 at an end of the interval."""


@dataclass(frozen=True)
class Family:
    """A SciPy family, and the ranges from which each true parameter is drawn.

    A parameter whose range is positive is bounded at 0. `arguments` turns the parameters into the
    family's own, if they differ.
    """

    name: str
    ranges: dict[str, tuple[float, float]]
    arguments: Callable[..., dict[str, float]] = dict


PLACE = {"loc": (-5, 5), "scale": (0.2, 5)}
SIZE = {"scale": (0.2, 5)}

DEVELOPMENT = [
    Family("norm", PLACE),
    Family("cauchy", PLACE),
    Family("gumbel_r", PLACE),
    Family("gamma", {"a": (0.3, 10), **SIZE}),
    Family("weibull_min", {"c": (0.5, 5), **SIZE}),
    Family("genextreme", {"c": (-0.3, 0.2), **PLACE}),
    Family("t", {"df": (1, 4), **PLACE}),
    Family(
        "nbinom", {"n": (0.5, 3), "mean": (3, 20)}, lambda n, mean: {"n": n, "p": n / (n + mean)}
    ),
]
HELD_OUT = [
    Family("logistic", PLACE),
    Family("hypsecant", PLACE),
    Family("moyal", PLACE),
    Family("beta", {"a": (0.5, 8), "b": (0.5, 8)}),
    Family("invgauss", {"mu": (0.2, 3), **SIZE}),
    Family("invgamma", {"a": (1, 8), **SIZE}),
    Family("fisk", {"c": (1, 6), **SIZE}),
    Family("nakagami", {"nu": (0.5, 5), **SIZE}),
    Family("fatiguelife", {"c": (0.2, 2), **SIZE}),
    Family("gompertz", {"c": (0.05, 1), **SIZE}),
    Family("lomax", {"c": (0.7, 3), **SIZE}),
    Family("betabinom", {"a": (0.5, 3), "b": (0.5, 3)}, lambda a, b: {"n": 12, "a": a, "b": b}),
]


class Reference:
    """r* for one parameter, by the plainest route. Positive parameters are taken as logs."""

    def __init__(self, family, y, truth, index):
        self.family, self.y, self.index = family, y, index
        self.dist = getattr(stats, family.name)
        self.discrete = hasattr(self.dist, "pmf")
        self.positive = np.array([low > 0 for low, _ in family.ranges.values()])
        self.truth = self.to_working(truth)

    def to_working(self, values):
        return np.where(self.positive, np.log(np.abs(values)), values)

    def call(self, method, x, u):
        values = np.where(self.positive, np.exp(u), u)
        named = dict(zip(self.family.ranges, values, strict=True))
        return getattr(self.dist, method)(x, **self.family.arguments(**named))

    def log_density(self, x, u):
        return self.call("logpmf" if self.discrete else "logpdf", x, u)

    def loglik(self, u):
        value = self.log_density(self.y, u).sum()
        return value if np.isfinite(value) and np.abs(u[self.positive]).max() < 40 else -1e300

    def fit(self, starts, psi=None):
        """The best regular maximum from these starts, its information and a safe step; or None."""
        free = [k for k in range(self.truth.size) if psi is None or k != self.index]

        def whole(v):
            return v if psi is None else np.insert(v, self.index, psi)

        def cost(v):
            return -self.loglik(whole(v))

        found = []
        for start in starts:
            simplex = start[free] + np.vstack([np.zeros(len(free)), 0.2 * np.eye(len(free))])
            options = {"xatol": 1e-7, "fatol": 1e-11, "maxfev": 1000, "initial_simplex": simplex}
            found.append(optimize.minimize(cost, simplex[0], method="Nelder-Mead", options=options))
        for best in sorted(found, key=lambda result: result.fun):
            far = np.abs(whole(best.x) - self.truth)[free].max()
            # Near the edge of a support the steps must shrink, until two of them agree.
            for step in (1e-2, 2e-3, 4e-4, 8e-5, 1.6e-5):
                fine, coarse = hessian(cost, best.x, step / 2), hessian(cost, best.x, step)
                if smooth := np.abs(fine - coarse).max() < 3e-3 * np.abs(fine).max() < 1e100:
                    break
            information = (4 * fine - coarse) / 3
            if not (smooth and best.success):
                continue  # A spike, or rounding error, is no rival to a regular maximum.
            if np.linalg.eigvalsh(information)[0] > 1e-4 and (far < 12 or psi is not None):
                return whole(best.x), information, step
            return None
        return None

    def phi(self, top, step):
        """The local canonical parameter, as a function of the parameters."""
        if self.discrete:
            counts = np.arange(self.call("ppf", 1 - 1e-10, top) + 1)
            weights = jacobian(lambda u: self.call("pmf", counts, u), top, step)
            return lambda u: self.log_density(counts, u) @ weights
        lower, upper = self.call("cdf", self.y, top), self.call("sf", self.y, top)
        motion = jacobian(
            lambda u: np.where(lower < 0.5, self.call("ppf", lower, u), self.call("isf", upper, u)),
            top,
            step,
        )
        reach = step * np.minimum(lower, upper) / self.call("pdf", self.y, top)
        high, low = self.y + reach, self.y - reach
        return lambda u: (
            (self.log_density(high, u) - self.log_density(low, u)) / (high - low) @ motion
        )

    def rstar(self, top, information, step, psi, more=0):
        """r and r* at ψ, or NaN if the constrained maximum is not regular."""
        slope = np.linalg.inv(information)[self.index]
        guess = top + slope / slope[self.index] * (psi - top[self.index])
        inside = self.loglik(np.where(np.arange(top.size) == self.index, psi, top)) > -1e300
        scattered = guess + np.random.default_rng(0).normal(0, 2, (more, top.size))
        fit = self.fit([guess, top if inside else top + 2 * self.positive, *scattered], psi)
        if fit is None:
            return math.nan, math.nan
        held, held_information, held_step = fit
        step = min(step, held_step) / 4
        phi = self.phi(top, step)
        drop = max(self.loglik(top) - self.loglik(held), 0)
        r = math.copysign(math.sqrt(2 * drop), top[self.index] - psi)
        matrix = jacobian(phi, held, step)
        matrix[:, self.index] = phi(top) - phi(held)
        q = np.linalg.det(matrix) / np.linalg.det(jacobian(phi, top, step))
        q *= math.sqrt(np.linalg.det(information) / np.linalg.det(held_information))
        return r, r + np.log(abs(q / r)) / r


def jacobian(function, u, step):
    moves = step * np.eye(u.size)
    return np.array([function(u + move) - function(u - move) for move in moves]).T / (2 * step)


def hessian(function, u, step):
    return jacobian(lambda v: jacobian(function, v, step), u, step)


def judge(family, rng):
    """Draw one data set, and say what became of it."""
    names = list(family.ranges)
    truth = np.array([rng.uniform(*ends) for ends in family.ranges.values()])
    dist, index = getattr(stats, family.name), rng.integers(len(names))
    arguments = family.arguments(**dict(zip(names, truth, strict=True)))
    y = dist.rvs(**arguments, size=rng.integers(4, 11) * len(names), random_state=rng)
    reference = Reference(family, y, truth, index)
    result = ends = None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            # Every fit starts from 1, or 0 if unbounded, whatever the truth.
            result = imlib.from_model(
                y,
                lambda **named: dist(**family.arguments(**named)),
                start=dict(zip(names, reference.positive * 1.0, strict=True)),
                bounds=dict.fromkeys(np.array(names)[reference.positive].tolist(), (0, None)),
                interest=names[index],
                method="rstar",
            )
            ends = tuple(result.interval())
    except imlib.DataError:
        pass
    starts = [reference.truth, np.zeros(len(names))]
    if result is not None:
        starts[1] = reference.to_working(np.array(list(result.parameters.values())))
    fit = reference.fit(starts)
    if result is None:
        return "refused: no regular maximum" if fit is None else "WRONGLY REFUSED"
    if fit is None or (fit[0] - starts[1]) @ fit[1] @ (fit[0] - starts[1]) > 1e-6:
        return "WRONG MAXIMUM"
    if ends is None:
        return judge_refused_interval(reference, *fit)
    for end, side in zip(ends, (-1, 1), strict=True):
        psi = np.log(end) if reference.positive[index] else end
        if np.isfinite(psi):
            # Before it disagrees, the reference looks harder for a higher mode.
            gaps = (abs(reference.rstar(*fit, psi, more)[1] + side * Z) for more in (0, 20))
            if not any(gap < TOLERANCE for gap in gaps):
                return "WRONG END"
        else:  # The furthest value at which the density still has digits enough for the reference.
            far = (reference.rstar(*fit, fit[0][index] + side * step)[1] for step in (8, 6, 4))
            if not abs(next((root for root in far if root == root), math.nan)) < Z:
                return "WRONG END"
    return "answer checked"


def judge_refused_interval(reference, top, information, step):
    """A refusal is right if the profile turns irregular, or r* turns back, before an end."""
    error = math.sqrt(np.linalg.inv(information)[reference.index, reference.index])
    for side in (-1, 1):
        last = -math.inf
        for distance in 0.1 * 1.25 ** np.arange(25):
            psi = top[reference.index] + side * distance * min(error, 1)
            size = -side * reference.rstar(top, information, step, psi)[1]
            if np.isnan(size):
                return "refused: no regular constrained maximum"
            if size < last - 0.01:
                return "refused: r* not monotone"
            if (last := max(size, last)) > Z:
                break
    return "WRONGLY REFUSED"


def study(family, count, seed=0):
    """What became of each of `count` data sets."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        streams = ([seed, zlib.crc32(family.name.encode()), i] for i in range(count))
        return [judge(family, np.random.default_rng(stream)) for stream in streams]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="only these families")
    parser.add_argument("--development", action="store_true", help="not the held-out families")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for family in DEVELOPMENT if options.development else HELD_OUT:
        if family.name in (options.names or [family.name]):
            verdicts = study(family, options.count, options.seed)
            faults = [i for i, verdict in enumerate(verdicts) if verdict.isupper()]
            counts = dict(Counter(verdicts).most_common())
            print(family.name, counts, f"faults at {faults}" if faults else "", flush=True)


if __name__ == "__main__":
    main()
