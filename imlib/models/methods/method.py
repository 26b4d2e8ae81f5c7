"""What every method gives, and the simplest of them."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.models.fitting.profile import Profile

USUAL = float(ndtri(0.975))
"""Whether a method applies to a data set is judged once, on the 95% region."""


class Method(ABC):
    """W for each aim of a profile, with ψ on its search scale."""

    name: str
    guarantee = "approximate"
    resolution = 0.0
    """For a simulated W, its smallest step."""
    failures = 0.0
    """For a simulated W, the largest share of refits that has failed at any ψ so far."""

    profile: Profile

    @abstractmethod
    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        """Φ⁻¹ of P(T ≤ t) and of P(T < t). Raises `DataError` where there is no answer."""

    @abstractmethod
    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        """Upper (side 1) or lower (−1) limits that leave a tail of Φ(z) beyond them.

        One that has passed a pole lies on the other side of the estimate.
        """

    @abstractmethod
    def require(self, aims: Rows) -> None:
        """Refuse the aims to which the method does not apply, whatever is asked of them."""


class Calibrated(Method):
    """A method that takes r from `root`, and has its own way to turn that into a tail."""

    def __init__(self, root: Method) -> None:
        self.root, self.profile = root, root.profile

    def require(self, aims: Rows) -> None:
        self.root.require(aims)


class LikelihoodBound(Calibrated):
    """Take exp(−r²/2), the likelihood ratio, as the tail. It needs no simulation.

    That is Chernoff's bound in an exponential family with one parameter, and the exact tail of a
    count of 0. It makes a regular interval 39% longer than r does.
    """

    name = "likelihood_bound"

    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        root = self.root.zscores(psi, aims)[0]
        at_most, below = (ndtri_exp(-0.5 * np.maximum(side * root, 0) ** 2) for side in (-1, 1))
        return at_most, -below

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        return self.root.limits(-np.sqrt(-2 * log_ndtr(z)), sides, aims)
