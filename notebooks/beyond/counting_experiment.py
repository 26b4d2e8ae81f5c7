# %% [markdown]
# # A counting experiment, from start to end
#
# Goes beyond both documents: one channel of the talk's Table 3, with the paper's demand
# for validity.
#
# A telescope points at a candidate source of gamma rays, and counts 14 photons. It then
# points at empty sky for four times as long, and counts 18. So about 4.5 of the 14 are
# background. Is there a source? A second candidate gives only 2 photons, against the
# same 18. How bright could it still be?
#
# These counts are invented, but the questions are asked daily in astronomy and particle
# physics. We answer both, and then check that the answers mean what they say.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and upper limit
on = 14  # photons on the first candidate; keep it well above off/t
off = 18  # photons from empty sky
t = 4  # how many times longer the telescope looked at empty sky
n_resamples = 20_000  # simulated experiments at each true signal
n_workers = 2  # processes in the Dask cluster

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from distributed import Client, LocalCluster
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import claim
from imlib.studies.counting import exact_coverage

plot.use_style()

# %% [markdown]
# ## The model
#
# The counts on and off the source are independent:
#
# $$Y_1 \sim \text{Poisson}(\psi + \beta), \qquad Y_2 \sim \text{Poisson}(\beta t).$$
#
# The signal $\psi \ge 0$ is what we want, the background $\beta$ is a nuisance, and the
# ratio of exposures $t$ is known.

# %%
infer = partial(imlib.on_off, t=t)
result = infer(on, off)
result

# %% [markdown]
# ## Where that came from
#
# Suppose that we knew $\beta$. Each count would then have an exact tail probability,
# which we can write as a z-score, through the normal distribution function $\Phi$. To
# test whether $\psi$ is too small, ask how high $y_1$ is, and how low $y_2$:
#
# $$\Phi(-z_1) = P(Y_1 \ge y_1;\ \psi + \beta), \qquad \Phi(-z_2) = P(Y_2 \le y_2;\ \beta t).$$
#
# These play the part of the paper's
# [auxiliary variables](../paper/1_inferential_models.ipynb): at the true parameters,
# neither is large more often than a standard normal is. A larger background makes $y_1$
# less surprising, but $y_2$ more so. We do not know $\beta$, so we *profile*: take the
# value that makes the pair least surprising, $z^2 = \min_\beta (z_1^2 + z_2^2)$, and
# read $z$ in sigmas. Here it is for $\psi = 0$.

# %%
beta = np.linspace((off + 1) / t, on - 1, 2001)
z1 = stats.norm.isf(stats.poisson.sf(on - 1, beta))
z2 = stats.norm.isf(stats.poisson.cdf(off, beta * t))
best, z = np.hypot(z1, z2).argmin(), np.hypot(z1, z2).min()
print(f"The least surprise is z = {z:.2f}, at a background of {beta[best]:.1f}.")

# %% [markdown]
# Look for the point of the curve that is nearest to the origin.

# %% alt="A curve of the two surprises as the background varies. It touches a dotted circle about the origin, whose radius is the least surprise."
fig, ax = plt.subplots(figsize=(4.6, 4))
ax.plot(z1, z2, color=plot.GREEN)
ax.plot([0, z1[best]], [0, z2[best]], "o-", color=plot.BLACK, markersize=4)
ax.add_patch(plt.Circle((0, 0), z, fill=False, color=plot.GREY, linestyle=":"))
for i in (0, best, np.searchsorted(z2, z).clip(max=2000)):
    ax.plot(z1[i], z2[i], "o", color=plot.GREEN, markersize=4)
    ax.text(z1[i], z2[i], f"  β = {beta[i]:.1f}", va="bottom")
ax.text(z1[best] / 2, z2[best] / 2, f"z = {z:.2f}  ", ha="right", va="bottom")
ax.set(xlim=(0, 1.6 * z), ylim=(0, 1.4 * z), aspect=1)
ax.set(xlabel="Surprise in the on count, z₁", ylabel="Surprise in the off count, z₂")
plt.show()

# %% [markdown]
# No background explains both counts: even the best compromise is $z$ sigmas away. This
# is the method `profile_im`, and repeating it at each $\psi$, and for the other tail,
# gives the interval.
#
# ## Is there a source?
#
# For $\psi = 0$ there is also an exact test. With no source, each photon lands in the
# first count with probability $1/(1 + t)$, whatever $\beta$ is. `profile_im` never
# claims more evidence than this test does, which *proves* that its discoveries are
# valid at any number of sigmas. Compare the two with the talk's
# [likelihood roots](../talk/4_profiling.ipynb) $r$ and $r^*$, and with a common
# shortcut that treats the measured background as known.

# %%
methods = ["profile_im", "rstar", "r"]
sigmas = {"exact test": stats.norm.isf(stats.binom.sf(on - 1, on + off, 1 / (1 + t)))}
sigmas |= {method: infer(on, off, method=method).zscore(0) for method in methods}
sigmas["background taken as known"] = imlib.on_off(on, background=off / t).zscore(0)

# %%
rows = [{"method": m, "sigmas": z, "p": stats.norm.sf(z)} for m, z in sigmas.items()]
imlib.Table(rows, formats={"sigmas": ".2f", "p": ".2g"})

# %% tags=["check"]
exact, profile, rstar, r, shortcut = sigmas.values()
claim(
    "imlib's z is the one by hand, or the exact test's if that is less.",
    abs(min(z, exact) - profile) < 0.01,
)
claim("The profile IM claims no more than the exact test.", profile <= exact + 1e-9)
claim("It gives up under 0.02 sigmas.", profile > exact - 0.02)
claim(
    "The roots claim more, and the shortcut most.",
    exact < min(r, rstar) <= max(r, rstar) < shortcut,
)
story = [imlib.on_off(14, 18, t=4, method=method).zscore(0) for method in methods]
claim("With 14 and 18, only the roots pass three sigmas.", story[0] < 3 < min(story[1:]))

# %% [markdown]
# By convention three sigmas is "evidence", and five a "discovery". The roots claim a
# little more than the valid methods, and with the counts of our story that is enough to
# pass the first mark. The shortcut is the most excited, since it ignores that the
# background was measured.
#
# Who is right? Counts can be listed, so we can add up the exact chance of a false
# three-sigma claim, at each true background. `exact_coverage` sums the probabilities of
# the pairs of counts whose limits hold the truth.

# %%
backgrounds, promised = np.geomspace(0.1, 60, 200), stats.norm.sf(3)
no_source = partial(exact_coverage, 0, backgrounds, t, levels=1 - promised)
false_claims = {method: 1 - no_source(method=method).lower for method in methods}

# %% [markdown]
# Three sigmas promises 1 in 741, and the figure divides by that. Look for curves above
# the dotted line.

# %% alt="The chance of a false three-sigma claim over the promised chance, against the background. The roots rise above 1 at some backgrounds, and the profile IM stays below it."
fig, ax = plt.subplots()
for method, chance in false_claims.items():
    ax.semilogx(backgrounds, chance / promised, **plot.style(method))
ax.axhline(1, color=plot.GREY, linestyle=":")
ax.set(xlabel="True background β", ylabel="False claims ÷ promised false claims")
ax.legend()
plt.show()

# %% tags=["check"]
profile, *roots = (chance.max() for chance in false_claims.values())
claim("The profile IM keeps the promise, and both roots break it.", profile < promised < min(roots))

# %% [markdown]
# The roots are only approximate, and at some backgrounds they make too many false
# claims. The profile IM does not, as we proved. It pays by making fewer than it may,
# above all when the counts are small.
#
# ## How bright could the other one be?
#
# The second candidate has 2 photons, which is fewer than we expect from background
# alone. That is bad luck, and it makes the upper limit very low. With no photons at all
# against 18, even $\psi = 0$ would fit badly.

# %%
imlib.on_off(0, 18, t=4)

# %% [markdown]
# The region is the single point 0, and a note says why. That is valid: it happens
# rarely enough. But nobody would believe that this telescope has ruled out every
# source, however faint.
#
# Physicists therefore use a rule called CLs. It takes each $\psi$'s p-value for too few
# photons, and divides it by that of $\psi = 0$. A signal is then excluded only if it
# fits much worse than no signal does. Dividing can only raise a p-value, so the limit
# covers at least as often.

# %%
seen, limits = np.arange(on + 1), {}
for method in ("cls", "profile_im", "rstar"):
    limits[method] = infer(seen, off, method=method).interval(level, "less").high
    print(f"{method:>10}: after 2 photons, ψ ≤ {limits[method][2]:.2f}")

# %% [markdown]
# Look at the low counts.

# %% alt="Upper limits against the number of photons. The profile IM and r* fall towards 0 at low counts, while CLs levels off. They agree at high counts."
fig, ax = plt.subplots()
for method, limit in limits.items():
    ax.plot(seen, limit, marker="o", markersize=4, **plot.style(method))
ax.set(xlabel="Photons counted on the source", ylabel="Upper limit on the signal")
ax.legend()
plt.show()

# %% tags=["check"]
claim(
    "After 0 against 18 the region is the point 0.", imlib.on_off(0, 18, t=4).interval().high == 0
)
claim(
    "After no photons, CLs is within 5% of −log(1 − level).",
    abs(limits["cls"][0] / np.log1p(-level) + 1) < 0.05,
)
claim("CLs is never lower, but for rounding.", limits["cls"] > limits["profile_im"] - 1e-8)
claim(
    "With a clear excess the two are within 1%.",
    limits["cls"][-1] < 1.01 * limits["profile_im"][-1],
)

# %% [markdown]
# After no photons CLs gives about $-\log(1 - \text{level})$, which is 3 at 95%: the
# limit that we would set with no background at all. Once there is an excess, it agrees
# with the profile IM. Choose between them before seeing the data.
#
# ## Checking the limit on a cluster
#
# Do these limits cover as often as they say? A real analysis is rarely simple enough to
# sum over, so the usual check is a simulation, and a large one runs on a cluster.
# `imlib.coverage` needs a function that simulates, and one for each method. We try a
# faint background, where counts are most discrete.

# %%
background, signals = 0.5, np.arange(0.5, 8.1, 0.5)


def simulate(rng, size, psi):
    return rng.poisson(psi + background, size), rng.poisson(background * t, size)


# %%
def analyse(counts, method):
    return imlib.on_off(*counts, t=t, method=method)


entrants = {method: partial(analyse, method=method) for method in methods}

# %%
settings = {"grid": signals, "truth": signals, "levels": level, "rng": seed}
settings |= {"n_resamples": n_resamples, "chunk_size": 10_000, "progress": False}

# %% [markdown]
# `workers` takes any function that behaves like `map`. This Dask cluster is a few
# processes on your own computer, and listens to nothing outside it. For a real one,
# only the `Client` changes.

# %%
local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": "CRITICAL"}
local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # any free port
cluster = LocalCluster(n_workers=int(n_workers), threads_per_worker=1, **local)
with cluster, Client(cluster) as client:
    study = imlib.coverage(simulate, entrants, workers=client.map, **settings)

# %% [markdown]
# Each chunk of data sets has its own random stream, so the result is the same on any
# number of workers, or with no cluster at all.
#
# Here we can also check it against the exact sums.

# %%
fine = np.arange(1, 161) / 20  # includes the simulated signals
sums = partial(exact_coverage, fine, background, t, levels=level)
exact = {method: sums(method=method).upper for method in methods}
for method, shares in exact.items():
    print(f"{method:>10}: lowest coverage {shares.min():.3f}")

# %% [markdown]
# In the figure the dots are simulated and the lines are exact. Look for dips below the
# dotted line.

# %% alt="Saw-toothed coverage of the upper limit against the true signal, with simulated dots on the exact lines. r dips far below the level, r* a little, and the profile IM not at all."
fig, ax = plt.subplots()
for method in methods:
    ax.plot(fine, exact[method], linewidth=1, **plot.style(method))
    ax.plot(signals, study[method].upper, "o", markersize=4, color=plot.COLOURS[method])
ax.axhline(level, color=plot.GREY, linestyle=":")
ax.set(xlabel="True signal ψ", ylabel="Coverage of the upper limit")
ax.legend(loc="lower right")
plt.show()

# %% tags=["check"]
alone = imlib.coverage(simulate, entrants, **settings)
claim("No data set failed.", study.failures == 0)
claim("The result is the same with no cluster.", alone.upper == study.upper)
for method, shares in exact.items():
    claim(
        f"{method} falls short only if it is a root.",
        (shares.min() >= level) == (method == "profile_im"),
    )
    shares = np.interp(signals, fine, shares)
    error = np.sqrt(shares * (1 - shares) / n_resamples) + 1 / n_resamples  # one stray miss
    claim(
        "The dots are within 4.5 errors of the line.",
        abs(study[method].upper - shares) < 4.5 * error,
    )

# %% [markdown]
# The dots lie on the lines. Coverage jumps each time that $\psi$ passes one of the
# possible limits, so a coarse grid can miss the worst of it. $r$ falls far short, and
# $r^*$ a little. The profile IM stays at or above its level.
#
# ## What validity costs
#
# A method that keeps its level at every signal must usually cover too often, and so
# give longer intervals. The table repeats our first observation at larger and larger
# exposures.


# %%
def lengths(method):
    low, high = infer(on * scale, off * scale, method=method).interval(level)
    return high - low


# %%
scale = 10 ** np.arange(6)
valid, modified = lengths("profile_im"), lengths("rstar")
rows = [{"on": on * k, "off": off * k} for k in scale]
for row, extra, ratio in zip(rows, valid - modified, valid / modified, strict=True):
    row |= {"extra length": extra, "length over r*'s": ratio}
imlib.Table(rows, formats=".4f")

# %% tags=["check"]
claim(
    "Once the interval is clear of 0, the price is 1 + 1/t, to within 0.1.",
    abs(valid - modified - (1 + 1 / t))[1:] < 0.1,
)
claim(
    "Its share of the length fades.",
    all(np.diff(valid / modified) < 0) and valid[-1] / modified[-1] < 1.001,
)

# %% [markdown]
# The price is about half a count from each measurement at each end, or $1 + 1/t$ in
# all, so its share of the length fades as the counts grow.
#
# ## What to remember
#
# - Do not treat a measured background as known. It overstates the evidence.
# - With small counts, $r^*$ errs a little on the unsafe side at some signals and
#   backgrounds. If that matters, use `profile_im`, the default of `on_off`.
# - Its validity is **proved** for a discovery, and for a known background, where it is
#   the exact Poisson method. For limits with a measured background it is **computed**,
#   by sums like those above over a wide range of $\psi$, $\beta$ and $t$. There is no
#   proof.
# - CLs gives up some more length, so that a lucky deficit cannot exclude a faint
#   signal.
#
# ## Exercises
#
# **1.** If the first source's counts keep coming at the same rates, how many times
# longer must we observe to reach five sigmas?
#
# <details><summary>Solution</summary>
#
# Sigmas grow like the root of the exposure, so about $(5/z)^2$ times.
#
# </details>

# %% tags=["solution"]
print(f"(5/z)² = {(5 / z) ** 2:.1f}")
times = np.arange(1, 6)
print("sigmas at 1 to 5 times:", infer(on * times, off * times).zscore(0).round(2))

# %% [markdown]
# **2.** Five photons arrive on the source, and none in an equal time off it. The
# estimated background is 0, under which even one photon proves a source. What is the
# real evidence?
#
# <details><summary>Solution</summary>
#
# With no source, each photon is equally likely to land in either count. All five land
# in the first with probability $1/32$, which is 1.86 sigmas. The profile IM reports a
# shade less, and plain $r$ far more. The formula for $r^*$ has no value at a count of
# zero, so imlib computes its correction with
# [half a count there](../talk/7_poisson_channels.ipynb#Counts-of-zero), and reports a
# shade more.
#
# </details>

# %% tags=["solution"]
for method in methods:
    print(f"{method:>10}: {imlib.on_off(5, 0, t=1, method=method).zscore(0):.2f}")

# %% [markdown]
# ## Further reading
#
# [Read 2002](../bibliography.ipynb#Read-2002) presents CLs.
# [Davison and Sartori 2008](../bibliography.ipynb#Davison-and-Sartori-2008) treat this
# problem by $r^*$, with an uncertain efficiency too.
#
# Next: [the scorecard](../scorecard.ipynb), with every printed number beside its
# recomputed value.
