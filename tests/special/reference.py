"""Z-scores in high precision, by routes that share nothing with imlib.special."""

import mpmath as mp
import pytest

precise = mp.workdps(45)


def matches(found, expected):
    """Whether a z-score is close enough for seven digits of p down to 1e-300, and 1e-10 beyond."""
    return found == pytest.approx(float(expected), abs=2e-9, rel=1e-10 * (abs(expected) > 38))


def zscore(tail):
    """The z whose lower tail is this."""
    if tail > 0.5:
        return -zscore(1 - tail)
    target = mp.log(tail)
    z = -mp.sqrt(-2 * target)
    if z < -1e10:
        return z
    for _ in range(12):
        z -= (mp.log(mp.ncdf(z)) - target) * mp.ncdf(z) / mp.npdf(z)
    return z


def zscore_by_quadrature(log_density, point, mode):
    """Integrate a unimodal density away from its mode, over panels that grow geometrically."""
    side, top, width = (1 if point > mode else -1), log_density(point), mp.mpf(1)
    while log_density(point + side * width) < top - 1:
        width /= 4
    edges = [0, 1]
    while log_density(point + side * width * edges[-1]) > top - 70:
        edges.append(2 * edges[-1])

    def scaled(step):
        with precise:
            return mp.exp(log_density(point + side * width * step) - top)

    with mp.workdps(20):
        area = mp.quad(scaled, edges, method="gauss-legendre", maxdegree=5)
    return -side * zscore(area * width * mp.exp(top))


def beta_zscore(log_odds, a, b):
    a, b = mp.mpf(a), mp.mpf(b)
    log_beta = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
    return zscore_by_quadrature(
        lambda u: -a * mp.log1p(mp.exp(-u)) - b * mp.log1p(mp.exp(u)) - log_beta,
        log_odds,
        mp.log(a / b),
    )
