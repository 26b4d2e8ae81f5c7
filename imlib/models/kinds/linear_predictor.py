"""Quicker derivatives when a model uses an array only through the linear predictor η = X @ beta.

Each observation then depends on beta through one number. So differences are taken in η, for all
observations at once, and in the few other parameters; the chain rule does the rest. A Hessian
needs a handful of evaluations of each density, instead of p² of them.
"""

from collections.abc import Callable

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.models.evaluation.batching import Batched
from imlib.models.evaluation.derivatives import Expansion, differences, jacobian, stencil
from imlib.models.kinds.tangent import Part, Tangent
from imlib.models.likelihood import Simulated

_VALUES_AT_ONCE = 2**18
_FEWEST_COEFFICIENTS = 3
"""With fewer, plain differences are as quick."""


class LinearPredictor:
    """The matrix X, and which columns of a point are beta and which are the *others*."""

    def __init__(self, design: Array, beta: Rows, others: Rows) -> None:
        self.design, self.beta, self.others = design, beta, others
        self.cost = len(stencil(1 + others.size)) + beta.size**2 / 20

    @classmethod
    def of(cls, function: Batched, size: int) -> "LinearPredictor | None":
        """The linear predictor of a model for `size` observations, if it has one."""
        name, design = function.linear_predictor() or ("", np.empty((0, 0)))
        parameters = function.parameters
        if len(design) != size or design.shape[1] < _FEWEST_COEFFICIENTS:
            return None
        beta = parameters.blocks[name]
        if parameters.warped[beta].any() or len(function.form[1]) > 1:
            return None
        # A missing covariate has no weight, but would spoil the products.
        return cls(np.nan_to_num(design), beta, np.delete(np.arange(parameters.size), beta))

    def expand(
        self,
        terms: Callable[[Array, Array, Simulated | None], Array],
        points: Array,
        frames: Array,
        steps: Array,
        data: Simulated | None,
    ) -> Expansion:
        """The expansion of the sum of ``terms(points, shift, data)``, which shifts each η."""
        size, offsets = len(self.design), stencil(1 + self.others.size)
        found = []
        for rows in blocks(len(points), size * (len(offsets) + frames.shape[2]), _VALUES_AT_ONCE):
            step = steps[rows, None, None]
            along_eta, eta_units = _normalised(self.design @ frames[rows, self.beta])
            along_others, other_units = _normalised(frames[rows, self.others])
            around = points[rows, None].repeat(len(offsets), axis=1)
            around[..., self.others] += step * offsets[:, 1:] * other_units[:, None]
            shift = step * offsets[:, :1] * eta_units[:, None]
            own = data and Simulated(data.sets, data.owners[rows]).repeat(len(offsets))
            values = terms(around.reshape(-1, points.shape[1]), shift.reshape(-1, size), own)
            values = values.reshape(shift.shape).mT
            first, second, noise = (
                part.reshape(len(step), size, *part.shape[1:])
                for part in differences(
                    values.reshape(-1, len(offsets)), step.repeat(size), offsets.shape[1]
                )
            )
            gradient = (
                first[:, None, :, 0] @ along_eta + first[:, None, :, 1:].sum(2) @ along_others
            )
            mixed = along_eta.mT @ second[:, :, 0, 1:] @ along_others
            hessian = along_eta.mT @ (second[:, :, 0, :1] * along_eta) + mixed + mixed.mT
            hessian += along_others.mT @ second[:, :, 1:, 1:].sum(axis=1) @ along_others
            noise = np.sqrt(np.vecdot(noise, noise))
            found.append((values[..., 0].sum(axis=1), gradient[:, 0], hessian, noise, noise < 0))
        return Expansion(*map(np.concatenate, zip(*found, strict=True)))

    def phi_slopes(
        self, phi: Tangent, points: Array, directions: Array, steps: Array
    ) -> tuple[Array, Array]:
        """φ and its derivatives along `directions`."""
        along_others, units = _normalised(directions[:, self.others])
        axes = np.eye(points.shape[1])[:, self.others] * units[:, None]
        value, slopes = jacobian(phi, points, axes, steps, steps < 0)
        slopes = slopes @ along_others
        for rows in blocks(len(points), self.design.size, _VALUES_AT_ONCE):
            along_eta, units = _normalised(self.design @ directions[rows, self.beta])

            def term(part: Part, rises: Array, some: slice, along: Array = along_eta) -> Array:
                weighted = np.einsum("kmi,kij->mji", rises, part.weights)
                return (weighted @ along[some]).reshape(len(weighted), -1)

            shift, count = steps[rows, None] * units, directions.shape[2]
            up, down = (phi.total(points[rows], term, s * shift, count) for s in (1, -1))
            slopes[rows] += ((up - down) / (2 * steps[rows, None])).reshape(slopes[rows].shape)
        return value, slopes


def _normalised(slopes: Array) -> tuple[Array, Array]:
    """Each row over its length, and that length: the standard error of what the row moves."""
    lengths = np.sqrt(np.vecdot(slopes, slopes))
    return slopes / np.where(lengths > 0, lengths, 1)[..., None], lengths
