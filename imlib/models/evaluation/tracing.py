"""Run code that was written for one set of parameters on many sets at once.

Adding an axis to the parameters would not do: ``X @ beta``, ``beta[0]`` and ``beta.sum()`` would
change their meaning. A `Stack` hides that axis. It looks like one value, gives each NumPy
operation its usual meaning for every set, and refuses what it cannot honour, such as ``if`` and
``math.exp``. The operations are also recorded, so that they can be repeated without calling the
code again; freezing a SciPy distribution costs several times more than evaluating it.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from imlib.core.checks import Array
from imlib.models.evaluation.snapshot import as_array

_SHIFTS: dict[Any, Any] = {np.add: operator.add, np.multiply: operator.mul}


class Trace:
    """The arrays of one run, each with the sets on its first axis, and how each was made.

    Code that insists on a plain array, as `np.asarray` does, lets values *escape* from the record.
    They leave with their axis of sets, in the hope that the code broadcasts. With `rearranged`,
    there is one set and it leaves as it is, in the hope that the code only moves its values about,
    as `np.full`, `scipy.linalg.toeplitz` and `stats.multivariate_normal` do.
    """

    def __init__(self, inputs: Sequence[Array], rearranged: bool = False) -> None:
        self.size, self.rearranged = len(inputs[0]), rearranged
        self.arrays: list[Any] = list(inputs)
        self.steps: dict[int, tuple[Callable[..., Any], list[int]]] = {}
        self.inputs = [Stack(self, slot) for slot in range(len(inputs))]
        self.escaped: list[int] = []
        # The code may catch a refusal and carry on.
        self.refused = False

    def slot(self, value: Any, elementwise: bool = True) -> int:
        """Where an operand is kept. A constant is copied, and counts as one set."""
        if isinstance(value, Stack):
            return value.slot if value.trace is self else self.refuse()
        array = as_array(value)
        if array.dtype.kind not in "biuf":
            self.refuse()
        for source in reversed(self.escaped if self.rearranged else []):
            values = self.arrays[source].ravel()
            order = values.argsort()
            places = order[np.searchsorted(values, array, sorter=order) % values.size]
            if (found := values[places] == array).any():
                return self.apply(partial(_gather, places, found, array), [source]).slot
        if self.escaped and array.shape[1:] == (self.size, 1):
            array = array[..., 0].T  # It comes from a list of parameters, as in np.array([a, b]).
        returned = elementwise and self.escaped and array.ndim == 2 and len(array) == self.size
        self.arrays.append(array if returned and not self.rearranged else array[None])
        return len(self.arrays) - 1

    def apply(self, operation: Callable[..., Any], slots: list[int]) -> "Stack":
        """Do an operation and record it."""
        try:
            result = operation(*[self.arrays[slot] for slot in slots])
        except Exception:
            self.refuse()
        if result.dtype.kind not in "biuf":
            self.refuse()
        self.steps[len(self.arrays)] = operation, slots
        self.arrays.append(result)
        return Stack(self, len(self.arrays) - 1)

    def one_by_one(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> "Stack":
        """Apply any function to each set in turn."""
        slots: list[int] = []
        if function in (np.sum, np.mean) and len(args) == 1 and not kwargs:
            return self.apply(partial(_reduce, function), [self.slot(args[0])])

        def hollow(item: Any) -> Callable[[Iterator[Any]], Any]:
            if isinstance(item, Stack):
                slots.append(self.slot(item))
                return next
            if type(item) in (list, tuple):
                parts = [hollow(part) for part in item]
                return lambda values: type(item)([part(values) for part in parts])
            constant = item.copy() if isinstance(item, np.ndarray) else item
            return lambda _: constant

        fill = hollow((args, list(kwargs.items())))

        def operation(*arrays: Any) -> Any:
            calls = (fill(iter(row)) for row in zip(*arrays, strict=True))
            results = [function(*args, **dict(named)) for args, named in calls]
            if not isinstance(results[0], np.ndarray | np.generic):
                raise TypeError("not an array")
            return np.array(results)

        return self.refuse() if "out" in kwargs else self.apply(operation, slots)

    def refuse(self) -> NoReturn:
        """Give up: this code must be called with one set at a time."""
        self.refused = True
        raise TypeError("this operation needs one set of parameters at a time")

    def replay(
        self, inputs: Sequence[Array], outputs: Sequence[int], shift: Array | None = None
    ) -> list[Array]:
        """The arrays in the slots `outputs`, for other inputs; `shift` is added to X @ beta."""
        arrays = [*inputs, *self.arrays[len(inputs) :]]
        for slot, (operation, operands) in self.steps.items():
            arrays[slot] = operation(*[arrays[operand] for operand in operands])
            if shift is not None and operation is _product:
                arrays[slot] += shift
            if arrays[slot].shape[1:] != self.arrays[slot].shape[1:]:
                raise ValueError("a shape depends on the values of the parameters")
        return [arrays[slot] for slot in outputs]

    def linear_predictor(self, outputs: Sequence[int]) -> tuple[int, Array] | None:
        """The input beta and the matrix X, if beta acts only through each element of X @ beta."""
        products = [slot for slot, (operation, _) in self.steps.items() if operation is _product]
        if len(products) != 1 or self.escaped:
            return None
        beta, matrix = self.steps[products[0]][1]
        reached = {*products}
        for slot, (operation, operands) in self.steps.items():
            if reached.intersection(operands):
                reached.add(slot)
                if getattr(operation, "func", None) is not _elementwise:
                    return None
        uses = [*outputs, *(slot for _, operands in self.steps.values() for slot in operands)]
        alone = beta < len(self.inputs) and uses.count(beta) == 1
        return (beta, self.arrays[matrix][0]) if alone else None


class Stack(NDArrayOperatorsMixin):
    """Many values of one array, which behave as one."""

    __pandas_priority__ = 5000

    def __init__(self, trace: Trace, slot: int) -> None:
        self.trace, self.slot = trace, slot
        self.shape = trace.arrays[slot].shape[1:]
        self.ndim = len(self.shape)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        trace = self.trace
        if ufunc in _SHIFTS and hasattr(inputs[1], "logpdf"):
            # As in ``scale * stats.Normal()``, where the distribution does the arithmetic.
            return _SHIFTS[ufunc](np.asarray(self), inputs[1])
        if not self.ndim and options.get("out", [None])[0] is self:
            del options["out"]  # ``a += b`` makes a new number.
        if method != "__call__" or options or ufunc.nout > 1:
            return trace.one_by_one(getattr(ufunc, method), *inputs, **options)
        if (
            ufunc is np.power
            and not self.ndim
            and isinstance(inputs[1], np.ndarray)
            and inputs[1].ndim == 2
        ):
            # As in rho ** lags. Powers are slow, and few of the lags differ.
            lags, places = np.unique(inputs[1], return_inverse=True)
            return (self ** np.asarray(lags))[places.reshape(inputs[1].shape)]
        if ufunc.signature is None:
            return trace.apply(partial(_elementwise, ufunc), [trace.slot(x) for x in inputs])
        if ufunc is np.matmul and {np.ndim(x) for x in inputs} == {1, 2}:
            matrix, vector = inputs if np.ndim(inputs[0]) == 2 else (inputs[1].T, inputs[0])
            if not isinstance(matrix, Stack):
                slots = [trace.slot(vector), trace.slot(matrix, elementwise=False)]
                return trace.apply(_product, slots)
        return trace.one_by_one(ufunc, *inputs)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        trace = self.trace
        if function in (np.shape, np.ndim, np.size):
            return function(trace.arrays[self.slot][0], *args[1:], **kwargs)
        if function in (np.where, np.clip) and len(args) == 3 and not kwargs:
            if not any(arg is None for arg in args):
                return trace.apply(partial(_elementwise, function), [trace.slot(x) for x in args])
        elif function is np.dot and not kwargs and {np.ndim(arg) for arg in args} == {1, 2}:
            return self.__array_ufunc__(np.matmul, "__call__", *args)
        return trace.one_by_one(function, *args, **kwargs)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        trace = self.trace
        trace.escaped.append(self.slot)
        values = np.array(trace.arrays[self.slot], dtype)
        if trace.rearranged:
            return values.reshape(self.shape)
        return trace.refuse() if self.ndim > 1 else values.reshape(trace.size, -1)

    def __getitem__(self, index: Any) -> "Stack":
        if self.ndim == 1 and isinstance(index, int | slice | np.integer | np.ndarray):
            fixed = index.copy() if isinstance(index, np.ndarray) else index
            return self.trace.apply(lambda arrays: arrays[:, fixed], [self.slot])
        return self.trace.one_by_one(operator.getitem, self, index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self.trace.arrays[self.slot][0], name)
        if name in ("size", "dtype"):
            return found
        if name in ("sum", "mean"):
            return partial(self.trace.one_by_one, getattr(np, name), self)
        if not callable(found):
            return self.trace.one_by_one(getattr, self, name)
        return partial(self.trace.one_by_one, lambda x, *a, **k: getattr(x, name)(*a, **k), self)

    def __len__(self) -> int:
        return len(self.trace.arrays[self.slot][0])

    def __iter__(self) -> Iterator["Stack"]:
        return map(self.__getitem__, range(len(self)))

    def _refuse(self, *_: Any) -> NoReturn:
        self.trace.refuse()

    __bool__ = __float__ = __int__ = __index__ = __setitem__ = __round__ = _refuse


def deferring(matrix: Any) -> Any:
    """A matrix or data frame whose `dot` and `@` leave the product to a Stack, not to NumPy."""
    kind: Any = type(matrix)
    if kind is np.ndarray:
        return matrix.view(_deferring(kind)) if matrix.ndim == 2 else matrix
    return _deferring(kind)(matrix) if hasattr(matrix, "columns") else matrix


@cache
def _deferring(kind: Any) -> Any:
    class Deferring(kind):
        _constructor = property(type)  # How pandas keeps the class of a selection of columns.

        def dot(self, other: Any) -> Any:
            return np.asarray(self) @ other if isinstance(other, Stack) else super().dot(other)

    return Deferring


def _product(vectors: Array, matrix: Array) -> Array:
    return vectors @ matrix[0].T


def _reduce(function: Callable[..., Array], arrays: Array) -> Array:
    return function(arrays.reshape(len(arrays), -1), axis=1)


def _gather(places: Any, found: Any, constants: Array, arrays: Array) -> Array:
    moved = arrays.reshape(len(arrays), -1)[:, places]
    return moved if found.all() else np.where(found, moved, constants)


def _elementwise(function: Callable[..., Array], *arrays: Array) -> Array:
    """Broadcast the arrays as if their first axes were not there."""
    depth = max(array.ndim for array in arrays)
    return function(
        *[a if a.ndim == depth else a[(slice(None),) + (None,) * (depth - a.ndim)] for a in arrays]
    )
