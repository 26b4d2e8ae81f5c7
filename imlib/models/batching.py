"""Evaluate a user's function at many points, by the quickest route that is safe for it."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from imlib.core.checks import Array
from imlib.models.parameters import Parameters
from imlib.models.tracing import Stack, Trace

Split: TypeAlias = Callable[[Any], tuple[Any, list[Any]]]
"""Parts what a function returns into a frame and the arrays that depend on the parameters."""

Reader: TypeAlias = Callable[[Any, list[Any], slice], Array]
"""``read(frame, arrays, rows)`` computes a row of numbers for each of the points in `rows`."""

_VALUES_AT_ONCE = 2**16


class Batched:
    """A function of the named parameters.

    Attributes
    ----------
    route : {"replay", "stack", "loop"}
        "replay" repeats the recorded NumPy operations and never calls the function. "stack" calls
        it once for many points, and is checked often against ordinary calls. "loop" calls it
        for each point, and works for any function.
    frame, arrays
        The parts of what it returns at the start.
    """

    def __init__(
        self, role: str, function: Any, parameters: Parameters, split: Split = lambda x: (None, [x])
    ) -> None:
        self.function, self.parameters, self._split = function, parameters, split
        self._calls = 0
        self._names = _arguments(role, function, parameters.names)
        try:
            self._trace, self.frame, self._outputs = self._run(parameters.start[None])
            self.route = "stack" if self._trace.escaped else "replay"
        except Exception:
            self.route = "loop"
        if self.route != "replay":
            self.frame, self.arrays = self.at(parameters.start)  # Its own faults surface here.
        else:
            self.arrays = [self._trace.arrays[slot][0] for slot in self._outputs]

    def at(self, point: Array) -> tuple[Any, list[Any]]:
        """An ordinary call."""
        named = self.parameters.named(point)
        return self._split(self.function(**{name: named[name] for name in self._names}))

    def __call__(self, points: Array, read: Reader, columns: int, width: int = 1) -> Array:
        """What `read` gives at each point, or NaN where the function is not defined.

        It gives `columns` numbers for a point, and works with `width` numbers to get them.
        """
        found = np.empty((len(points), columns))
        step = max(_VALUES_AT_ONCE // width, 1)
        for first in range(0, len(points), step):
            rows = slice(first, min(first + step, len(points)))
            if not self._together(points, read, rows, found):
                for row in range(rows.start, rows.stop):
                    found[row] = self._alone(points, read, row, columns)
        return found

    def confirm(self, points: Array, read: Reader, columns: int, width: int = 1) -> bool:
        """Whether the route agreed with ordinary calls. If not, it is "loop" from now on."""
        if self.route == "loop":
            return True
        points = points[:1] if self.route == "replay" else points
        found = self(points, read, columns, width)
        for row in range(len(points)):
            self._compare(found[row], self._alone(points, read, row, columns))
        return self.route != "loop"

    def _together(self, points: Array, read: Reader, rows: slice, found: Array) -> bool:
        if self.route == "loop" or (self.route == "stack" and rows.stop - rows.start == 1):
            return False
        try:
            if self.route == "replay":
                frame = self.frame
                arrays = self._trace.replay(self.parameters.values(points[rows]), self._outputs)
            else:
                trace, frame, outputs = self._run(points[rows])
                arrays = [trace.arrays[slot] for slot in outputs]
            found[rows] = read(frame, [a[:, None] if a.ndim == 1 else a for a in arrays], rows)
        except Exception:
            return False
        self._calls += 1
        # A fault that could move an answer lasts for several iterations, so this will see it.
        if self.route == "stack" and self._calls % 3 == 1:
            row = (rows.start + rows.stop) // 2
            self._compare(found[row], self._alone(points, read, row, found.shape[1]))
        return self.route != "loop"

    def _alone(self, points: Array, read: Reader, row: int, columns: int) -> Array:
        try:
            return np.reshape(read(*self.at(points[row]), slice(row, row + 1)), columns)
        except (ArithmeticError, ValueError):  # Such as math.log of a negative trial value.
            return np.full(columns, np.nan)

    def _compare(self, together: Array, alone: Array) -> None:
        size = np.abs(alone[np.isfinite(alone)]).max(initial=0)
        same = (np.abs(together - alone) <= 1e-9 * size) | (together == alone)
        if not (same | (np.isnan(together) & np.isnan(alone))).all():
            self.route = "loop"

    def _run(self, points: Array) -> tuple[Trace, Any, list[int]]:
        trace = Trace(self.parameters.values(points))
        named: dict[str, Stack] = dict(zip(self.parameters.names, trace.inputs, strict=True))
        frame, arrays = self._split(self.function(**{name: named[name] for name in self._names}))
        outputs = [trace.slot(array) for array in arrays]
        if trace.refused or any(trace.arrays[slot].ndim > 2 for slot in outputs):
            trace.refuse()
        return trace, frame, outputs


def _arguments(role: str, function: Any, names: list[str]) -> list[str]:
    """The parameters that a function takes. Only the model must take them all."""
    wanted = f"{role} must be a function of the parameters {', '.join(names)}, by name"
    if not callable(function):
        raise ValueError(f"{wanted}, but it is {function!r}")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return names
    if role != "model" and all(p.kind != p.VAR_KEYWORD for p in signature.parameters.values()):
        names = [name for name in names if name in signature.parameters]
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise ValueError(f"{wanted}, but it takes {signature}: {error}") from None
    return names
