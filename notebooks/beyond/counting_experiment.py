# %% [markdown]
# # A counting experiment, from start to end
#
# Goes beyond both documents: one channel of the talk's Table 3, with the paper's demand for validity.
#
# A telescope points at a candidate source of gamma rays, and counts 14 photons. It then points at
# empty sky for four times as long, and counts 18. So about 4.5 of the 14 are background. Is there a
# source? A second candidate gives only 2 photons, against the same 18. How bright could it still be?
#
# These counts are invented, but the questions are asked daily in astronomy and particle physics.
# We answer both, and then check that the answers mean what they say.

# %% tags=["parameters"]
seed = 1
n_resamples = 20_000  # simulated experiments at each true signal
n_workers = 2  # processes in the Dask cluster

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies.counting import exact_coverage

plot.use_style()

# %% [markdown]
# ## The model
#
# The counts on and off the source are independent:
#
# $$Y_1 \sim \text{Poisson}(\psi + \beta), \qquad Y_2 \sim \text{Poisson}(\beta t).$$
#
# The signal $\psi \ge 0$ is what we want, the background $\beta$ is a nuisance, and the ratio of
# exposures $t$ is known.

# %%
on, off, t = 14, 18, 4
result = imlib.on_off(on, off, t=t)
result

# %% [markdown]
# ## Where that came from
#
# Suppose that we knew $\beta$. Each count would then have an exact tail probability, which we can
# write as a normal score $z$, through the normal distribution function $\Phi$. To test whether $\psi$ is
# too small, ask how high $y_1$ is, and how low $y_2$:
#
# $$\Phi(-z_1) = P(Y_1 \ge y_1;\ \psi + \beta), \qquad \Phi(-z_2) = P(Y_2 \le y_2;\ \beta t).$$
#
# These play the part of the paper's [auxiliary variables](../paper/1_inferential_models.ipynb): at the true
# parameters, neither is large more often than a standard normal is. A larger background makes
# $y_1$ less surprising, but $y_2$ more so. We do not know $\beta$, so we *profile*: take the value
# that makes the pair least surprising, $z^2 = \min_\beta (z_1^2 + z_2^2)$, and read $z$ in sigmas.
#
# The figure does this for $\psi = 0$. Look for the point of the curve that is nearest to the origin.

# %%
beta = np.linspace(4, 10, 2001)
z1 = stats.norm.isf(stats.poisson.sf(on - 1, beta))
z2 = stats.norm.isf(stats.poisson.cdf(off, beta * t))
best = np.hypot(z1, z2).argmin()
z = np.hypot(z1, z2)[best]

fig, ax = plt.subplots(figsize=(4.6, 4))
ax.plot(z1, z2, color=plot.GREEN)
ax.plot([0, z1[best]], [0, z2[best]], "o-", color=plot.BLACK, markersize=4)
ax.add_patch(plt.Circle((0, 0), z, fill=False, color=plot.GREY, linestyle=":"))
for i in (200, best, 1650):
    ax.annotate(f"β = {beta[i]:.1f}", (z1[i], z2[i]), (8, 2), textcoords="offset points")
ax.plot(z1[[200, 1650]], z2[[200, 1650]], "o", color=plot.GREEN, markersize=4)
ax.text(z1[best] / 2, z2[best] / 2, f"z = {z:.2f}  ", ha="right", va="bottom")
ax.set(xlim=(-0.2, 4.4), ylim=(-0.2, 4), aspect=1)
ax.set(xlabel="Surprise in the on count, z₁", ylabel="Surprise in the off count, z₂")
plt.show()
assert abs(z - result.zscore(0)) < 0.01

# %% [markdown]
# No background explains both counts: the best compromise is still almost three sigmas away. This is
# the method `profile_im`, and repeating it at each $\psi$, and for the other tail, gives the interval.
#
# ## Is there a source?
#
# For $\psi = 0$ there is also an exact test. With no source, each of the 32 photons lands in the
# first count with probability $1/(1 + t)$, whatever $\beta$ is. `profile_im` never claims more
# evidence than this test does, which *proves* that its discoveries are valid at any number of sigmas.
# Compare the two with the talk's [likelihood roots](../talk/4_profiling.ipynb) $r$ and $r^*$, and with a
# common shortcut that treats 4.5 as the known background.

# %%
sigmas = {
    "exact conditional test": stats.norm.isf(stats.binom.sf(on - 1, on + off, 1 / (1 + t))),
    **{m: imlib.on_off(on, off, t=t, method=m).zscore(0) for m in ("profile_im", "r", "rstar")},
    "background taken as known": imlib.on_off(on, background=off / t).zscore(0),
}
exact, profile, r, rstar, shortcut = sigmas.values()
assert exact - 0.01 < profile <= exact + 1e-9 < 3 < min(r, rstar) < shortcut
imlib.Table(
    [{"method": name, "sigmas": z, "p-value": stats.norm.sf(z)} for name, z in sigmas.items()],
    formats={"sigmas": ".2f", "p-value": ".5f"},
)

# %% [markdown]
# By convention three sigmas is "evidence", and five a "discovery". The roots pass the first mark and
# the valid methods do not. The shortcut is the most excited, since it ignores that 4.5 was measured.
#
# Who is right? Counts can be listed, so we can add up the exact chance of a false three-sigma claim,
# at each true background. Three sigmas promises 1 in 741, and the figure divides by that. Look for
# curves above the dotted line.

# %%
backgrounds, promised = np.geomspace(0.1, 60, 200), stats.norm.sf(3)
false = {
    method: 1 - exact_coverage(0, backgrounds, t, method=method, levels=1 - promised).lower
    for method in ("r", "rstar", "profile_im")
}

fig, ax = plt.subplots()
for method, chance in false.items():
    ax.semilogx(backgrounds, chance / promised, **plot.style(method))
ax.axhline(1, color=plot.GREY, linestyle=":")
ax.set(xlabel="True background β", ylabel="Chance of a false claim ÷ promised chance")
ax.legend()
plt.show()
assert false["profile_im"].max() < promised < min(false["r"].max(), false["rstar"].max())

# %% [markdown]
# The roots are only approximate, and at some backgrounds they make too many false claims. The
# profile IM never does. It pays by making fewer than it may, above all when the counts are small.
#
# ## How bright could the other one be?
#
# The second candidate has 2 photons where 4.5 are expected from background alone. That is bad luck,
# and it makes the upper limit very low. With no photons at all, even $\psi = 0$ would fit badly.

# %%
imlib.on_off(0, off, t=t)

# %% [markdown]
# The region is the single point 0, and a note says why. That is valid: it happens rarely enough. But
# nobody would believe that this telescope has ruled out every source, however faint.
#
# Physicists therefore use a rule called CLs. It takes each $\psi$'s p-value for too few photons, and
# divides it by that of $\psi = 0$. A signal is then excluded only if it fits much worse than no signal
# does. Dividing can only raise a p-value, so the limit stays valid. Look at the low counts.

# %%
seen = np.arange(13)
limits = {
    method: imlib.on_off(seen, off, t=t, method=method).interval(0.95, "less").high
    for method in ("cls", "profile_im", "rstar")
}

fig, ax = plt.subplots()
for method, limit in limits.items():
    ax.plot(seen, limit, marker="o", markersize=4, **plot.style(method))
    print(f"{plot.style(method)['label']:>10}: after 2 photons, ψ ≤ {limit[2]:.2f}")
ax.set(xlabel="Photons counted on the source", ylabel="95% upper limit on the signal")
ax.legend()
plt.show()
assert limits["profile_im"][0] == 0 and abs(limits["cls"][0] - 3) < 0.05
assert (limits["cls"] >= limits["profile_im"]).all()
assert limits["cls"][-1] < 1.01 * limits["profile_im"][-1]

# %% [markdown]
# After no photons CLs gives about 3, the limit that we would set with no background at all. Once
# there is an excess, it agrees with the profile IM. Choose between them before seeing the data.
#
# ## Checking the limit on a cluster
#
# Do these limits cover 95% of the time? A real analysis is rarely simple enough to sum over, so the
# usual check is a simulation, and a large one runs on a cluster. `imlib.coverage` needs a function
# that simulates, and one for each method. We try a faint background, where counts are most discrete.

# %%
background, signals = 0.5, np.arange(0.5, 8.1, 0.5)


def simulate(rng, size, psi):
    return rng.poisson(psi + background, size), rng.poisson(background * t, size)


methods = {
    method: lambda counts, method=method: imlib.on_off(*counts, t=t, method=method)
    for method in ("r", "rstar", "profile_im")
}
settings = {"n_resamples": n_resamples, "chunk_size": 10_000, "rng": seed, "progress": False}

# %% [markdown]
# `workers` takes any function that behaves like `map`. This Dask cluster is a few processes on your
# own computer, and listens to nothing outside it. For a real one, only the `Client` changes.

# %%
from distributed import Client, LocalCluster

local = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},  # any free port, for its status
    "silence_logs": "CRITICAL",
}
with (
    LocalCluster(n_workers=n_workers, threads_per_worker=1, **local) as cluster,
    Client(cluster) as client,
):
    study = imlib.coverage(
        simulate, methods, grid=signals, truth=signals, workers=client.map, **settings
    )
assert not study.failures.any()

# %% [markdown]
# Each chunk of data sets has its own random stream, so the result is the same on any number of
# workers, or with no cluster at all.

# %%
alone = imlib.coverage(simulate, methods, grid=signals, truth=signals, **settings)
assert np.array_equal(alone.upper, study.upper)

# %% [markdown]
# Here we can also check it against the exact sums. In the figure the dots are simulated and the lines
# are exact. Look for dips below the dotted line.

# %%
fine = np.arange(1, 161) / 20  # includes the simulated signals

fig, ax = plt.subplots()
for method in methods:
    exact = exact_coverage(fine, background, t, method=method).upper
    ax.plot(fine, exact, linewidth=1, **plot.style(method))
    ax.plot(signals, study[method].upper, "o", markersize=4, color=plot.COLOURS[method])
    print(f"{plot.style(method)['label']:>10}: lowest coverage {exact.min():.3f}")
    assert (exact.min() >= 0.95) == (method == "profile_im")
    exact = np.interp(signals, fine, exact)
    error = np.sqrt(exact * (1 - exact) / n_resamples) + 1 / n_resamples
    assert (np.abs(study[method].upper - exact) < 4.5 * error).all()
ax.axhline(0.95, color=plot.GREY, linestyle=":")
ax.set(xlabel="True signal ψ", ylabel="Coverage of the 95% upper limit")
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# The dots lie on the lines. Coverage jumps each time that $\psi$ passes one of the possible limits,
# so a coarse grid can miss the worst of it. $r$ falls far short, and $r^*$ a little. The profile IM
# stays at or above 95%.
#
# ## What validity costs
#
# A method that never falls short must usually cover too often, and so give longer intervals. The
# table repeats our first observation at larger and larger exposures.

# %%
scale = 10 ** np.arange(6)
valid, modified = (
    imlib.on_off(on * scale, off * scale, t=t, method=method).interval()
    for method in ("profile_im", "rstar")
)
ratio = (valid.high - valid.low) / (modified.high - modified.low)
assert (np.diff(ratio) < 0).all() and 1 < ratio[-1] < 1.001 and ratio[0] < 1.1
assert np.allclose((ratio - 1) * (modified.high - modified.low), 1 + 1 / t, atol=0.1)
imlib.Table(
    [
        {"on": on * k, "off": off * k, "length over r*'s": x}
        for k, x in zip(scale, ratio, strict=True)
    ],
    formats=".4f",
)

# %% [markdown]
# The price is about half a count from each measurement at each end, or $1 + 1/t$ in all, so its share
# of the length fades as the counts grow.
#
# ## What to remember
#
# - Do not treat a measured background as known. It overstates the evidence.
# - With small counts, $r^*$ errs a little on the unsafe side at some signals and backgrounds. If a claim
#   must hold at *every* one, use `profile_im`, the default of `on_off`.
# - Its validity is **proved** for a discovery, and for a known background, where it is the exact
#   Poisson method. For limits with a measured background it is **computed**, by sums like those
#   above over a wide range of $\psi$, $\beta$ and $t$. There is no proof.
# - CLs gives up some more length, so that a lucky deficit cannot exclude a faint signal.
#
# ## Exercises
#
# **1.** The first source gave 14 and 18. If the counts keep coming at these rates, how many times
# longer must we observe to reach five sigmas?
#
# <details><summary>Solution</summary>
#
# Sigmas grow like the root of the exposure, so about $(5/2.9)^2 \approx 3$ times.
#
# ```python
# times = np.arange(1, 6)
# print(imlib.on_off(on * times, off * times, t=t).zscore(0).round(2))
# ```
#
# </details>
#
# **2.** Five photons arrive on the source, and none in an equal time off it. The estimated
# background is 0, under which even one photon proves a source. What is the real evidence?
#
# <details><summary>Solution</summary>
#
# With no source, each photon is equally likely to land in either count. All five land in the first
# with probability $1/32$, which is 1.86 sigmas. The profile IM reports a shade less, and $r^*$ a
# shade more. Plain $r$ claims 2.63.
#
# ```python
# for method in ("profile_im", "rstar", "r"):
#     print(method, round(imlib.on_off(5, 0, t=1, method=method).zscore(0), 2))
# ```
#
# </details>
#
# Next: [the scorecard](../scorecard.ipynb), with every printed number beside its recomputed value.
