"""How a problem describes itself to the tests that every problem must pass."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Case:
    """One way to call a problem. Samples run along the last axis of what `draw` gives."""

    function: Callable
    draw: Callable
    options: dict = field(default_factory=dict)
    has_axis: bool = True
    simulated: bool = False

    def __call__(self, *data, **changes):
        axis = {"axis": -1} if self.has_axis else {}
        return self.function(*data, **{**axis, **self.options, **changes})

    def data(self, seed, batch=()):
        return self.draw(np.random.default_rng(seed), batch)

    def __str__(self):
        shown = [
            v if k in ("method", "kind") else k for k, v in self.options.items() if k not in QUICK
        ]
        return "-".join([self.function.__name__, *shown])


QUICK = {"n_resamples": 399, "rng": 1}


def normal(rng, batch, n=None):
    n = n or rng.choice([2, 3, 5, 12, 60])
    return rng.normal(rng.normal(0, 3), np.exp(rng.normal()), (*batch, n))


def cases(function, draw, methods, has_axis=True, simulated="bootstrap", **options):
    """A case for each of `methods`. `draw(rng, batch)` gives a tuple of the data arguments."""
    for method in methods.split():
        quick = QUICK if method == "bootstrap" else {}
        settings = {"method": method, **options, **quick}
        yield Case(function, draw, settings, has_axis, method == simulated)
