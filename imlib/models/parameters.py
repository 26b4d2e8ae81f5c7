"""A model's named parameters, as one vector that is free of bounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.space import Space

MAX_PARAMETERS = 100


class Parameters:
    """The names, shapes and bounds. A *point* holds every value, on its bounds' search scale."""

    def __init__(self, start: Mapping[str, Any], bounds: Mapping[str, Any] | None) -> None:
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
            checks.require_size("start", first + value.size, MAX_PARAMETERS, "parameters")
            if not value.size:
                raise ValueError(f"{label} must hold at least one number, but it is empty")
            self._blocks.append((slice(first, first + value.size), value.shape, space))
            self.labels += [name + (str(list(i)) if i else "") for i in np.ndindex(value.shape)]
            self.spaces += [space] * value.size
            parts.append(space.to_search(value.ravel()))
        self.start = np.concatenate(parts)
        self.size = self.start.size
        self.warped = np.array([any(space.warped) for space in self.spaces])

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
