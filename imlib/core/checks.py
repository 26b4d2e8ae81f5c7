"""Turn what users pass into clean arrays, or say what is wrong with it."""

import math
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from imlib.core.display import counted

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None
Kind: TypeAlias = Literal["number", "finite", "positive", "nonnegative", "count", "whole", "size"]

MAX_VALUES = 10**9
"""The most values in one argument or one result: 8 GB."""

MAX_SIZE = 1e295
"""The largest observation, so that no sum overflows."""

MAX_COUNT = 1e15
"""The largest count. Floats skip whole numbers soon after it."""

# Every test is false for NaN.
_KINDS: dict[Kind, tuple[Callable[[Array], Mask], str]] = {
    "number": (lambda x: x == x, "a number"),
    "finite": (np.isfinite, "finite"),
    "positive": (lambda x: (x > 0) & (x < np.inf), "positive and finite"),
    "nonnegative": (lambda x: (x >= 0) & (x < np.inf), "finite and not negative"),
    "count": (lambda x: (x >= 0) & (x <= MAX_COUNT), "a count from 0 to 1e15"),
    "whole": (
        lambda x: (x >= 0) & (x <= MAX_COUNT) & (x == np.floor(x)),
        "a whole number from 0 to 1e15",
    ),
    "size": (
        lambda x: (x >= 2) & (x <= MAX_VALUES) & (x == np.floor(x)),
        "a whole number from 2 to 1e9",
    ),
}


class DataError(ValueError):
    """The data, rather than a setting, allow no answer.

    Attributes
    ----------
    reason : str
        The message, without the position.
    failed : ndarray of bool
        Which data sets of the batch are at fault.
    """

    reason: str
    failed: Mask


def _data_error(reason: str, position: str, failed: Mask) -> DataError:
    error = DataError(reason + position)
    error.reason, error.failed = reason, failed
    return error


def first_index(mask: Mask) -> str:
    """The position of the first true value, as one would type it between brackets."""
    return ", ".join(str(i) for i in np.unravel_index(mask.argmax(), mask.shape))


def which_data_sets(mask: Mask, labels: Sequence[str] | None = None) -> str:
    """Name the marked data sets of a batch."""
    count = np.count_nonzero(mask)
    others = f" and {count - 1:,} more" if count > 1 else ""
    first = labels[int(mask.argmax())] if labels else f"the data set at index {first_index(mask)}"
    return first + others


def require(ok: ArrayLike, reason: str) -> None:
    """Refuse the data sets where `ok`, which has the batch's shape, is false."""
    failed = ~np.asarray(ok)
    if failed.any():
        raise _data_error(reason, f" ({which_data_sets(failed)})" if failed.ndim else "", failed)


def require_values(ok: Mask, name: str, values: Array, allowed: str) -> None:
    """Refuse the elements of an argument where `ok` is false, quoting the first."""
    if not ok.all():
        failed = ~np.asarray(ok)
        value = np.broadcast_to(values, failed.shape).flat[failed.argmax()]
        element = f"{name}[{first_index(failed)}]" if failed.ndim else "it"
        shown = "missing (NaN)" if np.isnan(value) else f"{value:.15g}"
        raise _data_error(f"{name} must be {allowed}", f", but {element} is {shown}", failed)


def require_size(name: str, size: int, limit: int = MAX_VALUES, unit: str = "values") -> None:
    """Refuse a job above its stated limit."""
    if size > limit:
        raise ValueError(f"{name} has {size:,} {unit}; the limit is {limit:,}")


def floats(name: str, value: Any) -> Array:
    """`value` as float64, with NaN for each kind of missing value."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be numbers in rows of equal length") from error
    require_size(name, array.size)
    kind = array.dtype.kind
    if kind not in "biufO" or (kind == "O" and any(isinstance(v, str) for v in array.flat)):
        found = {"c": "complex numbers", "M": "dates", "m": "durations"}.get(kind, "text")
        raise ValueError(f"{name} must hold real numbers, not {found}")
    try:
        if kind == "O":  # pandas' NA has no float
            cells = [np.nan if type(v).__name__ == "NAType" else v for v in array.flat]
            array = np.array(cells, float).reshape(array.shape)
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from error
    # Asking for the attribute spares everyone else the import of numpy.ma.
    rows = value if array.ndim > 1 and isinstance(value, list | tuple) else [value]
    if any(hasattr(row, "recordmask") for row in rows):
        return np.where(np.ma.asarray(value).mask, np.nan, array)
    return array


def snap(array: Array) -> Array:
    """Make whole the numbers that miss it by rounding alone, as 0.07 * 100 does."""
    nearest = np.rint(array)
    if (nearest == array).all():
        return array
    with np.errstate(invalid="ignore"):
        slack = np.minimum(1e-14 * np.abs(nearest), 1e-3)
        return np.where(np.abs(array - nearest) <= slack, nearest, array)


def values(name: str, value: ArrayLike, kind: Kind = "finite") -> Array:
    """An elementwise argument: a summary, a count or a setting."""
    array = floats(name, value)
    if kind in ("count", "whole", "size"):
        array = snap(array)
    test, allowed = _KINDS[kind]
    require_values(test(array), name, array, allowed)
    return array


def common_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The shape that these named shapes broadcast to."""
    distinct = set(shapes.values())
    if len(distinct) == 1:
        return distinct.pop()
    try:
        shape = np.broadcast_shapes(*distinct)
    except ValueError:
        found = " and ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise ValueError(f"shapes must match or broadcast, but {found}") from None
    require_size(" with ".join(shapes), math.prod(shape))
    return shape


def broadcast(**arrays: Array) -> list[Array]:
    """The arrays at one shape, as views."""
    shape = common_shape({name: array.shape for name, array in arrays.items()})
    return [a if a.shape == shape else np.broadcast_to(a, shape) for a in arrays.values()]


def samples(
    data: Mapping[str, ArrayLike],
    *,
    axis: int,
    nan_policy: str,
    least: int,
    kind: Kind = "finite",
    paired: bool = False,
) -> list[Array]:
    """Named samples, each with its observations on the last axis and one batch shape before it.

    Omitted observations stay in place as NaN, since each data set of a batch may lose a different
    number. Paired samples lose them together. Each data set must keep `least` observations.
    """
    omit = choice("nan_policy", nan_policy, ("raise", "omit")) == "omit"
    arrays = {name: _sample(name, value, axis, omit, kind) for name, value in data.items()}
    enough = counted(least, "observation")
    lengths = {name: array.shape[-1] for name, array in arrays.items()}
    if paired and len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"paired samples must be equally long along axis {axis}, but {found}")
    batch = common_shape({f"the batch of {name}": a.shape[:-1] for name, a in arrays.items()})
    for name, array in arrays.items():
        if lengths[name] < least:
            raise ValueError(
                f"{name} needs at least {enough} along axis {axis}, but has {lengths[name]}"
            )
        if array.shape[:-1] != batch:
            require_size(name, math.prod(batch) * lengths[name])
            arrays[name] = np.broadcast_to(array, (*batch, lengths[name]))
    if omit:
        if paired:
            missing = np.any([np.isnan(array) for array in arrays.values()], axis=0)
            arrays = {name: np.where(missing, np.nan, array) for name, array in arrays.items()}
        for name, array in arrays.items():
            require(
                np.count_nonzero(array == array, axis=-1) >= least,
                f"{name} needs at least {enough} once missing values are omitted",
            )
    return list(arrays.values())


def _sample(name: str, value: ArrayLike, axis: int, omit: bool, kind: Kind) -> Array:
    array = np.atleast_1d(floats(name, value))
    if not isinstance(axis, numbers.Integral) or not -array.ndim <= axis < array.ndim:
        raise ValueError(
            f"axis must be an integer from {-array.ndim} to {array.ndim - 1} "
            f"for {name} of shape {array.shape}, but it is {axis!r}"
        )
    test, allowed = _KINDS[kind]
    if not (np.abs(array) <= MAX_SIZE).all() or (kind != "finite" and not test(array).all()):
        missing = np.isnan(array)
        require_values(test(array) | missing, name, array, allowed)
        require_values(~(np.abs(array) > MAX_SIZE), name, array, f"at most {MAX_SIZE:g} in size")
        if not omit:
            advice = "free of missing values unless nan_policy='omit'"
            require_values(~missing, name, array, advice)
    return array if axis in (-1, array.ndim - 1) else np.moveaxis(array, axis, -1)


def choice(name: str, value: str, options: Collection[str]) -> str:
    """One of a few named options."""
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(repr(option) for option in options)
        raise ValueError(f"{name} must be one of {listed}, but it is {value!r}")
    return value


def flag(name: str, value: bool) -> bool:
    """True or False. Anything else, such as the text "False", is a slip."""
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, but it is {value!r}")
    return bool(value)


def level(value: float, name: str = "level") -> float:
    """A confidence level."""
    array = floats(name, value)
    if array.ndim or not 0 < float(array) < 1:
        raise ValueError(
            f"{name} must be one number strictly between 0 and 1, such as 0.95, but it is {value}"
        )
    return float(array)


def whole(name: str, value: float, low: int, high: int) -> int:
    """A whole-number setting, which may be written as 1e6."""
    number = float(snap(np.array(value, float))) if isinstance(value, numbers.Real) else math.nan
    if not low <= number <= high or number != int(number):
        raise ValueError(
            f"{name} must be a whole number from {low:,} to {high:,}, but it is {value!r}"
        )
    return int(number)


def pair(name: str, value: Any, form: str = "(low, high)") -> tuple[Any, Any]:
    """The two halves of an argument such as ``se=(1, 1)``."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a pair {form}, but it is {value!r}") from None
    return first, second


def ends(name: str, value: Any, form: str = "(low, high)") -> list[Array]:
    """The two ends of a range, or of an array of ranges, at one shape."""
    low, high = (values(name, end, "number") for end in pair(name, value, form))
    low, high = broadcast(low=low, high=high)
    if (low > high).any():
        raise ValueError(f"{name} must have low ≤ high, but it is {value!r}")
    return [low, high]


def bounds(name: str, value: Any) -> tuple[float, float]:
    """The ends of a range. None stands for no bounds at all, or for none on one side."""
    given = (None, None) if value is None else pair(name, value)
    low, high = (
        np.asarray(side * math.inf) if end is None else values(name, end, "number")
        for side, end in zip((-1, 1), given, strict=True)
    )
    if low.ndim or high.ndim or not low < high:
        raise ValueError(f"{name} must be two numbers with low < high, but it is {value!r}")
    return float(low), float(high)


def generator(rng: Seed) -> np.random.Generator:
    """A random generator from a seed, a generator or None."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng must be a whole number from 0, a NumPy Generator or None, but it is {rng!r}"
        ) from None
