import numpy as np
import pytest

import imlib


def test_the_talks_example():
    x = [-0.25, 0.45]
    conditional = imlib.uniform_location(x)
    unconditional = imlib.uniform_location(x, method="unconditional")
    assert tuple(conditional.interval(0.9)) == pytest.approx((-0.035, 0.235))
    assert tuple(unconditional.interval(0.9)) == pytest.approx((-0.242, 0.442), abs=5e-4)
    assert 0.3 in unconditional.interval(0.9)
    assert conditional.plausibility(0.3) == 0


@pytest.mark.parametrize("method", ["conditional", "unconditional"])
def test_covers_exactly_at_each_size(method):
    study = imlib.coverage(
        lambda rng, size, n: rng.uniform(1, 4, (size, n)),
        lambda x: imlib.uniform_location(x, width=3, method=method, axis=-1),
        truth=2.5,
        grid=[1, 2, 30],
        levels=[0.3, 0.9],
        rng=1,
    )
    for side in ("two_sided", "upper", "lower"):
        assert np.all(abs(getattr(study, side) - study.levels) < 4 * study.standard_error(side))


def test_a_sample_that_spans_the_width_fixes_the_centre():
    result = imlib.uniform_location([0.1, 0.4], width=0.3)  # 0.4 − 0.1 exceeds 0.3 by rounding
    assert tuple(result.interval()) == pytest.approx((0.25, 0.25))
    assert result.plausibility([0.25, 0.26]).tolist() == [1, 0]
    with pytest.raises(ValueError, match="x spans more than width"):
        imlib.uniform_location([0, 1.001])
