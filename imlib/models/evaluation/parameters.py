"""A model's named parameters, as one vector that is free of bounds."""

from collections.abc import Container, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.core.space import Space


class Parameters:
    """The names, shapes and bounds. A *point* holds every value, on its bounds' search scale.

    Attributes
    ----------
    names, labels : list of str
        What the user's function calls each argument, and what a table calls each number.
    blocks, columns : dict
        Where in a point the numbers of each name lie, in the shape of that argument; and the same
        for everything that a user may ask for, labels included.
    warped : ndarray of bool
        Which numbers have a bound, and so are on a log or logit scale.
    """

    def __init__(self, start: Any, bounds: Mapping[str, Any] | None) -> None:
        if not isinstance(start, Mapping) or not start or not all(type(k) is str for k in start):
            raise ValueError(
                f"start must be a dict with a value for each parameter, but it is {start!r}"
            )
        bounds = {} if bounds is None else bounds
        if not isinstance(bounds, Mapping):
            raise ValueError(f"bounds must be a dict of (low, high) pairs, but it is {bounds!r}")
        for name in bounds:
            checks.choice("each key of bounds", name, start)
        self.names = list(start)
        self.labels: list[str] = []
        self.spaces: list[Space] = []
        self.columns: dict[str, Rows] = {}
        self._blocks: list[tuple[slice, tuple[int, ...], Space]] = []
        parts = []
        for name in self.names:
            space = Space(*checks.bounds(f"bounds[{name!r}]", bounds.get(name)), closed=True)
            label = f"start[{name!r}]"
            value = checks.values(label, start[name])
            inside = np.asarray((value > space.low) & (value < space.high))
            allowed = f"strictly between its bounds, {space.low:g} and {space.high:g}"
            checks.require_values(inside, label, value, allowed)
            first = len(self.labels)
            if not value.size:
                raise ValueError(f"{label} must hold at least one number, but it is empty")
            self._blocks.append((slice(first, first + value.size), value.shape, space))
            self.columns[name] = np.arange(first, first + value.size).reshape(value.shape)
            places = product(*map(range, value.shape))
            self.labels += [name + (str(list(place)) if place else "") for place in places]
            self.spaces += [space] * value.size
            parts.append(space.to_search(value.ravel()))
        self.blocks = dict(self.columns)
        self.columns |= {label: np.array(column) for column, label in enumerate(self.labels)}
        for name, value in start.items():
            if getattr(value, "ndim", 0) == 1 and hasattr(value, "iloc"):
                self.rename(name, value.index, self.columns)
        self.start = np.concatenate(parts)
        self.size = self.start.size
        self.warped = np.array([any(space.warped) for space in self.spaces])
        self.scales = self.rough_scales(self.start)

    def rough_scales(self, points: Array) -> Array:
        """A guess at the standard errors, which the first step of a fit will correct."""
        return np.where(self.warped | (points == 0), 0.3, 0.3 * np.abs(points))

    def rename(self, name: str, labels: Iterable[Any], reserved: Container[str] = ()) -> None:
        """Call the elements of an array by those of the user's own labels that are text."""
        for column, label in zip(self.blocks[name], labels, strict=True):
            if isinstance(label, str) and label not in reserved:
                self.labels[column], self.columns[label] = label, np.array(column)

    def values(self, points: Array) -> list[Array]:
        """Each parameter on its own scale, with one row for each point."""
        return [
            space.from_search(points[:, block]).reshape(-1, *shape)
            for block, shape, space in self._blocks
        ]

    def named(self, point: Array) -> dict[str, Any]:
        """The parameters at one point, as a model takes them."""
        values = self.values(point[None].copy())
        return {name: value[0] for name, value in zip(self.names, values, strict=True)}

    def numbers(self, point: Array) -> dict[str, float]:
        """The same, by label."""
        values = np.concatenate([value.ravel() for value in self.values(point[None])])
        return dict(zip(self.labels, values.tolist(), strict=True))

    def spans(self, columns: Array) -> Array:
        """The furthest that each column moves any parameter on a log or logit scale."""
        return np.abs(columns[:, self.warped]).max(axis=1, initial=0)

    def log_jacobian(self, points: Array) -> Array:
        """What turns a log density of the parameters into one of the points."""
        total = np.zeros(len(points))
        for block, _, space in self._blocks:
            u, (below, above) = points[:, block], space.warped
            if below and above:
                total -= (np.logaddexp(0, u) + np.logaddexp(0, -u)).sum(axis=1)
            else:
                total += (below - above) * u.sum(axis=1)
        return total
