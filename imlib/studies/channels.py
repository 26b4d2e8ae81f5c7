"""The talk's Table 3, printed and recomputed, for the notebook talk/7 and the scorecard."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.table import Row, Table
from imlib.coverage.study import coverage
from imlib.problems.poisson_signal import poisson_signal

PROBABILITIES = (0.01, 0.025, 0.05, 0.1, 0.5, 0.9, 0.95, 0.975, 0.99)
PRINTED = {
    "r": (0.0099, 0.0244, 0.0493, 0.0967, 0.4869, 0.8900, 0.9421, 0.9687, 0.9875),
    "rstar": (0.0101, 0.0255, 0.0519, 0.1012, 0.5043, 0.9013, 0.9499, 0.9759, 0.9913),
    "rstar_bayes": (0.0109, 0.0273, 0.0542, 0.1035, 0.5027, 0.8942, 0.9427, 0.9689, 0.9864),
}
"""Table 3 as printed in the talk, which takes it from Davison and Sartori (2008)."""
PRINTED_RESAMPLES = 10_000
PRINTED_BOLD = {"r": (0.5, 0.9, 0.95, 0.975, 0.99), "rstar": (), "rstar_bayes": (0.95, 0.975, 0.99)}
"""The probabilities whose cells the talk prints in bold."""
SIGNAL = 2.0
"""The true ψ in Table 3."""


class Experiment(NamedTuple):
    """Each channel's true background β and efficiency γ, and its exposures t and u."""

    background: Array
    efficiency: Array
    t: Array
    u: Array

    def simulate(self, rng: np.random.Generator, size: int, psi: float) -> tuple[Any, ...]:
        """The counts y₁, y₂ and y₃ of `size` data sets, one in each row."""
        beta, gamma = self.background, self.efficiency
        means = gamma * psi + beta, beta * self.t, gamma * self.u
        return tuple(rng.poisson(mean, (size, mean.size)) for mean in means)

    def infer(self, counts: Any, method: str) -> Inference:
        """`poisson_signal` for such counts, with ψ free to be negative."""
        return poisson_signal(
            *counts, t=self.t, u=self.u, method=method, nonnegative=False, axis=-1
        )


_STEPS = np.arange(10.0)
TEN_CHANNELS = Experiment(0.2 + 0.1 * _STEPS, 0.2 + 0.05 * _STEPS, 15 + 2 * _STEPS, 50 + 5 * _STEPS)
"""The settings of Table 3."""


def table3(
    n_resamples: int = PRINTED_RESAMPLES,
    rng: Seed = None,
    *,
    workers: int | Callable[..., Any] = 1,
) -> Table:
    """Recompute Table 3 of Davison's talk: how often an upper limit holds the true signal.

    Parameters
    ----------
    n_resamples : int
        The number of ten-channel data sets. Every method sees the same ones.
    rng, workers
        As in `imlib.coverage`.

    Returns
    -------
    Table
        A row for each `probability` and `method`, with the `printed` and `recomputed` coverage
        and the latter's `standard_error`. Bold cells differ from the probability by more than
        two standard errors, a rule that gives the talk's own bold cells.

    Examples
    --------
    >>> import imlib
    >>> table = imlib.studies.table3(rng=1).where(method="rstar")
    >>> bool(all(abs(table["recomputed"] - table["probability"]) < 4 * table["standard_error"]))
    True
    """
    study = coverage(
        partial(TEN_CHANNELS.simulate, psi=SIGNAL),
        {method: partial(TEN_CHANNELS.infer, method=method) for method in PRINTED},
        truth=SIGNAL,
        levels=PROBABILITIES,
        n_resamples=n_resamples,
        rng=rng,
        workers=workers,
    )
    rows = [
        {
            "probability": probability,
            "method": method,
            "printed": printed[i],
            "recomputed": float(study[method].upper[i]),
            "standard_error": float(study[method].standard_error("upper")[i]),
        }
        for i, probability in enumerate(PROBABILITIES)
        for method, printed in PRINTED.items()
    ]
    sizes = {"printed": PRINTED_RESAMPLES, "recomputed": study.n_resamples}

    def bold(row: Row, column: str) -> bool:
        p = row["probability"]
        return column in sizes and abs(row[column] - p) > 2 * np.sqrt(p * (1 - p) / sizes[column])

    caption = f"Coverage of upper limits in {study.n_resamples:,} ten-channel data sets"
    return Table(rows, formats=".4f", bold=bold, caption=caption)
