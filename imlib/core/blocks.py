"""The one loop over blocks of a long job, so that temporaries stay in the processor's cache."""


def blocks(count: int, width: int = 1, values: int = 12_000) -> list[slice]:
    """Slices that cover `count` rows of `width` values each, about `values` values at a time.

    >>> blocks(5, width=3, values=6)
    [slice(0, 2, None), slice(2, 4, None), slice(4, 5, None)]
    """
    step = max(values // max(width, 1), 1)
    return [slice(first, min(first + step, count)) for first in range(0, count, step)]
