"""Time two ways of doing the same work, side by side.

Each ``bench_*.py`` defines ``run()``, which yields the rows made here.
"""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]


@dataclass(frozen=True)
class Comparison:
    """Seconds for imlib and for a peer, and the least ratio of the two that we aim for."""

    work: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None


@dataclass(frozen=True)
class Scaling:
    """Seconds and peak bytes at a usual size, and at a size `factor` times larger."""

    work: str
    seconds: tuple[float, float]
    memory: tuple[int, int]
    factor: float = 10


@dataclass(frozen=True)
class Timing:
    """Seconds for one method on a small data set, a large one, and each data set of a batch."""

    work: str
    seconds: tuple[float, ...]


def seconds(*works: Work, budget: float = 1.0) -> list[float]:
    """The median time of each, after a warm-up, taking turns so that drift hits all alike."""
    calls = [max(1, int(0.02 / _once(work, 1))) for work in works]
    times: list[list[float]] = [[] for _ in works]
    end = time.perf_counter() + budget
    while len(times[0]) < 3 or time.perf_counter() < end:
        for work, count, found in zip(works, calls, times, strict=True):
            found.append(_once(work, count))
    return [statistics.median(found) for found in times]


def compare(
    work: str,
    ours: Work,
    peer_name: str,
    peer: Work,
    *,
    target: float | None = None,
    peer_share: float = 1.0,
) -> Comparison:
    """Time both. A slow peer may do only `peer_share` of the work; its time is scaled up."""
    mine, theirs = seconds(ours, peer)
    return Comparison(work, mine, peer_name, theirs / peer_share, target)


def scaling(work: str, usual: Work, large: Work, factor: float = 10) -> Scaling:
    """Time and peak memory at two sizes."""
    small, big = seconds(usual, large, budget=0.3)
    return Scaling(work, (small, big), (peak_memory(usual), peak_memory(large)), factor)


def peak_memory(work: Work) -> int:
    """The most bytes that the work holds at once, NumPy's arrays included."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _once(work: Work, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - start) / count
