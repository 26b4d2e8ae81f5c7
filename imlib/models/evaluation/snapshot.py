"""Give a user's function its own copy of the variables that it refers to.

A model takes its covariates by closure, and a prior may take a loop variable. A result goes on
calling both, so without a copy it would change when they do. The copy is also where covariates are
cleaned: masked and NA values become NaN, and float32 becomes float64.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np


def snapshot(function: Any, adapt: Callable[[Any], Any] = lambda array: array) -> Any:
    """A copy of `function`, and of the functions from its own module that it calls.

    Each array, column or data frame is copied and passed through `adapt`. Other objects are
    shared, so `Batched.require_unchanged` has to watch those.
    """
    home = getattr(getattr(function, "func", function), "__module__", None)
    copies: dict[int, Any] = {}

    def copy(value: Any) -> Any:
        if id(value) in copies:
            return copies[id(value)]
        if isinstance(value, FunctionType) and value.__module__ == home:
            return copy_function(value)
        if isinstance(value, partial):
            return partial(copy(value.func), *copy(value.args), **copy(value.keywords))
        if isinstance(value, np.ndarray) or hasattr(type(value), "iloc"):
            return copies.setdefault(id(value), adapt(cleaned(value)))
        if type(value) in (list, tuple) and value:
            return type(value)(map(copy, value))
        if type(value) is dict and value:
            return {key: copy(item) for key, item in value.items()}
        return value

    def copy_function(old: FunctionType) -> FunctionType:
        variables = dict(old.__globals__)
        cells = tuple(CellType() for _ in old.__closure__ or ())
        # It is recorded before it is filled in, in case it calls itself.
        new = copies[id(old)] = FunctionType(old.__code__, variables, old.__name__, None, cells)
        for name in variables.keys() & _names(old.__code__):
            variables[name] = copy(variables[name])
        for cell, old_cell in zip(cells, old.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                cell.cell_contents = copy(old_cell.cell_contents)
        new.__defaults__, new.__kwdefaults__ = copy(old.__defaults__), copy(old.__kwdefaults__)
        vars(new).update(vars(old))
        return new

    return copy(function)


def cleaned(array: Any) -> Any:
    """A copy of an array, a column or a data frame, in float64 unless it is whole or is text."""
    if hasattr(array, "columns"):
        floats = {name: float for name, dtype in array.dtypes.items() if _unusual(dtype)}
        return array.astype(floats).copy()
    if hasattr(array, "recordmask"):
        return array.astype(float).filled(np.nan) if array.mask.any() else cleaned(array.data)
    return array.astype(float) if _unusual(array.dtype) else array.copy()


def as_array(value: Any) -> Any:
    """Any operand as a new, clean array."""
    return np.array(cleaned(value) if hasattr(value, "dtype") else value)


def _unusual(dtype: Any) -> bool:
    """Whether these are short floats, or the numbers of pandas that can be NA."""
    return dtype.kind == "f" or (dtype.kind in "iu" and not isinstance(dtype, np.dtype))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
