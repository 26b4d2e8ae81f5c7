"""Evaluate a user's function at many points, by the quickest route that is safe for it."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.models.evaluation.parameters import Parameters
from imlib.models.evaluation.snapshot import as_array, snapshot
from imlib.models.evaluation.tracing import Trace, deferring

Split: TypeAlias = Callable[[Any], tuple[Any, list[Any]]]
"""Parts what a function returns into a form, and the arrays that depend on the parameters."""

Reader: TypeAlias = Callable[[Any, list[Any], slice], Array]
"""``read(form, arrays, rows)`` computes a row of numbers for each of the points in `rows`."""

_VALUES_AT_ONCE = 2**16
# One ordinary call takes about as long as this many evaluations of a density.
_CALL_COST = 10_000


class Batched:
    """A function of the named parameters.

    Attributes
    ----------
    route : {"replay", "rearrange", "stack", "loop"}
        "replay" repeats the recorded NumPy operations, and never calls the function. "rearrange"
        does too, but has had to guess part of the record. "stack" calls the function once for many
        points. Those two are checked often against ordinary calls. "loop" calls it for each
        point, and works for any function.
    form, arrays
        The parts of what it returns at the start.
    """

    _trace: Trace
    _outputs: list[int]

    def __init__(
        self, role: str, function: Any, parameters: Parameters, split: Split = lambda x: (None, [x])
    ) -> None:
        self.role, self.parameters, self._split = role, parameters, split
        self._names = _arguments(role, function, parameters.names)
        self.function, self._calls = snapshot(function), 0
        self._witness: tuple[Array, Reader, Array] | None = None
        self._traced = snapshot(self.function, deferring)
        self.route = self._record()
        if self.route != "stack":
            del self._traced
        if self.route == "replay":
            self.arrays = [self._trace.arrays[slot][0] for slot in self._outputs]
        else:
            self.form, arrays = self._call(parameters.start)  # Its own faults surface here.
            self.arrays = [array[0] for array in arrays]

    @property
    def overhead(self) -> int:
        """What each point costs beyond its arithmetic, in evaluations of a density."""
        return _CALL_COST if self.route == "loop" else 0

    def at(self, point: Array) -> tuple[Any, list[Any]]:
        """The form and the arrays at one point."""
        if self.route == "replay":
            return self.form, self._trace.replay(self.parameters.values(point[None]), self._outputs)
        return self._call(point)

    def __call__(
        self, points: Array, read: Reader, columns: int, width: int = 1, shift: Array | None = None
    ) -> Array:
        """What `read` gives at each point, or NaN where the function is not defined.

        It gives `columns` numbers for a point, and works with `width` numbers to get them. Each
        row of `shift` is added to that point's linear predictor.
        """
        found = np.empty((len(points), columns))
        for rows in blocks(len(points), width, _VALUES_AT_ONCE):
            if not self._together(points, read, rows, found, shift):
                for row in range(rows.start, rows.stop):
                    found[row] = (
                        self._alone(points, read, row, columns) if shift is None else np.nan
                    )
        return found

    def linear_predictor(self) -> tuple[str, Array] | None:
        """The name of beta, and X, if the function uses an array only as ``X @ beta``."""
        found = self._trace.linear_predictor(self._outputs) if self.route == "replay" else None
        return found and (self.parameters.names[found[0]], found[1])

    def confirm(self, points: Array, read: Reader, columns: int, width: int = 1) -> bool:
        """Whether the route agrees with ordinary calls. If not, it is "loop" from now on."""
        route = self.route
        points = points[:1] if route in ("replay", "loop") else points
        for row, together in enumerate(self(points, read, columns, width)):
            alone = self._alone(points, read, row, columns)
            self.route = self.route if _agree(together, alone) else "loop"
        self._witness = points[-1:], read, alone
        return self.route == route

    def require_unchanged(self) -> None:
        """Refuse to go on if a function that is still being called now gives other values."""
        if self.route != "replay" and self._witness is not None:
            point, read, values = self._witness
            if not _agree(self._alone(point, read, 0, values.size), values):
                raise ValueError(
                    f"{self.role} has changed since the fit, perhaps because an object that it "
                    "uses was modified; fit again"
                )

    def _call(self, point: Array) -> tuple[Any, list[Any]]:
        """An ordinary call. Like a replay, it gives each array a first axis for the points."""
        named = self.parameters.named(point)
        form, arrays = self._split(self.function(**{name: named[name] for name in self._names}))
        return form, [as_array(array)[None] for array in arrays]

    def _record(self) -> str:
        start = self.parameters.start[None]
        with suppress(Exception):  # Code written for one set of parameters can fail in any way.
            self._trace, self.form, self._outputs = self._run(start)
            return "stack" if self._trace.escaped else "replay"
        with suppress(Exception):
            # Rearranged values are recognised by their digits, so those must not be round.
            generic = start + 1e-3 * np.sin(1 + np.arange(start.size)) * (np.abs(start) + 1)
            self._trace, self.form, self._outputs = self._run(generic, rearranged=True)
            if any(self._trace.arrays[slot].ndim == 3 for slot in self._outputs):
                return "rearrange"
        return "loop"

    def _together(
        self, points: Array, read: Reader, rows: slice, found: Array, shift: Array | None
    ) -> bool:
        if self.route == "loop" or (self.route == "stack" and rows.stop - rows.start == 1):
            return False
        try:
            if self.route == "stack":
                trace, form, outputs = self._run(points[rows])
                arrays = [trace.arrays[slot] for slot in outputs]
            else:
                form, inputs = self.form, self.parameters.values(points[rows])
                shift = None if shift is None else shift[rows]
                arrays = self._trace.replay(inputs, self._outputs, shift)
            found[rows] = read(form, [a[:, None] if a.ndim == 1 else a for a in arrays], rows)
        except Exception:
            return False
        # A fault that could move an answer lasts for several iterations, so this will see it.
        if self.route != "replay":
            self._calls, row = self._calls + 1, (rows.start + rows.stop) // 2
            if self._calls % 3 == 1:
                alone = self._alone(points, read, row, found.shape[1])
                # SciPy refuses a nearly singular covariance, which says nothing about the route.
                if not (np.isnan(alone).all() or _agree(found[row], alone)):
                    self.route = "loop"
        return self.route != "loop"

    def _alone(self, points: Array, read: Reader, row: int, columns: int) -> Array:
        try:
            found = read(*self._call(points[row]), slice(row, row + 1))
            return np.broadcast_to(np.ravel(found), columns)
        except (ArithmeticError, ValueError):  # Such as math.log of a negative trial value.
            return np.full(columns, np.nan)

    def _run(self, points: Array, rearranged: bool = False) -> tuple[Trace, Any, list[int]]:
        trace = Trace(self.parameters.values(points), rearranged)
        named = dict(zip(self.parameters.names, trace.inputs, strict=True))
        form, arrays = self._split(self._traced(**{name: named[name] for name in self._names}))
        outputs = [trace.slot(array) for array in arrays]
        if trace.refused or any(trace.arrays[slot].ndim > 2 + rearranged for slot in outputs):
            trace.refuse()
        return trace, form, outputs


class Quantity(Batched):
    """A function of the parameters that gives a number, or an array of them."""

    def __init__(self, role: str, function: Any, parameters: Parameters) -> None:
        super().__init__(role, function, parameters)
        (value,) = self.arrays
        if value.dtype.kind not in "iuf" or not value.size:
            raise ValueError(f"{role} must return numbers, but at start it gives {value!r}")
        self.shape, self.size = value.shape, value.size

    def values(self, points: Array) -> Array:
        """A row for each point."""
        return self(points, self._read, self.size, self.size)

    def total(self, points: Array) -> Array:
        """The sum of each row."""
        return self(points, lambda *given: self._read(*given).sum(1)[:, None], 1, self.size)[:, 0]

    def confirm_at(self, points: Array) -> bool:
        """`confirm`, for the values themselves."""
        return self.confirm(points, self._read, self.size, self.size)

    @staticmethod
    def _read(_: None, arrays: list[Any], rows: slice) -> Array:
        return np.asarray(arrays[0], float).reshape(len(arrays[0]), -1)


def _agree(first: Array, second: Array) -> bool:
    size = np.abs(second[np.isfinite(second)]).max(initial=0)
    same = (np.abs(first - second) <= 1e-9 * size) | (first == second)
    return bool((same | (np.isnan(first) & np.isnan(second))).all())


def _arguments(role: str, function: Any, names: list[str]) -> list[str]:
    """The parameters that a function takes. Only the model must take them all."""
    wanted = f"{role} must be a function of the parameters {', '.join(names)}, by name"
    if not callable(function):
        raise ValueError(f"{wanted}, but it is {function!r}")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return names
    if role not in ("model", "loglik") and all(
        p.kind != p.VAR_KEYWORD for p in signature.parameters.values()
    ):
        names = [name for name in names if name in signature.parameters]
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise ValueError(f"{wanted}, but it takes {signature}: {error}") from None
    return names
