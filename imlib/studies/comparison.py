"""The methods of both documents side by side, and the evidence for the profile IMs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.core.table import Row, Table
from imlib.coverage.study import coverage
from imlib.likelihood.roots import modified
from imlib.problems.correlation import correlation
from imlib.problems.difference_of_means import difference_of_means
from imlib.problems.gamma_mean import gamma_mean
from imlib.problems.norm_of_means import norm_of_means
from imlib.problems.on_off import on_off
from imlib.problems.poisson_signal import poisson_signal
from imlib.studies import behrens_fisher, bivariate_normal, channels, gamma, normal_means

LEVEL = 0.95
TAIL = 0.025
MAX_DATA_SETS = 10**7
RESAMPLES = 199
"""The bootstrap's B. With it, 2.5% is exactly five steps of 1/(B + 1)."""

SHAPES = np.concatenate([[1e-9], np.geomspace(1e-2, 1e3, 16), [1e9]])
"""Gamma shapes. The outer two are as good as the limits."""

# A bootstrap costs B fits, and a length some tens of p-values, so they get fewer data sets.
_BOOTSTRAP_SHARE = 0.1
_LENGTH_SHARE = 0.02


@dataclass(frozen=True)
class Contest:
    """One setting of one problem, and the methods that compete on it.

    ``infer(data, method=...)`` takes what ``simulate(rng, size)`` returns. Lengths are measured
    on the `scale` of ψ, against the first method's, except for the methods in `tails_only`.
    """

    simulate: Callable[..., Any]
    infer: Callable[..., Inference]
    truth: float
    methods: tuple[str, ...]
    scale: Callable[[Array], Array] = np.asarray
    tails_only: tuple[str, ...] = ()

    def run(self, n_resamples: int, rng: Seed = None) -> Table:
        """How often each method's 95% interval lies wholly above the truth, and wholly below it.

        `error` is the Monte Carlo error of a share of 2.5%, and shares more than four of those
        above it are bold. `length` is the median ratio to the first method's, on shared data.
        """
        rng = checks.generator(rng)
        n_resamples = checks.whole("n_resamples", n_resamples, 1, MAX_DATA_SETS)
        seed, rows = int(rng.integers(2**63)), []
        for method in self.methods:
            infer, count = partial(self.infer, method=method), n_resamples
            if method == "bootstrap":
                infer = partial(infer, n_resamples=RESAMPLES, rng=rng)
                count = math.ceil(count * _BOOTSTRAP_SHARE)
            options: dict[str, Any] = {"levels": 1 - TAIL, "n_resamples": count, "rng": seed}
            study = coverage(self.simulate, infer, truth=self.truth, progress=False, **options)
            row = {"method": method, "too high": 1 - study.lower, "too low": 1 - study.upper}
            row["error"] = np.sqrt(TAIL * (1 - TAIL) / count)
            if method not in self.tails_only:
                few = self.simulate(np.random.default_rng(seed), math.ceil(count * _LENGTH_SHARE))
                reference = self.infer(few, method=self.methods[0])
                row["length"] = np.median(self._length(infer(few)) / self._length(reference))
            rows.append(row | ({"failures": study.failures} if study.failures else {}))
        formats = {"too high": ".1%", "too low": ".1%", "error": ".2%", "length": ".2f"}
        return Table(rows, formats=formats, bold=_misses_too_often)

    def _length(self, result: Inference) -> Array:
        low, high = result.interval(LEVEL)
        return self.scale(high) - self.scale(low)


def _misses_too_often(row: Row, column: str) -> bool:
    return column.startswith("too") and row[column] > TAIL + 4 * row["error"]


def many_means(n: int, psi: float) -> Contest:
    """The length of a vector of `n` normal means (the paper's §4.3).

    Here r* turns back as ψ nears 0, so only its tails at the truth are used.

    Examples
    --------
    >>> table = many_means(10, 5).run(2_000, rng=1)
    >>> table["method"][table["too high"] > 0.05].tolist()
    ['r', 'bayes']
    """
    simulate, methods = (
        partial(normal_means.simulate, point=(psi, n)),
        ("im", "r", "rstar", "bayes"),
    )
    return Contest(simulate, _many_means, psi, methods, tails_only=("rstar",))


def _many_means(x: Array, method: str) -> Inference:
    if method in ("im", "bayes"):
        return norm_of_means(x, method=method, axis=-1)

    def roots(psi: Array, radius: Array) -> tuple[Array, Array]:
        # The fit at ψ is the nearest point of a sphere, whose curvature gives q its factor.
        return radius - psi, np.log(np.abs(radius - psi)) + (x.shape[-1] - 1) / 2 * np.log(
            psi / radius
        )

    radius = np.linalg.norm(x, axis=-1)
    first = Significance(lambda psi, radius: radius - psi, (radius,), radius, 1 / radius, POSITIVE)
    significance = first if method == "r" else modified(first, roots)
    return Inference(significance, target="Length", method=method, guarantee="approximate")


def bivariate(n: int, psi: float) -> Contest:
    """A correlation from `n` pairs (§4.1), with lengths on Fisher's scale."""
    simulate = partial(bivariate_normal.simulate, psi=psi, n=n)
    return Contest(
        simulate,
        lambda data, method: correlation(*data, method=method, axis=-1),
        psi,
        ("im", "fisher_z"),
        np.arctanh,
    )


def two_samples(sizes: tuple[int, int], xi: float) -> Contest:
    """The Behrens–Fisher problem (§5.2.1)."""
    return Contest(
        partial(behrens_fisher.simulate, sizes=sizes, xi=xi),
        lambda data, method: difference_of_means(*data, method=method, axis=-1),
        0,
        ("profile_im", "im", "welch", "r", "rstar"),
    )


def gamma_sample(n: int, shape: float) -> Contest:
    """A gamma mean (§5.2.2), with lengths on the log scale."""
    return Contest(
        lambda rng, size: rng.gamma(shape, 1 / shape, (size, n)),
        partial(gamma_mean, axis=-1),
        1,
        ("profile_im", "im", "r", "rstar", "bootstrap"),
        np.log,
    )


def ten_channels() -> Contest:
    """The signal in the ten channels of the talk's Table 3."""
    setting = channels.TEN_CHANNELS

    def infer(counts: Any, **options: Any) -> Inference:
        options.update(t=setting.t, u=setting.u, nonnegative=False, axis=-1)
        return poisson_signal(*counts, **options)

    simulate = partial(setting.simulate, psi=channels.SIGNAL)
    methods = ("rstar", "r", "rstar_bayes", "bootstrap")
    return Contest(simulate, infer, channels.SIGNAL, methods, tails_only=("bootstrap",))


def one_channel(signal: float, background: float, t: float) -> Contest:
    """A signal over a measured background, with the efficiency known."""
    return Contest(
        lambda rng, size: (
            rng.poisson(signal + background, size),
            rng.poisson(background * t, size),
        ),
        lambda counts, method: on_off(*counts, t=t, method=method),
        signal,
        ("profile_im", "cls", "r", "rstar"),
    )


def worst_two_samples(method: str, sizes: tuple[int, int]) -> float:
    """The greatest chance, over ξ, that a 95% Behrens–Fisher interval misses on a given side.

    Examples
    --------
    >>> [f"{worst_two_samples(method, (2, 20)):.3f}" for method in ("profile_im", "welch")]
    ['0.025', '0.062']
    """
    found = behrens_fisher.performance(method, sizes, behrens_fisher.weights(21), LEVEL)
    return float(1 - found.two_sided.min()) / 2


def worst_gamma(method: str, n: int, shapes: ArrayLike) -> float:
    """The greatest chance, over `shapes` and sides, that a 95% gamma mean interval misses."""
    return float(np.max(gamma.misses(method, [TAIL], n, shapes)))


def lowest_gamma_coverage(method: str, sizes: list[int], levels: list[float]) -> Table:
    """A method's lowest coverage of a gamma mean over `SHAPES`, for each size and level."""
    alphas, rows = 1 - checks.values("levels", levels), []
    for n in sizes:
        missed = np.array(gamma.misses(method, np.append(alphas / 2, alphas), n, SHAPES))
        both = 1 - missed.sum(axis=0).max(axis=0)[: alphas.size]
        one = 1 - missed.max(axis=(0, 1))[alphas.size :]
        for level, two_sided, one_sided in zip(levels, both, one, strict=True):
            rows.append({"n": n, "level": level, "two_sided": two_sided, "one_sided": one_sided})
    return Table(rows, formats={"two_sided": ".5f", "one_sided": ".5f"})
