"""One worker's share of a coverage study: simulate chunks, and count what each method does."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from imlib.core.checks import Array, DataError
from imlib.core.inference import Inference
from imlib.core.search import Rows

Infer: TypeAlias = Callable[[Any], Inference]

# Lengths are counted in bins 0.27% wide, which gives their median in flat memory.
_BINS_PER_DOUBLING = 256
_MAX_REASONS = 5


class Tally:
    """Running totals for one method at one point of the grid."""

    def __init__(self, levels: int) -> None:
        self.size = self.failures = 0
        self.hits = np.zeros((3, levels), np.int64)  # two-sided, upper, lower
        self.length_sums = np.zeros((2, levels))  # of lengths, and of their squares
        self.length_bins: list[Counter[float]] = [Counter() for _ in range(levels)]
        self.reasons: list[str] = []

    def add(self, other: "Tally") -> None:
        """Include another tally."""
        self.size += other.size
        self.hits += other.hits
        with np.errstate(over="ignore"):
            self.length_sums += other.length_sums
        for mine, theirs in zip(self.length_bins, other.length_bins, strict=True):
            mine.update(theirs)
        self.add_failures(other.failures, other.reasons)

    def add_failures(self, count: int, reasons: list[str]) -> None:
        """Count data sets that got no answer, and keep the first few reasons."""
        self.failures += count
        self.reasons = list(dict.fromkeys(self.reasons + reasons))[:_MAX_REASONS]

    @np.errstate(all="ignore")
    def add_lengths(self, level: int, lengths: Array) -> None:
        """Include the lengths of regions at the level with this index."""
        self.length_sums[:, level] += lengths.sum(), np.square(lengths).sum()
        bins, counts = np.unique(np.rint(_BINS_PER_DOUBLING * np.log2(lengths)), return_counts=True)
        self.length_bins[level].update(dict(zip(bins.tolist(), counts.tolist(), strict=True)))

    @np.errstate(all="ignore")
    def length_summary(self) -> Array:
        """The mean length, its standard error and the median, by level; inf with no answers."""
        answered = self.size - self.failures
        if not answered:
            return np.full((3, len(self.length_bins)), np.inf)
        mean, square = self.length_sums / answered
        variance = np.where(square < np.inf, np.maximum(square - mean**2, 0), np.inf)
        medians = []
        for counter in self.length_bins:
            bins, counts = np.array(sorted(counter.items())).T
            medians.append(bins[np.searchsorted(counts.cumsum(), answered / 2)])
        median = np.exp2(np.array(medians) / _BINS_PER_DOUBLING)
        return np.array([mean, np.sqrt(variance / answered), median])


class _Misuse(ValueError):
    """A mistake in how the study is set up, which no choice of data sets would avoid."""


@dataclass(frozen=True)
class Job:
    """A whole study's settings. Called with a point's index and some chunks, it tallies them."""

    simulate: Callable[..., Any]
    methods: tuple[Infer, ...]
    points: tuple[Any, ...] | None
    truths: tuple[float, ...]
    levels: tuple[float, ...]
    total: int
    chunk_size: int
    seed: int
    lengths: bool | str
    vectorized: bool

    def __call__(self, task: tuple[int, range]) -> list[Tally]:
        point, chunks = task
        setting = () if self.points is None else (self.points[point],)
        tallies = [Tally(len(self.levels)) for _ in self.methods]
        for chunk in chunks:
            size = min(self.chunk_size, self.total - chunk * self.chunk_size)
            rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(point, chunk)))
            data = self.simulate(rng, size, *setting)
            for infer, tally in zip(self.methods, tallies, strict=True):
                self._tally_chunk(infer, data, size, self.truths[point], tally)
        return tallies

    def in_worker(self, task: tuple[int, range]) -> list[Tally]:
        """The same, in a process of its own."""
        # A new process on Linux hands freed memory back after every chunk and faults it in again,
        # which costs up to a third of its time. Once it has freed one large block, it keeps more.
        np.empty(2**23, np.uint8)
        return self(task)

    def _tally_chunk(self, infer: Infer, data: Any, size: int, truth: float, tally: Tally) -> None:
        """Count a chunk, setting aside the data sets on which the method fails."""
        pending = [np.arange(size)] if self.vectorized else list(np.arange(size)[::-1, None])
        unexplained = 0
        while pending:
            rows = pending.pop()
            if self.vectorized:
                subset = data if rows.size == size else _take(data, rows, size)
            else:
                subset = _take(data, rows[0], size)
                if size > 1 and _same(subset, data):
                    raise ValueError(f"simulate must return size = {size} data sets, one per row")
            try:
                self._count(infer(subset), rows.size, truth, tally)
            except _Misuse as error:
                raise ValueError(*error.args) from None
            except (ValueError, ArithmeticError, RuntimeError) as error:
                failed = _culprits(error, rows.size)
                if not failed.any():
                    pending += np.array_split(rows, 2)
                    continue
                explained = isinstance(error, DataError) and error.failed.ndim >= self.vectorized
                unexplained += not explained
                if unexplained == size > 1 or unexplained == self.total:
                    raise  # It is the call that is wrong, whatever the data.
                tally.add_failures(int(failed.sum()), [getattr(error, "reason", str(error))])
                if not failed.all():
                    pending.append(rows[~failed])
        tally.size += size

    def _count(self, result: Inference, size: int, truth: float, tally: Tally) -> None:
        expected = (size,) if self.vectorized else ()
        if not isinstance(result, Inference):
            raise _Misuse(f"infer must return an Inference, but returned {type(result).__name__}")
        if result.shape != expected:
            raise _Misuse(
                f"infer must return a batch of shape {expected}, but returned {result.shape}; "
                "with one data set per row, pass axis=-1"
            )
        try:
            result.significance.require_resolution(1 - max(self.levels), "two-sided")
        except ValueError as error:
            raise _Misuse(*error.args) from None
        pvalues = np.reshape(result.significance.pvalues(np.asarray(truth)), (3, size))
        lengths = list(self._lengths(result)) if self.lengths else []
        for index, level in enumerate(self.levels):
            tally.hits[:, index] += [np.count_nonzero(side > 1 - level) for side in pvalues]
        for index, values in enumerate(lengths):
            tally.add_lengths(index, values)

    def _lengths(self, result: Inference) -> Iterator[Array]:
        if self.lengths == "log" and result.significance.space.low < 0:
            raise _Misuse("lengths='log' needs a parameter that cannot be negative")
        for level in self.levels:
            low, high = map(np.ravel, result.interval(level))
            with np.errstate(all="ignore"):
                if self.lengths == "log":
                    low, high = np.log(low), np.log(high)
                lengths = np.where(low < high, high - low, 0.0)
            yield lengths


def _culprits(error: Exception, size: int) -> Any:
    """Which of `size` data sets an error blames; none if it doesn't say."""
    if size == 1:
        return np.ones(1, bool)
    if isinstance(error, DataError) and error.failed.shape[:1] == (size,):
        return error.failed.reshape(size, -1).any(axis=1)
    return np.zeros(size, bool)


def _take(data: Any, rows: Rows, size: int) -> Any:
    """Some of the `size` data sets, in the form that `simulate` gave them."""
    if isinstance(data, dict):
        return {name: _take(part, rows, size) for name, part in data.items()}
    if isinstance(data, tuple) or (isinstance(data, list) and len(data) != size):
        parts = [_take(part, rows, size) for part in data]
        return data._make(parts) if hasattr(data, "_make") else type(data)(parts)
    if isinstance(data, list):  # Its data sets may differ in size.
        return [data[row] for row in rows] if np.ndim(rows) else data[rows]
    shape = np.shape(data)
    return np.take(data, rows, axis=shape.index(size)) if size in shape else data


def _same(taken: Any, data: Any) -> bool:
    """Whether `_take` found nothing to take from, so that every data set would be the whole."""
    if type(taken) is type(data) and isinstance(data, dict | tuple | list):
        keys = data if isinstance(data, dict) else range(len(data))
        return len(taken) == len(data) and all(_same(taken[key], data[key]) for key in keys)
    return taken is data
