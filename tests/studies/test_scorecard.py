import pytest

from imlib.studies import scorecard


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (0.9504, 0, "reproduced"),
        (0.9507, 0, "last digit differs"),
        (0.9511, 0, "not reproduced"),
        (0.9534, 0.001, "reproduced"),
        (0.9536, 0.001, "not reproduced"),
    ],
)
def test_the_rule(value, error, expected):
    assert scorecard.verdict("0.950", value, error) == expected
