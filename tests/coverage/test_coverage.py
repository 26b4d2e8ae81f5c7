import multiprocessing
import os
import select
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.pool import ThreadPool

import numpy as np
import pytest
from scipy import special, stats

import imlib


def settings(**changes):
    """A study made of lambdas, which the standard pickler refuses, as it does a notebook's."""
    return {
        "simulate": lambda rng, size, sigma: rng.normal(1, sigma, (size, 4)),
        "infer": {
            "t": lambda x: imlib.normal_mean(x, axis=-1),
            "z": lambda x: imlib.normal_mean(x, sigma=1, axis=-1),
        },
        "truth": 1,
        "grid": [1, 2],
        "levels": [0.8, 0.95],
        "lengths": True,
        "rng": 1,
    } | changes


def numbers(study):
    names = "two_sided", "upper", "lower", "mean_length", "median_length", "failures"
    return [np.asarray(getattr(study, name)).tolist() for name in names]


def test_shares_and_lengths_against_closed_forms():
    study = imlib.coverage(**settings(n_resamples=21_234))
    assert study.two_sided.shape == (2, 2, 2)
    levels, sigma = study.levels, np.array([[1], [2]])
    z, t = study["z"], study["t"]
    expected = 2 * stats.norm.cdf(stats.norm.isf((1 - levels) / 2) / sigma) - 1
    assert np.all(abs(z.two_sided - expected) < 4 * z.standard_error())
    expected = stats.norm.cdf(stats.norm.ppf(levels) / sigma)
    assert np.all(abs(z.upper - expected) < 4 * z.standard_error("upper"))
    unit = stats.t.isf((1 - levels) / 2, 3) * sigma / 3**0.5
    assert np.all(abs(t.mean_length - unit * stats.chi.mean(3)) < 4 * t.mean_length_error)
    np.testing.assert_allclose(
        t.mean_length_error, unit * stats.chi.std(3) / 21_234**0.5, rtol=0.03
    )
    np.testing.assert_allclose(t.median_length, unit * special.chdtri(3, 0.5) ** 0.5, rtol=0.02)


RNG = np.random.default_rng(2)


@pytest.mark.parametrize(
    ("data", "infer", "truth"),
    [
        (RNG.binomial(9, 0.2, 500), lambda k: imlib.binomial_proportion(k, 9), 0.2),
        (RNG.binomial(9, 0.1, 500), lambda k: imlib.binomial_proportion(k, 9, method="score"), 0),
        (RNG.normal(size=(500, 3)), lambda x: imlib.norm_of_means(x, axis=-1), 0),
        (RNG.normal(size=(500, 3)), lambda x: imlib.norm_of_means(x, axis=-1), 0.2),
        (RNG.normal(1, 1, (500, 2)), lambda x: imlib.ratio_of_estimates(*x.T), 1),
    ],
)
def test_equals_what_the_intervals_give(data, infer, truth):
    study = imlib.coverage(lambda rng, size: data, infer, truth=truth, levels=0.8, n_resamples=500)
    expected = [
        infer(data).interval(0.8, alternative).contains(truth).mean()
        for alternative in ("two-sided", "less", "greater")
    ]
    assert [study.two_sided, study.upper, study.lower] == expected


def test_the_split_changes_nothing():
    expected = numbers(imlib.coverage(**settings()))
    assert numbers(imlib.coverage(**settings(), workers=2)) == expected
    assert numbers(imlib.coverage(**settings(), workers=map)) == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert numbers(imlib.coverage(**settings(), workers=pool.map)) == expected
    assert numbers(imlib.coverage(**settings(rng=2))) != expected


DASK_STUDY = """
import os, pathlib, signal, sys
import distributed, imlib

def study(simulate, workers=1):
    infer = lambda x: imlib.normal_mean(x, axis=-1)
    found = imlib.coverage(simulate, infer, truth=0, n_resamples=200_000, rng=1, workers=workers)
    return found.two_sided, found.upper, found.lower

if __name__ == "__main__":
    marker = pathlib.Path(sys.argv[1])

    def fatal(rng, size):
        x = rng.normal(size=(size, 3))
        if rng.bit_generator.seed_seq.spawn_key[1] == 40 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return x

    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        workers = set(client.run(os.getpid).values())
        found = study(fatal, client.map)
    assert int(marker.read_text()) in workers - {os.getpid()}
    print(found == study(lambda rng, size: rng.normal(size=(size, 3))))
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_dask_survives_a_killed_worker(tmp_path):
    (tmp_path / "study.py").write_text(DASK_STUDY)
    command = [sys.executable, tmp_path / "study.py", tmp_path / "killed"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.stdout.strip() == "True", done.stderr


ENDLESS_STUDY = """
import signal, sys, imlib
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    imlib.coverage(
        lambda rng, size: rng.normal(size=(size, 3)), lambda x: imlib.normal_mean(x, axis=-1),
        truth=0, n_resamples=10**10, workers=int(sys.argv[1]),
    )
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_long_run_shows_progress_and_ctrl_c_stops_it(workers):
    environment = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    environment |= {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    screen, terminal = os.openpty()
    pipes = {"stdout": subprocess.PIPE, "stderr": terminal, "text": True}
    command = [sys.executable, "-c", ENDLESS_STUDY, workers]
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            assert select.select([screen], [], [], 120)[0]
            assert b"%|" in os.read(screen, 100)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0].strip() == "stopped"
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)


def test_memory_is_flat():
    def peak(total):
        tracemalloc.start()
        imlib.coverage(**settings(n_resamples=total, lengths=False, grid=[1]))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(500_000) < 2 * peak(5_000)


def picky(x):
    if np.any(x[..., 0] == 0):
        raise RuntimeError("no zeros, please")
    return imlib.normal_mean(x, sigma=1, axis=-1)


@pytest.mark.parametrize("vectorized", [True, False])
def test_failures_are_counted_and_reported(vectorized):
    data = np.random.default_rng(3).poisson(2, (300, 2))
    study = imlib.coverage(
        lambda rng, size: data,
        {"t": lambda x: imlib.normal_mean(x, axis=-1), "picky": picky},
        truth=2,
        levels=1 - 1e-12,
        n_resamples=300,
        vectorized=vectorized,
    )
    assert study.failures.tolist() == [np.sum(data[:, 0] == data[:, 1]), np.sum(data[:, 0] == 0)]
    np.testing.assert_allclose(study.two_sided, 1 - study.failures / 300)
    assert "constant" in repr(study)
    assert "no zeros, please" in study._repr_html_()


def test_failures_in_a_tuple_of_samples():
    study = imlib.coverage(
        lambda rng, size: (np.array([1, 2, 9, 3])[:size], 5),
        lambda data: imlib.binomial_proportion(*data),
        truth=0.4,
        n_resamples=4,
    )
    assert (study.failures, study.two_sided) == (1, 0.75)


@pytest.mark.parametrize("n", [2, 20, 21])
def test_a_shared_covariate_is_never_sliced_in_silence(n):
    with pytest.raises(ValueError, match="what all data sets share"):
        imlib.coverage(
            lambda rng, size: (rng.normal(size=(size, n)), np.arange(n)),
            lambda data: imlib.normal_mean(data[0] - data[1]),
            truth=0,
            n_resamples=min(n, 20),
            vectorized=False,
        )


def test_a_map_may_finish_in_any_order():
    def backwards(function, tasks):
        return map(function, tasks[::-1])

    expected = numbers(imlib.coverage(**settings()))
    assert numbers(imlib.coverage(**settings(), workers=backwards)) == expected
    with ThreadPool(2) as pool:
        assert numbers(imlib.coverage(**settings(), workers=pool.imap_unordered)) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"infer": imlib.normal_mean}, "axis=-1"),
        ({"infer": lambda x: x}, "must return an Inference"),
        ({"infer": lambda x: imlib.normal_mean(x, nan_policy="drop")}, "nan_policy must be"),
        ({"infer": lambda x: imlib.normal_mean(x, sigma=-1, axis=-1)}, "sigma must be"),
        ({"levels": [95]}, "levels must be"),
        ({"truth": [1, 2, 3]}, "truth must be"),
        ({"grid": []}, "grid must be"),
        ({"n_resamples": 1e11}, "n_resamples must be"),
        ({"workers": 0}, "workers must be"),
        ({"lengths": "log"}, "cannot be negative"),
        ({"rng": "one"}, "rng must be"),
    ],
)
def test_bad_settings(changes, message):
    with pytest.raises(ValueError, match=message):
        imlib.coverage(**settings(**changes))


def test_data_sets_of_different_sizes():
    def simulate(rng, size):
        return [(rng.normal(size=rng.integers(2, 9)), 1) for _ in range(size)]

    study = imlib.coverage(
        simulate,
        lambda data: imlib.normal_mean(data[0], sigma=data[1]),
        truth=0,
        levels=0.5,
        n_resamples=400,
        rng=1,
        vectorized=False,
    )
    assert study.failures == 0
    assert abs(study.two_sided - 0.5) < 4 * study.standard_error()


@pytest.mark.parametrize(
    ("simulate", "infer"),
    [
        (lambda rng, size: rng.normal(size=5), imlib.normal_mean),
        (lambda rng, size: rng.normal(size=5).tolist(), imlib.normal_mean),
        (lambda rng, size: tuple(rng.normal(size=(2, 5))), lambda pair: imlib.correlation(*pair)),
    ],
)
def test_one_data_set_is_not_counted_as_many(simulate, infer):
    with pytest.raises(ValueError, match="simulate must return size = 50 data sets"):
        imlib.coverage(simulate, infer, truth=0, n_resamples=50, vectorized=False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"grid": range(10**12)}, "the limit is 10,000"),
        ({"grid": np.array(1.0)}, "grid must be a list"),
        ({"grid": None, "truth": abs}, "unless grid is given"),
    ],
)
def test_a_bad_grid_is_refused_before_it_is_read(changes, message):
    with pytest.raises(ValueError, match=message):
        imlib.coverage(**settings(**changes))
