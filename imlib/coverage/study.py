"""Coverage studies: simulate data sets, and count how often each method's region is right."""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.progress import progress as progress_bar
from imlib.coverage.job import Infer, Job
from imlib.coverage.result import Coverage
from imlib.coverage.tally import Tally

MAX_DATA_SETS = 10**10
MAX_GRID = 10_000
MAX_LEVELS = 1_000


def coverage(
    simulate: Callable[..., Any],
    infer: Infer | Mapping[str, Infer],
    *,
    truth: ArrayLike | Callable[[Any], float],
    levels: ArrayLike = 0.95,
    grid: Iterable[Any] | None = None,
    n_resamples: int = 10_000,
    rng: Seed = None,
    workers: int | Callable[..., Iterable[Any]] = 1,
    lengths: bool | str = False,
    vectorized: bool = True,
    chunk_size: int = 2_500,
    progress: bool = True,
) -> Coverage:
    """Measure by simulation how often regions and one-sided limits hold the true value.

    It needs only the p-values at the truth, so it inverts nothing unless asked for lengths. A
    data set on which a method fails counts as a miss, and is reported.

    Parameters
    ----------
    simulate : callable
        ``simulate(rng, size)`` returns `size` data sets: an array or a list with one data set per
        row, or a tuple or dict of such. With `grid` it is ``simulate(rng, size, point)``. An array
        that all data sets share, such as a covariate, belongs in `infer` instead.
    infer : callable, or dict of them by name
        ``infer(data)`` returns one batched `Inference`. Every method sees the same data.
    truth : float, array_like or callable
        The true ψ. With `grid`, it may be one value per point, or a function of the point.
    levels : float or array_like
        The confidence levels.
    grid : iterable, optional
        Settings at which to repeat the study, such as values of a nuisance parameter.
    n_resamples : int
        The number of data sets at each point, up to 10¹⁰.
    rng : int, Generator or None
        The seed. Each chunk has its own stream, so the result is the same for any `workers`.
    workers : int or map-like callable
        A number of processes (−1 for one per core), or a callable such as ``pool.map`` or Dask's
        ``client.map``.
    lengths : bool or "log"
        Also measure the two-sided regions: high − low, or with "log", log(high/low).
    vectorized : bool
        False if `infer` takes one data set at a time, as `from_model` does.
    chunk_size : int
        How many data sets are in memory at once. Lower it for large or slow data sets; the random
        streams depend on it.
    progress : bool
        Whether a run of more than two seconds shows a progress bar.

    Examples
    --------
    >>> import imlib
    >>> study = imlib.coverage(
    ...     lambda rng, size: rng.normal(3, 2, (size, 5)),
    ...     lambda x: imlib.normal_mean(x, axis=-1),
    ...     truth=3, levels=[0.9, 0.95], rng=1,
    ... )
    >>> bool(all(abs(study.two_sided - study.levels) < 3 * study.standard_error()))
    True
    """
    methods = dict(infer) if isinstance(infer, Mapping) else {"": infer}
    if not callable(simulate):
        raise ValueError(f"simulate must be a function of (rng, size), but it is {simulate!r}")
    if not methods or not all(map(callable, methods.values())):
        raise ValueError(f"infer must be a function or a dict of functions, but it is {infer!r}")
    points = None
    if grid is not None:
        points = tuple(islice(grid, MAX_GRID + 1)) if np.iterable(grid) else ()
        if not 0 < len(points) <= MAX_GRID:
            raise ValueError(f"grid must be a list of settings; the limit is {MAX_GRID:,} of them")
    levels = checks.values("levels", levels).copy()
    if levels.ndim > 1 or not 0 < levels.size <= MAX_LEVELS:
        raise ValueError(f"levels must be a number or a list of 1 to {MAX_LEVELS:,} of them")
    total = checks.whole("n_resamples", n_resamples, 1, MAX_DATA_SETS)
    if lengths not in (False, True, "log"):
        raise ValueError(f"lengths must be False, True or 'log', but it is {lengths!r}")
    job = Job(
        simulate,
        tuple(methods.values()),
        points,
        _truths(truth, points),
        np.array([checks.level(level, "levels") for level in levels.flat]),
        total,
        checks.whole("chunk_size", chunk_size, 1, checks.MAX_VALUES),
        int(checks.generator(rng).integers(2**63)),
        lengths,
        checks.flag("vectorized", vectorized),
    )
    count = len(job.truths)
    chunks = range(-(-total // job.chunk_size))
    # Tasks grow in length as fast as in number. Sending them then costs little, and a map that
    # takes them all at once needs little memory.
    bundle = math.ceil(math.sqrt(count * len(chunks)) / 2)
    tasks = [(point, chunks[i : i + bundle]) for point in range(count) for i in chunks[::bundle]]
    tallies = [[Tally(levels.size) for _ in range(count)] for _ in methods]
    arrived = {}
    bar = progress_bar(total * count, "data sets", show=checks.flag("progress", progress))
    with bar, closing(_run(job, tasks, workers)) as parts:
        # A map may finish tasks in any order. Adding them in one order keeps the sums the same.
        for task in tasks:
            while task not in arrived:
                done, arrived[done] = next(parts)
            for row, more in zip(tallies, arrived.pop(task), strict=True):
                row[task[0]].add(more)
            bar.update(more.size)
        next(parts, None)  # joblib warns if it is closed before its end.
    names = tuple(methods) if isinstance(infer, Mapping) else None
    return Coverage(np.array(tallies), names, points, levels, lengths)


def _truths(truth: Any, points: tuple[Any, ...] | None) -> Array:
    if callable(truth):
        if points is None:
            raise ValueError("truth must be a number unless grid is given, but it is a function")
        truth = [truth(point) for point in points]
    truths, count = checks.values("truth", truth), len(points or [None])
    if truths.shape not in ((), (count,)):
        raise ValueError(
            f"truth must be one number, or one per point of grid, but has shape {truths.shape}"
        )
    return np.broadcast_to(truths, count)


def _run(job: Job, tasks: list[tuple[int, range]], workers: Any) -> Any:
    """A generator of each task with its tallies. Closing it abandons the rest."""
    if callable(workers):
        return _through_map(job, tasks, workers)
    if not isinstance(workers, numbers.Integral) or workers not in (-1, *range(1, 1025)):
        raise ValueError(
            f"workers must be a number from 1 to 1,024, -1 for all cores, or a map-like "
            f"callable, but it is {workers!r}"
        )
    if workers == 1:
        return (job(task) for task in tasks)
    from joblib import Parallel, delayed

    # Tasks are bundled already. Left to bundle them again, joblib idles a worker near the end.
    parallel = Parallel(workers, return_as="generator", batch_size=1)
    return parallel(delayed(job.in_worker)(task) for task in tasks)


def _through_map(job: Job, tasks: list[tuple[int, range]], map_: Any) -> Iterator[Any]:
    from joblib import wrap_non_picklable_objects

    # The standard pickler can't send lambdas, or functions defined in a notebook.
    parts = map_(wrap_non_picklable_objects(job.in_worker, keep_wrapper=False), tasks)
    futures = [part for part in parts if hasattr(part, "cancel")] if isinstance(parts, list) else []
    try:
        yield from (future.result() for future in futures) if futures else parts
    finally:
        for future in futures:
            future.cancel()
