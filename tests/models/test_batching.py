"""However a model is written, evaluating many points at once gives what single calls give."""

import math
from collections import deque
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imlib
from imlib.models.evaluation.batching import Batched
from imlib.models.evaluation.families import split
from imlib.models.evaluation.parameters import Parameters
from imlib.models.kinds.independent import Independent
from imlib.models.kinds.samples import samples

# As many observations as coefficients and as points, so that a mixed-up axis raises no error.
X = np.array([[1, 0.5, -1], [1, -0.2, 0.3], [1, 2, 0.7]])
x, Y, GROUP = X[:, 1], np.array([0.3, -1, 2]), np.array([2, 0, 0])
FRAME = pd.DataFrame(X.round(), dtype="float32")


def in_place(a, b):
    mean = X @ b
    alias = mean
    mean += a
    return alias


def filled(a, b):
    mean = np.zeros(3)
    mean[:2] = b[:2]
    return mean + a


def forgiving(a, b):
    try:
        return math.exp(a)
    except TypeError:
        return b[0]


def added(a, b):
    a += 1
    return a * b


MEANS = {
    "replay": [
        lambda a, b: a + X @ b,
        lambda a, b: b @ X.T,
        lambda a, b: np.dot(X, b),
        lambda a, b: b[0] + b[-1] * x,
        lambda a, b: b[GROUP] + b[::-1],
        lambda a, b: b[[0, 0, 1]],
        lambda a, b: b.sum() + b.mean() * x + len(b),
        lambda a, b: (X * b).sum(axis=1),
        lambda a, b: b @ b + np.linalg.norm(b) * x,
        lambda a, b: sum(c * x**k for k, c in enumerate(b)),
        lambda a, b: np.where(a > 0, b, -b) + np.clip(a, 0, 0.5),
        lambda a, b: np.cumsum(b) + np.max(a * x) + np.append(b[:2], a),
        lambda a, b: np.outer(b, b)[0] + np.sort(b) + np.einsum("ij,j", X, b),
        lambda a, b: pd.Series(x) * a + b[0] * pd.Series(x),
        lambda a, b: X.dot(b),
        lambda a, b: FRAME @ b + FRAME[[2, 1, 0]].dot(b),
        lambda a, b: FRAME[1] * np.full(3, 1.0) * a,
        added,
    ],
    "stack": [
        lambda a, b: stats.norm.cdf(X @ b) * a,
        lambda a, b: np.asarray(b) * 2,
        lambda a, b: [a, b[0], b[2]],
        lambda a, b: 1 / np.array([a, b[0], b[2]]),
    ],
    "loop": [
        lambda a, b: math.exp(a) + b,
        lambda a, b: b if a > 0 else -b,
        lambda a, b: max(a, 0) + b,
        lambda a, b: float(a) * x,
        lambda a, b: np.asarray(b)[0] + a * x,
        lambda a, b: np.asarray(b).sum() * x,
        lambda a, b: np.asarray(b) - np.asarray(b).max(),
        lambda a, b: X @ np.array([a, b[0], b[1]]),
        lambda a, b: a if isinstance(a, float) else b[0],
        in_place,
        forgiving,
    ],
    None: [
        filled,
        lambda a, b: pd.DataFrame(X) @ b,
        lambda a, b: b[b > 0].sum() + len(b[b > 0]),
        lambda a, b: np.polyval(b, x),
    ],
}


@pytest.mark.parametrize(
    ("route", "mean"), [(route, mean) for route, means in MEANS.items() for mean in means]
)
def test_many_points_at_once(route, mean):
    points = np.random.default_rng(0).normal(size=(3, 4))
    expected = [stats.norm.logpdf(Y, mean(p[0], p[1:].copy())).sum() for p in points]
    with np.errstate(all="ignore"):
        parameters = Parameters({"a": 1, "b": np.ones(3)}, None)
        function = Batched("model", lambda a, b: stats.norm(mean(a, b)), parameters, split)
        model = Independent(function, samples(Y, function.form, [], "raise", {}), "raise")
        model.confirm(points)
        assert model.loglik(points) == pytest.approx(expected, rel=1e-12)
    assert route in (None, model.function.route)


def slope(mean):
    y = np.array([0.1, 1.3, 1.8, 3.4, 3.9])
    return imlib.from_model(
        y, lambda a, b: stats.logistic(mean(a, b)), start={"a": 0, "b": 0}, interest="b"
    )


def test_a_fit_is_repeated_if_its_route_proves_wrong():
    t = np.arange(5)
    expected = slope(lambda a, b: a + b * t).interval()
    found = slope(lambda a, b: a + b * t * (1 if isinstance(b, float) else 2)).interval()
    assert tuple(found) == pytest.approx(tuple(expected))


def test_a_numpy_model_is_called_twice_and_keeps_its_covariates():
    t, calls = np.arange(5.0), deque()
    result = slope(lambda a, b: calls.append(a) or a + b * t)
    expected = tuple(slope(lambda a, b: a + b * t).interval())
    t *= 2
    assert tuple(result.interval()) == expected and len(calls) == 2


def test_a_model_notices_a_change_in_an_object_that_it_could_not_copy():
    held = SimpleNamespace(t=np.arange(5.0))
    result = slope(lambda a, b: float(a) + b * held.t)
    held.t *= 2
    with pytest.raises(ValueError, match="has changed since the fit"):
        result.interval()


def test_a_fault_in_the_model_is_not_hidden():
    with pytest.raises(ZeroDivisionError):
        slope(lambda a, b: 1 / 0)
