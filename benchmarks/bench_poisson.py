"""Counting channels: r* against the first-order answers of iminuit and pyhf."""

import math

import numba
import numpy as np
import pyhf
from iminuit import Minuit
from scipy.optimize import brentq
from scipy.special import ndtri

import imlib
from benchmarks.channel_coverage import UNEQUAL, Setting
from benchmarks.harness import compare, scaling
from imlib.studies.channels import SIGNAL, TEN_CHANNELS

T, U = TEN_CHANNELS.t, TEN_CHANNELS.u


@numba.njit(fastmath=True, error_model="numpy")
def minus_loglik(parameters, on, off, calibration, t, u):
    total, width = 0.0, t.size
    for k in range(width):
        beta, gamma = parameters[1 + k], parameters[1 + width + k]
        mean = max(gamma * parameters[0] + beta, 1e-12)
        total += mean - on[k] * math.log(mean)
        total += beta * t[k] - off[k] * math.log(beta)
        total += gamma * u[k] - calibration[k] * math.log(gamma)
    return total


def iminuit_root(on, off, calibration):
    """r from two fits: well started, with the fastest strategy, the second from the first."""
    beta, gamma = np.maximum(off, 0.5) / T, np.maximum(calibration, 0.5) / U
    start = np.concatenate([[max((on - beta).sum() / gamma.sum(), 0.1)], beta, gamma])
    fit = Minuit(lambda parameters: minus_loglik(parameters, on, off, calibration, T, U), start)
    fit.errordef, fit.strategy = Minuit.LIKELIHOOD, 0
    fit.limits = [(None, None)] + [(1e-9, None)] * (2 * T.size)
    least, estimate = fit.migrad().fval, fit.values[0]
    drop = fit.fixto(0, SIGNAL).migrad().fval - least
    return math.copysign(math.sqrt(2 * max(drop, 0)), estimate - SIGNAL)


def pyhf_interval(on, off, calibration):
    """The limits of r. A `shapesys` modifier is a factor measured by a Poisson count."""
    beta, gamma = off / T, calibration / U

    def sample(name, rates, counts, *modifiers):
        errors = (rates / np.sqrt(counts)).tolist()
        measured = {"name": name, "type": "shapesys", "data": errors}
        return {"name": name, "data": rates.tolist(), "modifiers": [measured, *modifiers]}

    strength = {"name": "psi", "type": "normfactor", "data": None}
    samples = [sample("signal", gamma, calibration, strength), sample("background", beta, off)]
    model = pyhf.Model({"channels": [{"name": "all", "samples": samples}]}, poi_name="psi")
    data, index = [*on, *model.config.auxdata], model.config.poi_index
    bounds = model.config.suggested_bounds()
    bounds[index] = (0, 100)
    best, least = pyhf.infer.mle.fit(data, model, par_bounds=bounds, return_fitted_val=True)

    def excess(psi):
        options = {"init_pars": best.tolist(), "par_bounds": bounds, "return_fitted_val": True}
        twice_drop = pyhf.infer.mle.fixed_poi_fit(psi, data, model, **options)[1] - least
        return math.sqrt(max(twice_drop, 0)) - ndtri(0.975)

    centre = best[index]
    return [brentq(excess, *ends, xtol=1e-3) for ends in ((0, centre), (centre, 4 * centre))]


def signal(counts, **options):
    return imlib.poisson_signal(*counts, t=T, u=U, axis=-1, **options)


def run():
    rng = np.random.default_rng(2008)
    batch = TEN_CHANNELS.simulate(rng, 10_000, SIGNAL)
    few = np.array(batch, float)[:, :500].swapaxes(0, 1).copy()
    errors = [iminuit_root(*counts) for counts in few] - signal(batch, method="r").zscore(SIGNAL)[
        :500
    ]
    assert np.quantile(np.abs(errors), 0.95) < 2e-3
    yield compare(
        "Table 3: r* for 10,000 ten-channel data sets",
        lambda: signal(batch, method="rstar").zscore(SIGNAL),
        "iminuit with a numba likelihood, r only",
        lambda: [iminuit_root(*counts) for counts in few],
        target=100,
        peer_share=len(few) / 10_000,
    )

    # As many channels in all as Table 3's batch. Each may cost 5 times as much.
    sparse, exposures = Setting(100, 0.3, 0.5, 0.5, spreads=UNEQUAL).simulate(1000)
    yield compare(
        "the default for 1,000 sparse data sets of 100 channels",
        lambda: imlib.poisson_signal(*sparse, **exposures).zscore(0.5),
        "imlib, on Table 3's 10,000 data sets of 10",
        lambda: signal(batch).zscore(SIGNAL),
        target=0.2,
    )

    one = [counts[0] for counts in TEN_CHANNELS.simulate(rng, 1, 2 * SIGNAL)]
    np.testing.assert_allclose(
        pyhf_interval(*one), [*signal(one, method="r").interval()], atol=0.01
    )
    yield compare(
        "one ten-channel r* interval",
        lambda: signal(one).interval(),
        "pyhf's first-order limits",
        lambda: pyhf_interval(*one),
        target=50,
    )

    large = TEN_CHANNELS.simulate(rng, 100_000, SIGNAL)
    yield scaling(
        "r* for 10,000 and 100,000 ten-channel data sets",
        lambda: signal(batch).zscore(SIGNAL),
        lambda: signal(large).zscore(SIGNAL),
    )
    wide = [rng.poisson(mean, 10_000) for mean in (5, 30, 40)]
    yield scaling(
        "one r* interval from 1,000 and 10,000 channels",
        lambda: imlib.poisson_signal(*(y[:1000] for y in wide), t=10, u=40).interval(),
        lambda: imlib.poisson_signal(*wide, t=10, u=40).interval(),
    )
    on, off = rng.poisson([[2000], [5000]], (2, 10_000))
    yield scaling(
        "on_off: 1,000 and 10,000 profile IM intervals",
        lambda: imlib.on_off(on[:1000], off[:1000], t=3).interval(),
        lambda: imlib.on_off(on, off, t=3).interval(),
    )
    yield scaling(
        "simulating 10⁵ and 10⁶ ten-channel data sets, and their r*",
        lambda: signal(TEN_CHANNELS.simulate(rng, 10**5, SIGNAL)).zscore(SIGNAL),
        lambda: signal(TEN_CHANNELS.simulate(rng, 10**6, SIGNAL)).zscore(SIGNAL),
    )
