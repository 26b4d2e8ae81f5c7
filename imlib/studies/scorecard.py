"""The rule by which a printed number counts as reproduced. Serves `scorecard`."""


def verdict(printed: str, value: float, error_of_difference: float = 0.0) -> str:
    """Whether `value` reproduces a number, which is given as text so that it keeps its digits.

    Examples
    --------
    >>> verdict("97.2", 97.17), verdict("134.2", 134.253), verdict("0.962", 0.975, 0.002)
    ('reproduced', 'last digit differs', 'not reproduced')
    """
    unit, gap = 10.0 ** -len(printed.partition(".")[2]), abs(value - float(printed))
    if gap <= unit / 2 + 3 * error_of_difference:
        return "reproduced"
    return "last digit differs" if gap < unit else "not reproduced"
