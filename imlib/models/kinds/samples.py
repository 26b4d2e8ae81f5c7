"""Check a user's observations, their censoring and their weights."""

from typing import Any, NamedTuple

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.models.evaluation.families import Family


class Sample(NamedTuple):
    """Observations that share a family. Each lies above `low` and at most at `high`, or at both.

    A missing one keeps its place beside its covariates, with a weight of 0.
    """

    name: str
    low: Array
    high: Array
    weights: Array


def samples(
    data: Any, form: Any, arrays: list[Any], nan_policy: str, options: dict[str, Any]
) -> list[Sample]:
    """One sample for each family of a model's `form`. `options` has `fit`'s other arrays."""
    several, families = form
    covariates = any(array.size > 1 for array in arrays)
    if not several:
        return [_sample("data", data, families[0], covariates, nan_policy, options)]
    for name, value in {"data": data, **options}.items():
        if not (isinstance(value, tuple | list) and len(value) == len(families) > 0):
            raise ValueError(
                f"{name} must be a tuple of {len(families)} samples, one for each distribution of "
                "the model"
            )
    found = []
    for index, family in enumerate(families):
        own = {name: value[index] for name, value in options.items() if value[index] is not None}
        found.append(_sample(f"data[{index}]", data[index], family, covariates, nan_policy, own))
    return found


def _sample(
    name: str, data: Any, family: Family, covariates: bool, nan_policy: str, options: dict[str, Any]
) -> Sample:
    ready_made = type(data).__name__ == "CensoredData"
    if ready_made:
        data, options = _unpacked(name, data, covariates, options)
    kind: checks.Kind = "count" if family.poisson else "finite"
    (y,) = checks.samples({name: data}, axis=0, nan_policy=nan_policy, least=1, kind=kind)
    if y.ndim > 1:
        raise ValueError(
            f"{name} must be one-dimensional, but it has shape {np.shape(data)}. For several "
            "samples, the model returns a tuple of distributions"
        )
    present = y == y
    if family.discrete and not family.poisson:
        allowed = f"whole numbers for the distribution {family.name}"
        checks.require_values((y == np.floor(y)) | ~present, name, y, allowed)
    given = {key: _column(key, value, name, y.size) for key, value in options.items()}
    right, left = (given.get(f"{side}_censored", 0) == 1 for side in ("right", "left"))
    upper = given.get("upper", y)
    checks.require_values(~(upper < y), "upper", upper, f"at least as large as {name}")
    once = np.asarray(1 * right + 1 * left + (upper > y) <= 1)
    checks.require_values(once, name, y, "censored in only one way")
    weights = np.where(present, given.get("weights", 1.0), 0)
    checks.require(weights.any(), "weights must not all be 0")
    filler = y[present][0]
    low, high = np.where(left, -np.inf, y), np.where(right, np.inf, upper)
    return Sample(name, np.where(present, low, filler), np.where(present, high, filler), weights)


def _column(key: str, value: Any, name: str, size: int) -> Array:
    array = np.atleast_1d(checks.values(key, value, "whole" if key == "weights" else "number"))
    if array.shape != (size,):
        raise ValueError(
            f"{key} must have one value for each of the {size:,} observations of {name}, but it "
            f"has shape {array.shape}"
        )
    if key.endswith("censored"):
        checks.require_values((array == 0) | (array == 1), key, array, "True or False")
    return array


def _unpacked(
    name: str, data: Any, covariates: bool, options: dict[str, Any]
) -> tuple[Array, dict[str, Any]]:
    """SciPy's `CensoredData` as values and options. SciPy has no public way to read it."""
    parts = [data._uncensored, data._left, data._right, data._interval[:, 0]]
    kinds = np.repeat(np.arange(4), [len(part) for part in parts])
    if options.keys() - {"weights"}:
        raise ValueError(f"{name} is a CensoredData, so it takes no other argument on censoring")
    if (covariates or options) and np.ptp(kinds):
        raise ValueError(
            f"{name} is a CensoredData, which sorts the observations by their censoring and so "
            "parts them from their covariates and weights. Give the values as an array, with "
            "right_censored, left_censored or upper"
        )
    upper = np.concatenate([*parts[:3], data._interval[:, 1]])
    flags = {"left_censored": kinds == 1, "right_censored": kinds == 2}
    return np.concatenate(parts), options | flags | {"upper": upper}
