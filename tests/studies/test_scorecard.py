import pytest

from imlib.studies import scorecard


@pytest.fixture(scope="module")
def card():
    return scorecard.scorecard(rng=20)


def test_lists_every_printed_number(card):
    counts = {row.pop("source"): sum(row.values()) for row in scorecard.totals(card).rows}
    assert counts == {
        "paper Table 1": 40,
        "paper §5.2.2": 6,
        "talk, uniform example": 8,
        "talk Table 3": 27,
    }


def test_finds_what_does_not_reproduce(card):
    missed = set(card.where(verdict="not reproduced")["what"])
    known = {f"im, ψ = 0, n = {n}" for n in (2, 5, 10, 50)} | {"rats, marginal IM, upper end"}
    assert known <= missed
    assert len([what for what in missed - known if "second order" not in what]) <= 1
    assert any("(5.7)" in what for what in card.where(verdict="fails")["what"])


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
