"""Choose the best method that applies, for each aim."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array, Seed
from imlib.core.search import Rows
from imlib.models.evaluation.derivatives import step_size
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.maximum import Maximum
from imlib.models.fitting.newton import Climber
from imlib.models.fitting.profile import Profile
from imlib.models.likelihood import Likelihood
from imlib.models.methods.first_order import Root
from imlib.models.methods.method import LikelihoodBound, Method
from imlib.models.methods.modified_root import ModifiedRoot, frequentist_q
from imlib.models.methods.profile_im import ProfileIM
from imlib.models.methods.simulation import work

RESAMPLES = (399, 3_999)
"""The fewest and the most data sets that "auto" simulates. "profile_im" takes the most."""

_USUAL_WORK, _MOST_WORK = 1e8, 6e8  # In one search: about 3 and 20 seconds.
_NO_CURVATURE = 1e-4  # As a share of the curvature at the anchor.


class Choice(NamedTuple):
    """A method, the aims that it serves, and a sentence on why.

    The aims are listed in the order of the method's own profile, with −1 for one not served.
    """

    method: Method
    served: Rows
    note: str = ""


def choose(profile: Profile, n_resamples: int | None, rng: Seed) -> Iterator[Choice]:
    """Each method that is needed."""
    likelihood, left = profile.likelihood, profile.aims
    cause = "the maximum is not regular"
    if profile.top.regular[0] and not likelihood.can_simulate:
        yield Choice(Root(profile), left, "r* needs simulate, so this is plain r.")
        return
    if (regular := _regular_part(profile)) is not None:
        part, aims = regular
        root = ModifiedRoot(part, frequentist_q(part))
        sound = root.applies(part.aims)
        root.hold, left = True, np.delete(left, aims[sound])
        cause = root.causes[sound.argmin()] or cause
        limit = "Other parameters are at infinity, and r* is that of the model in that limit."
        if sound.any():
            yield Choice(root, np.where(sound, aims, -1), limit * (part is not profile))
    if not left.size:
        return
    aims = np.where(np.isin(profile.aims, left), profile.aims, -1)
    size = n_resamples or affordable(likelihood)
    if size and likelihood.can_simulate:
        yield Choice(ProfileIM(Root(profile), size, rng), aims, f"r* doesn't apply, since {cause}.")
    else:
        obstacle = "is too large to search" if likelihood.can_simulate else "has no simulate"
        note = (
            f"r* doesn't apply, since {cause}, and the model {obstacle}. So each tail is taken to "
            "be the likelihood ratio, which is usually too large."
        )
        yield Choice(LikelihoodBound(Root(profile)), aims, note)


def affordable(likelihood: Likelihood) -> int:
    """How many data sets "auto" simulates: 0 if even the fewest would take too long."""
    fewest, most = RESAMPLES
    if not likelihood.can_simulate or work(likelihood, fewest) > _MOST_WORK:
        return 0
    multiple = _USUAL_WORK // work(likelihood, fewest + 1)
    return int(np.clip(multiple * (fewest + 1) - 1, fewest, most))


def _regular_part(profile: Profile) -> tuple[Profile, Rows] | None:
    """A profile with a regular maximum, and the aims that it covers, if there is one.

    When a concave likelihood rises for ever in some directions, it does so at every ψ that those
    directions leave alone. They can then be left at infinity, and what remains is regular. This is
    the same as conditioning on the observations that they fit perfectly.
    """
    likelihood, top = profile.likelihood, profile.top
    if top.regular[0]:
        return profile, profile.aims
    if not likelihood.unimodal or likelihood.parameters.warped.any():
        return None
    frame, steps = profile.anchor.frame[:1], step_size(top.noise)
    (hessian,) = likelihood.expand(top.point, frame, steps, steps < 0, None).hessian
    curvatures, axes = np.linalg.eigh(-hessian)
    flat, columns = curvatures < _NO_CURVATURE, frame[0] @ axes
    if flat.all() or not flat.any():
        return None
    limit = Climber(likelihood).climb(Fits.starting(top.point, columns[:, ~flat]))

    def movement(directions: Array) -> Array:
        """How far these columns can move each aim, in its standard errors."""
        ends = [
            profile.interest(np.tile(limit.point + way, (profile.aims.size, 1)), profile.aims)
            for way in directions.T
        ]
        return np.abs(ends - profile.centre).max(axis=0) / profile.error

    # A function that has levelled off, such as a probability at 0, only seems to be left alone.
    (aims,) = np.nonzero((movement(columns[:, flat]) < 1e-3) & (movement(limit.frame[0]) > 1e-2))
    if not (limit.regular[0] and aims.size):
        return None
    return Profile(likelihood, profile.interest.only(aims), Maximum(limit, [])), aims
