"""One worker's share of a coverage study: simulate chunks, and count what each method does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from imlib.core.checks import Array, DataError
from imlib.core.inference import Inference
from imlib.core.search import Rows
from imlib.coverage.tally import Tally

Infer: TypeAlias = Callable[[Any], Inference]


class SetupError(ValueError):
    """A mistake in how the study is set up, which no choice of data sets would avoid."""


@dataclass(frozen=True)
class Job:
    """A whole study's settings. Called with a point's index and some chunks, it tallies them."""

    simulate: Callable[..., Any]
    methods: tuple[Infer, ...]
    points: tuple[Any, ...] | None
    truths: Array
    levels: Array
    total: int
    chunk_size: int
    seed: int
    lengths: bool | str
    vectorized: bool

    def __call__(self, task: tuple[int, range]) -> tuple[tuple[int, range], list[Tally]]:
        point, chunks = task
        setting = () if self.points is None else (self.points[point],)
        tallies = [Tally(self.levels.size) for _ in self.methods]
        for chunk in chunks:
            size = min(self.chunk_size, self.total - chunk * self.chunk_size)
            rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(point, chunk)))
            data = self.simulate(rng, size, *setting)
            for infer, tally in zip(self.methods, tallies, strict=True):
                self._tally_chunk(infer, data, size, self.truths[point], tally)
        was_split = not self.vectorized or any(tally.failures for tally in tallies)
        if was_split and isinstance(data, tuple | dict):
            # A shared covariate can be as long as a chunk by chance, but not at two sizes.
            other = 3 if size == 2 else 2
            _take(self.simulate(rng, other, *setting), np.arange(other), other)
        return task, tallies

    def in_worker(self, task: tuple[int, range]) -> tuple[tuple[int, range], list[Tally]]:
        """The same, in a process of its own."""
        # A new process on Linux hands freed memory back after every chunk and faults it in again,
        # which costs a fifth of its time. Once it has freed one large block, it keeps more.
        np.empty(2**23, np.uint8)
        return self(task)

    def _tally_chunk(self, infer: Infer, data: Any, size: int, truth: Array, tally: Tally) -> None:
        """Count a chunk, setting aside the data sets on which the method fails."""
        # Each entry is the indices of a batch, or the index of one data set.
        pending: list[Rows] = [np.arange(size)] if self.vectorized else list(np.arange(size)[::-1])
        unexplained = 0
        while pending:
            rows = pending.pop()
            subset = data if rows.shape == (size,) else _take(data, rows, size)
            try:
                self._count(infer(subset), rows.shape, truth, tally)
            except SetupError:
                raise
            except (ValueError, ArithmeticError, RuntimeError) as error:
                marks = error.failed if isinstance(error, DataError) else np.False_
                blames_data = marks.any() and marks.shape[: rows.ndim] == rows.shape
                if rows.size > 1 and not blames_data:
                    pending += np.array_split(rows, 2)
                    continue
                unexplained += not blames_data
                if unexplained == size > 1 or unexplained == self.total:
                    raise  # It is the call that is wrong, whatever the data.
                rest = np.ravel(rows)[~marks.reshape(rows.size, -1).any(axis=1) & blames_data]
                tally.add_failures(rows.size - rest.size, [getattr(error, "reason", str(error))])
                if rest.size:
                    pending.append(rest)
        tally.size += size

    def _count(self, result: Inference, shape: tuple[int, ...], truth: Array, tally: Tally) -> None:
        if not isinstance(result, Inference):
            raise SetupError(f"infer must return an Inference, not {type(result).__name__}")
        if result.shape != shape:
            raise SetupError(
                f"infer must return a batch of shape {shape}, but returned {result.shape}; "
                "with one data set per row, pass axis=-1"
            )
        significance = result.significance
        if self.lengths == "log" and significance.space.low < 0:
            raise SetupError("lengths='log' needs a parameter that cannot be negative")
        try:
            significance.require_resolution(1 - self.levels.max(), "two-sided")
        except ValueError as error:
            raise SetupError(*error.args) from None
        # Nothing is counted until everything that can fail has been computed.
        pvalues = significance.pvalues(np.asarray(truth))
        regions = [result.interval(level) for level in self.levels if self.lengths]
        for index, level in enumerate(self.levels):
            tally.hits[:, index] += [np.count_nonzero(side > 1 - level) for side in pvalues]
        with np.errstate(all="ignore"):
            for index, region in enumerate(regions):
                low, high = np.log([*region]) if self.lengths == "log" else region
                tally.add_lengths(index, np.where(low < high, high - low, 0.0))


def _take(data: Any, rows: Rows, size: int) -> Any:
    """Some of the `size` data sets, in the form that `simulate` gave them."""
    if isinstance(data, dict):
        return {name: _take(part, rows, size) for name, part in data.items()}
    if isinstance(data, tuple):
        return getattr(data, "_make", tuple)(_take(part, rows, size) for part in data)
    if not isinstance(data, list) and not np.ndim(data):
        return data
    if len(data) != size:
        raise SetupError(
            f"simulate must return size = {size} data sets, one per row of every array or list, "
            f"but one has {len(data)} rows. Let infer itself refer to what all data sets share"
        )
    if isinstance(data, list):  # Its data sets may differ in size.
        return [data[row] for row in rows] if rows.ndim else data[rows]
    return getattr(data, "iloc", data)[rows]
