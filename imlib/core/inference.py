"""The result of every method."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from imlib.core import checks, display
from imlib.core.checks import Array
from imlib.core.display import plain
from imlib.core.region import Region
from imlib.core.significance import ALTERNATIVES, Significance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Assertion: TypeAlias = Region | tuple[ArrayLike, ArrayLike]
Note: TypeAlias = tuple[ArrayLike, str]

Arguments = ParamSpec("Arguments")

GUARANTEES = {
    "exact": "covers at the stated level",
    "conservative": "covers at the stated level or more",
    "searched": "covers at the stated level or more, by search and simulation, not by proof",
    "approximate": "coverage nears the stated level as the data grow",
    "none": "coverage can be far from the stated level",
}


class Inference:
    """What the data say about one parameter ψ, for one data set or a batch.

    Everything follows from the significance function W(ψ): the probability under ψ of a statistic
    no larger than the one observed. Values of ψ broadcast against the batch. Results are Python
    numbers for one data set and one ψ, and arrays otherwise.

    Parameters
    ----------
    significance : Significance
        W, which is all that a new problem has to supply.
    target, method, guarantee, caveat, labels
        See the attributes.
    notes : iterable of (mask, str)
        Each sentence is shown for the data sets where its mask is true.
    conflict_advice : str
        What to suggest when the data fit no possible value of ψ.

    Attributes
    ----------
    target : str
        What is inferred.
    method : str
        The method, as given to ``method=``.
    guarantee : {"exact", "conservative", "searched", "approximate", "none"}
        What is known of the coverage, if the model is right.
    caveat : str
        The levels to which the guarantee is confined; empty if it holds at all of them.
    labels : tuple of str, or None
        A name for each member of a batch, such as the columns of a DataFrame.

    Examples
    --------
    >>> import math, imlib
    >>> result = imlib.normal_mean([4.1, 5.3, 4.8, 5.9, 5.2])
    >>> result.interval(0.95)
    [4.2336, 5.8864]
    >>> round(result.plausibility(4.5), 3), round(result.belief_in((4, math.inf)), 3)
    (0.133, 0.976)
    """

    def __init__(
        self,
        significance: Significance,
        *,
        target: str,
        method: str,
        guarantee: str,
        notes: Iterable[Note] = (),
        conflict_advice: str = "",
        labels: Iterable[object] | None = None,
        caveat: str = "",
    ) -> None:
        self.significance = significance
        self.target, self.method = target, method
        self.guarantee = checks.choice("guarantee", guarantee, GUARANTEES)
        self.caveat = caveat
        self._notes, self._conflict_advice = tuple(notes), conflict_advice
        self.labels = None if labels is None else tuple(map(str, labels))
        if self.labels is not None and len(self.labels) != math.prod(self.shape):
            raise ValueError(f"labels must name each member of a batch of shape {self.shape}")

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; ``()`` for one data set."""
        return self.significance.shape

    @property
    def members(self) -> tuple[str, ...]:
        """What to call each data set: its label, or else its position in the batch."""
        return self.labels or tuple(", ".join(map(str, at)) for at in np.ndindex(self.shape))

    @property
    def estimate(self) -> Any:
        """The point estimate, within the parameter space."""
        space = self.significance.space
        return plain(np.clip(self.significance.estimate, space.low, space.high))

    def significance_function(self, psi: ArrayLike) -> Any:
        """W(ψ), with no adjustment at the ends of the parameter space."""
        return plain(ndtr(self.significance.zscores(_psi(psi))[0]))

    def zscore(self, psi: ArrayLike) -> Any:
        """The smaller tail in sigmas: positive below the estimate, 0 if both tails exceed ½.

        For r, r* and the Bayesian r*, this is the root itself. It stays finite where a p-value
        underflows.
        """
        at_most, below = self.significance.zscores(_psi(psi))
        return plain(np.where(below > 0, below, np.minimum(at_most, 0)))

    def plausibility(self, psi: ArrayLike) -> Any:
        """Twice the smaller tail, at most 1; 0 outside the parameter space."""
        return self.pvalue(psi)

    def pvalue(self, psi: ArrayLike, alternative: str = "two-sided") -> Any:
        """The p-value of `psi` against a parameter that is "less", "greater" or either."""
        checks.choice("alternative", alternative, ALTERNATIVES)
        return plain(self.significance.pvalue(_psi(psi), alternative))

    def plausibility_of(self, assertion: Assertion) -> Any:
        """The greatest plausibility in a closed ``(low, high)`` pair or a `Region`."""
        low, high = self._ends(assertion)
        if not isinstance(assertion, Region):
            return plain(self._greatest([(low, high)], closed=True))
        start, end = map(np.asarray, assertion.gap)
        return plain(self._greatest([(low, start), (end, high)], closed=True))

    def belief_in(self, assertion: Assertion) -> Any:
        """1 minus the plausibility of everything outside an open pair or a `Region`.

        ``(0, inf)`` asserts ψ > 0. Belief in such a ray is 1 − 2p, with p its one-sided p-value.
        It is never a posterior probability.
        """
        low, high = self._ends(assertion)
        infinity = np.asarray(math.inf)
        if isinstance(assertion, Region):
            start, end = map(np.asarray, assertion.gap)
            rest = [(-infinity, low), (start, end), (high, infinity)]
            return plain(1 - self._greatest(rest, closed=False))
        below = np.where(low > -infinity, self._greatest([(-infinity, low)], closed=True), 0)
        above = np.where(high < infinity, self._greatest([(high, infinity)], closed=True), 0)
        return plain(1 - np.maximum(below, above))

    def interval(self, level: float = 0.95, alternative: str = "two-sided") -> Region:
        """The values of ψ whose p-value exceeds 1 − `level`; "less" gives an upper limit."""
        checks.choice("alternative", alternative, ALTERNATIVES)
        alpha = 1 - checks.level(level)
        if alpha == 1 and alternative != "two-sided":
            raise ValueError(f"level must be at least 1e-16 for a limit, but it is {level}")
        return self.significance.region(alpha, alternative)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what is unusual in these data, judged at the 95% level."""
        conflict = (
            "The data conflict with the model: they fit no possible value well, so only an end "
            f"of the parameter space is left in the 95% region. {self._conflict_advice}"
        )
        strain = (
            "The data fit even the best possible value poorly, so a one-sided 95% limit leaves "
            f"only an end of the parameter space. {self._conflict_advice}"
        )
        misfit = self.significance.misfit()
        found = [*self._notes, (misfit <= 0.025, conflict.strip())]
        found.append(((misfit > 0.025) & (misfit <= 0.05), strain.strip()))
        if isinstance(region := self._usual_region, Region):
            start, end = region.gap
            rays = np.less(start, end)
            unbounded = np.isinf(region.low) | np.isinf(region.high)
            found.append((rays, "The 95% region is two rays: only the gap between is ruled out."))
            found.append((unbounded & ~rays, "The 95% region is unbounded."))
        masks = [(np.broadcast_to(np.asarray(mask, bool), self.shape), s) for mask, s in found]
        return tuple(
            sentence
            if mask.all()
            else f"For {checks.which_data_sets(mask, self.labels)}: {sentence}"
            for mask, sentence in masks
            if mask.any()
        )

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the plausibility curve and its interval; `imlib.plot.compare` has the options."""
        from imlib.core.drawing import compare  # Matplotlib is slow to import.

        return compare(self, ax=ax, **options)

    def _ends(self, assertion: Assertion) -> tuple[Array, Array]:
        low, high = checks.ends("assertion", assertion, "(low, high) or a Region")
        checks.common_shape({"assertion": low.shape, "the batch": self.shape})
        return low, high

    def _greatest(self, pieces: list[tuple[Array, Array]], closed: bool) -> Array:
        suprema = [self.significance.supremum(low, high, closed) for low, high in pieces]
        return np.asarray(np.max(np.broadcast_arrays(*suprema), axis=0))

    @cached_property
    def _usual_region(self) -> Region | str:
        """The 95% region, or why there is none: printing a result must not fail."""
        try:
            return self.interval()
        except ValueError as error:
            return f"none: {error}"

    def _summary(self) -> tuple[str, list[tuple[str, str]]]:
        region, estimates = self._usual_region, np.ravel(self.estimate)
        digits = 5
        if isinstance(region, Region) and not self.shape:
            digits = display.digits_to_separate(region)
        fields = [("for", display.first_few(self.labels))] if self.labels else []
        fields += [
            ("estimate", display.first_few(display.number(v, digits) for v in estimates)),
            ("95% region", str(region)),
            ("guarantee", f"{self.guarantee}: {GUARANTEES[self.guarantee]} {self.caveat}".strip()),
            *(("note", note) for note in self.notes),
        ]
        batch = f", for {display.counted(estimates.size, 'data set')}" if self.shape else ""
        name = display.METHOD_NAMES.get(self.method, f"the {self.method} method")
        return f"{self.target}, by {name}{batch}", fields

    def __getstate__(self) -> Any:
        from joblib import wrap_non_picklable_objects

        # W is often a closure, which the standard pickler refuses.
        return wrap_non_picklable_objects(vars(self), keep_wrapper=False)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state.items())  # `copy.copy` passes the wrapper, which has only methods.

    def __repr__(self) -> str:
        return display.summary_text(*self._summary())

    def _repr_html_(self) -> str:
        return display.summary_html(*self._summary())


def labelled(problem: Callable[Arguments, Inference]) -> Callable[Arguments, Inference]:
    """Decorate a problem, so that a batch takes its labels from the first pandas argument.

    They are the names along a DataFrame's other axis if the problem has an `axis`, and otherwise
    the index of a Series.
    """
    has_axis = "axis" in (problem.__kwdefaults__ or ())

    @wraps(problem)
    def with_labels(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Inference:
        result = problem(*args, **kwargs)
        for value in (*args, *kwargs.values()):
            axes = list(getattr(value, "axes", ()))
            if has_axis and axes:
                del axes[kwargs.get("axis", 0) if len(axes) > 1 else 0]  # type: ignore[arg-type]
            if len(axes) == 1 and axes[0].shape == result.shape:
                result.labels = tuple(map(str, axes[0]))
                break
        return result

    return with_labels


def _psi(psi: ArrayLike) -> Array:
    return checks.values("psi", psi, "number")
