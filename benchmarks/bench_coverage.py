"""Coverage studies: a second worker, and memory up to 10⁸ data sets."""

from collections.abc import Iterator

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling


def gamma_study(workers: int) -> float:
    """r* for the gamma mean, on five million samples of five."""
    return imlib.coverage(
        lambda rng, size: rng.gamma(2, 0.5, (size, 5)),
        lambda x: imlib.gamma_mean(x, method="rstar", axis=-1),
        truth=1,
        n_resamples=5 * 10**6,
        rng=1,
        workers=workers,
        progress=False,
    ).two_sided


def normal_study(total: int) -> float:
    """The z-interval, which leaves little but the study's own cost."""
    return imlib.coverage(
        lambda rng, size: rng.normal(size=(size, 1)),
        lambda x: imlib.normal_mean(x, sigma=1, axis=-1),
        truth=0,
        n_resamples=total,
        rng=1,
        progress=False,
    ).two_sided


def run() -> Iterator[Comparison | Scaling]:
    """Time the studies, after checking that the split changes nothing."""
    assert gamma_study(2) == gamma_study(1)
    yield compare(
        "`coverage` of r*, 5 million gamma samples, two workers",
        lambda: gamma_study(2),
        "one worker",
        lambda: gamma_study(1),
        target=1.7,
    )
    yield scaling(
        "`coverage`, from 10⁷ data sets", lambda: normal_study(10**7), lambda: normal_study(10**8)
    )
