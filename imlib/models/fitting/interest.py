"""The interest parameter ψ: some of a model's parameters, or a function of them."""

from copy import copy
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.core.space import Space
from imlib.models.evaluation.batching import Quantity
from imlib.models.evaluation.parameters import Parameters

MAX_ELEMENTS = 1_000


class Interest:
    """ψ on the search scale of its space. It may be an array, whose elements are called *aims*.

    Attributes
    ----------
    elements : ndarray of int
        Where each aim lies: in a point, or in what the function returns.
    function : Quantity or None
        For a derived quantity, its function.
    """

    def __init__(self, interest: Any, parameters: Parameters, bounds: Any = None) -> None:
        self.function: Quantity | None = None
        self.labels: list[str] | None = None
        self.tabulated = isinstance(interest, np.ndarray)  # A table gives the columns themselves.
        if callable(interest):
            try:
                self.function = Quantity("interest", interest, parameters)
            except IndexError as error:
                raise ValueError(
                    "interest must index an array of parameters by position, in the order "
                    f"{', '.join(parameters.labels)}"
                ) from error
            self.shape = self.function.shape if self.function.size > 1 else ()
            self.space = Space(*checks.bounds("bounds", bounds), closed=bounds is not None)
            name = getattr(interest, "__name__", "<lambda>")
            self.name = "The interest parameter" if name == "<lambda>" else name
            checks.require_size("interest", self.function.size, MAX_ELEMENTS)
            self.elements = np.arange(self.function.size)
            return
        if bounds is not None:
            raise ValueError("bounds is for a function of the parameters, which have their own")
        if self.tabulated:
            self.name, columns = "", interest
        else:
            self.name = checks.choice("interest, if not a function,", interest, parameters.columns)
            columns = parameters.columns[interest]
        self.shape, self.elements = columns.shape, columns.ravel()
        self.space = parameters.spaces[self.elements[0]]
        self.labels = [parameters.labels[i] for i in self.elements] if self.shape else None

    def only(self, aims: Rows) -> "Interest":
        """Some of the aims, numbered afresh."""
        part = copy(self)
        part.elements = self.elements[aims]
        return part

    def __call__(self, points: Array, aims: Any) -> Array:
        """Each point's own aim."""
        own = np.arange(len(points)), self.elements[aims]
        if self.function is None:
            return points[own]
        return self.space.to_search(self.function.values(points)[own])

    def along(self, starts: Array, ends: Array, aims: Any, count: int = 17) -> Array:
        """ψ at `count` even steps along each straight line."""
        points = np.linspace(starts, ends, count, axis=1).reshape(-1, starts.shape[1])
        return self(points, np.repeat(np.broadcast_to(aims, len(starts)), count)).reshape(-1, count)
