"""The marginal IM's rivals for a normal mean μ with unknown σ. Serves `paper/2`.

Martin and Liu's baseline association (3.1) is ``x̄ = μ + σU₁/√n`` and ``s = σU₂``. The marginal IM
predicts U₁/U₂ alone. One rival predicts both variables with a box, and the other uses a prior.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.student import student


def box(content: ArrayLike, n: ArrayLike, share: ArrayLike = 0.5) -> tuple[Array, Array, Array]:
    """A box that holds (U₁, U₂) with probability `content`, as (edge, bottom, top).

    U₁ runs from −edge to edge, and U₂ from bottom to top. Each side is a central interval, with
    probability ``content**share`` for U₁ and the remaining factor for U₂. A uniform `content` makes
    the box a valid random set.

    Examples
    --------
    >>> np.round(box(0.95, 4), 2).tolist()
    [2.24, 0.21, 1.9]
    """
    content, share = np.asarray(content), np.asarray(share)
    tail, shape = (1 - content ** (1 - share)) / 2, np.subtract(n, 1) / 2
    return (
        special.ndtri((1 + content**share) / 2),
        np.sqrt(special.gammaincinv(shape, tail) / shape),
        np.sqrt(special.gammainccinv(shape, tail) / shape),
    )


def box_cost(n: ArrayLike, share: ArrayLike = 0.5, level: float = 0.95) -> Array:
    """The length of the interval for μ from a random `box`, over that of the t-interval.

    Examples
    --------
    >>> box_cost([4, 10**8]).round(2).tolist()
    [3.31, 1.14]
    """
    edge, bottom, _ = box(level, n, share)
    return edge / bottom / special.stdtrit(np.subtract(n, 1), (1 + level) / 2)


@dataclass(frozen=True)
class Prior:
    """The conjugate prior: ``σ² = df·scale²/χ²(df)``, and given σ, ``μ ~ N(centre, σ²/weight)``.

    With `weight` and `scale` 0 it is the improper density ``σ^−(df + 2)`` for (μ, σ).
    """

    centre: float
    weight: float
    scale: float
    df: float

    def posterior(self, x: ArrayLike) -> Inference:
        """The marginal posterior of μ. Observations run along the last axis.

        Examples
        --------
        >>> Prior(0, 0, 0, df=-1).posterior([4.1, 5.3, 4.8, 5.9, 5.2]).interval()
        [4.2336, 5.8864]
        """
        x = np.asarray(x, float)
        n = x.shape[-1]
        weight, df, gap = self.weight + n, self.df + n, np.mean(x, axis=-1) - self.centre
        squares = self.df * self.scale**2 + n * np.var(x, axis=-1)
        squares += self.weight * n / weight * gap**2
        centre, error = self.centre + n / weight * gap, np.sqrt(squares / (df * weight))
        significance = student(centre, error, df)
        return Inference(significance, target="Mean", method="conjugate Bayes", guarantee="none")
