# %% [markdown]
# # A signal in Poisson channels
#
# Follows Table 3 of Davison's *Marginalise or Profile?*, and the figure of coverage after it.
#
# A detector looks for a rare decay in ten different ways, called *channels*. A typical channel
# records one or two events, and some record none. Some of those events are background, and no
# channel catches every real decay. Both effects have been measured, but only by counting other
# events.
#
# The physicists will publish an upper limit on the rate of decays, and call it "95%". With twenty
# nuisance parameters and counts this small, is it? The talk puts three methods to that test.

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # data sets for Table 3, as in the talk
n_curve = 40_000  # data sets at each point of the last figure
signals = [0, 0.5, 1, 2, 3, 4, 6, 8, 11, 15, 20]  # true values of ψ in that figure
output_dir = None

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import ndtri

import imlib
from imlib import plot
from imlib.studies import channels

plot.use_style()
methods = ["r", "rstar", "rstar_bayes"]

# %% [markdown]
# ## The model
#
# The model is from Davison and Sartori's *The Banff challenge: statistical detection of a noisy
# signal* (2008). A channel has a background $\beta$ and an efficiency $\gamma$, and gives three
# independent Poisson counts:
#
# | count | mean | what is counted | imlib's name |
# | --- | --- | --- | --- |
# | $y_1$ | $\gamma\psi + \beta$ | events that look like the decay | `on` |
# | $y_2$ | $\beta t$ | background alone, over $t$ times the exposure | `off` |
# | $y_3$ | $\gamma u$ | events caught from a source of known strength $u$ | `calibration` |
#
# The signal $\psi$ is the same in every channel, while each has its own $\beta$ and $\gamma$.
#
# Begin with one channel. It has three counts and three parameters, so the estimate just solves the
# three equations: subtract the background, and divide by the efficiency.

# %%
y1, y2, y3, t, u = 1, 8, 14, 27, 80
by_hand = (y1 - y2 / t) / (y3 / u)

result = imlib.poisson_signal(y1, y2, y3, t=t, u=u)
assert np.isclose(result.estimate, by_hand)
result

# %% [markdown]
# ## Three roots
#
# Each method turns the data into a number that should be standard normal at the true $\psi$.
#
# - The [likelihood root](4_profiling.ipynb) $r$ comes from *profiling*: maximise over $\beta$ and
#   $\gamma$, and treat the result as a likelihood for $\psi$.
# - $r^* = r + \log(q/r)/r$ corrects the bias that profiling brings.
# - $r^*_B$ comes from [*marginalising*](6_marginalising.ipynb): it has the same form with another
#   $q$, and approximates a posterior probability. The prior is Tibshirani's matching prior, which
#   is built to give posterior limits nearly the right coverage.
#
# The [significance function](1_relevant_calibrated_secure.ipynb) is $\Phi(\text{root})$, and the
# 95% upper limit is where it falls to 0.05. The fit allows a negative $\psi$ as long as every mean
# stays positive. The region above was cut off at 0, but here we keep those values. Look at where
# the three curves cross the dotted line.

# %%
psi = np.linspace(-4, 40, 300)
fits = {m: imlib.poisson_signal(y1, y2, y3, t=t, u=u, method=m, nonnegative=False) for m in methods}
limits = {m: fit.interval(0.95, "less").high for m, fit in fits.items()}

fig, ax = plt.subplots()
for (method, fit), dashes in zip(fits.items(), ["-", "-", "--"], strict=True):
    ax.plot(psi, fit.significance_function(psi), dashes, **plot.style(method))
    print(f"{plot.style(method)['label']:>12}: upper limit {limits[method]:.1f}")
ax.axhline(0.05, color=plot.GREY, linestyle=":")
ax.set(xlabel="Signal ψ", ylabel="Significance function, on a log scale", yscale="log")
ax.legend()
plt.show()
assert limits["r"] < limits["rstar_bayes"] < limits["rstar"] < 1.12 * limits["r"]

# %% [markdown]
# The limit from $r^*$ is about a tenth higher than that from $r$, with the Bayesian one between
# them. One data set cannot say which is right. For that we need many, with the truth known.
#
# ## Ten channels
#
# Table 3 sets $\psi = 2$ and gives the channels the values below. The last column is one simulated
# experiment. Notice how little there is to go on: all ten $y_1$ together have a mean of 15.

# %%
ten = channels.TEN_CHANNELS
counts = [y[0] for y in ten.simulate(np.random.default_rng(seed), 1, channels.SIGNAL)]
assert np.isclose(np.sum(channels.SIGNAL * ten.efficiency + ten.background), 15)

imlib.Table(
    {"β": beta, "γ": gamma, "t": t_k, "u": u_k, "y₁, y₂, y₃": ", ".join(map(str, y))}
    for beta, gamma, t_k, u_k, *y in zip(
        ten.background, ten.efficiency, ten.t, ten.u, *counts, strict=True
    )
)

# %% [markdown]
# The call is the same, with one entry for each channel.

# %%
imlib.poisson_signal(*counts, t=ten.t, u=ten.u)

# %% [markdown]
# ## What Table 3 measures
#
# The upper limit at level $p$ lies above the truth exactly when $\Phi(\text{root}) > 1 - p$ at the
# true $\psi$. So we need no limits at all, only each root at $\psi = 2$. If a root is standard
# normal, its limits cover at every level.
#
# An array with one experiment in each row is handled in one call. Look at the mean and the standard
# deviation of each root.

# %%
batch = ten.simulate(np.random.default_rng(seed), 50_000, channels.SIGNAL)
roots = {method: ten.infer(batch, method).zscore(channels.SIGNAL) for method in methods}

error = 50_000**-0.5
assert roots["r"].mean() < -4 * error and abs(roots["rstar"].mean()) < 0.005 + 4 * error
assert roots["rstar_bayes"].std() > roots["rstar"].std() + 0.01
imlib.Table(
    [
        {"root": plot.style(method)["label"], "mean": root.mean(), "spread": root.std()}
        for method, root in roots.items()
    ],
    formats=".3f",
)

# %% [markdown]
# Here $r$ sits a few hundredths of a standard deviation too low, so its upper limits fall short a
# little too often. $r^*$ removes the shift. $r^*_B$ is better centred than $r$, but too spread out.
#
# ## Printed against recomputed
#
# `table3` does the same at nine levels. As in the talk, a share is in bold (or starred, in plain
# text) if it is further from its probability than simulation error explains. Two standard errors is
# the rule that gives the talk's own bold cells. Look for bold in the rows of each method.

# %%
table = imlib.studies.table3(n_resamples, rng=seed)
table.save("table3", output_dir)

for row in table.rows:
    in_print = row["probability"] in channels.PRINTED_BOLD[row["method"]]
    assert table.bold(row, "printed") == in_print
table

# %% [markdown]
# Both columns are simulations, so they should differ by about the standard error of a difference.

# %%
p = table["probability"]
error = np.sqrt(p * (1 - p) * (1 / n_resamples + 1 / channels.PRINTED_RESAMPLES))
gaps = np.abs(table["recomputed"] - table["printed"]) / error
print(f"{np.sum(gaps < 3)} of {gaps.size} cells are within three standard errors of print.")
print(f"The largest gap is {gaps.max():.1f} standard errors.")
assert gaps.max() < 4

# %% [markdown]
# The table reproduces. Which of our cells are bold changes from seed to seed, since one cell in
# twenty is bold by chance and some real errors are too small for 10,000 data sets to show.
#
# The pattern is easier to see as a ratio. An upper limit at level $p$ should miss with probability
# $1 - p$. The figure divides the actual share of misses by that, from a larger simulation.
# Look at the right-hand side, where real limits are set.

# %%
levels, size = np.array(channels.PROBABILITIES[4:]), 60_000
larger = ten.coverage([channels.SIGNAL], methods, levels=levels, n_resamples=size, rng=seed)
places, error = np.arange(levels.size), np.sqrt(levels / (1 - levels) / size)
ratios = {method: (1 - larger[method].upper[0]) / (1 - levels) for method in methods}

fig, ax = plt.subplots()
for method in methods:
    plot.band(ax, places, ratios[method], error, method)
    printed = (1 - np.array(channels.PRINTED[method][4:])) / (1 - levels)
    ax.plot(places, printed, "x", color=plot.COLOURS[method])
ax.plot([], [], "x", color=plot.GREY, label="printed")
ax.axhline(1, color=plot.GREY, linestyle=":")
ax.set_xticks(places, levels)
ax.set(xlabel="Level of the upper limit", ylabel="Actual misses ÷ promised misses")
ax.legend()
plt.show()
assert (np.abs(ratios["rstar"] - 1) < 0.05 + 4 * error).all()
assert min(ratios["r"][-1], ratios["rstar_bayes"][-1]) > 1.1

# %% [markdown]
# At 99%, the limits from $r$ and from $r^*_B$ miss about a third more often than they promise.
# Those from $r^*$ keep the promise to within a few percent and the simulation error, which is
# shaded. The printed values come from a sixth as many data sets, so they can stray outside the
# bands.
#
# ## Counts of zero
#
# The formula for $q$ takes logarithms of fitted means, and a count of zero can make one of them 0.
# This is no corner case: nearly every data set above has a zero somewhere. The talk does not say
# what to do, so the rules are ours.
#
# - Where a zero would upset the correction $r^* - r$, that correction is computed with a fraction of
#   a count in its place. The root $r$ itself keeps the real counts.
# - A background count of zero flatters a signal. So the *evidence for* a signal allows half a count
#   there, while the upper limit keeps the zero.
# - When every $y_1$ is 0, the significance function is the chance of that happening.
#
# Two cases with a well-known efficiency have exact answers to compare with. With no counts at all,
# the 95% limit solves $e^{-\psi} = 0.05$. With $y_1 = 5$, $y_2 = 0$ and $t = 1$, and no signal,
# each event is as likely to land in $y_2$ as in $y_1$, so the p-value is $2^{-5}$. The table gives
# it in sigmas, as a normal quantile.

# %%
rows = [{"method": "exact", "limit after 0, 0": -np.log(0.05), "sigmas for 5, 0": -ndtri(0.5**5)}]
for method in ["r", "rstar"]:
    none, five = (imlib.poisson_signal(on, 0, 1e8, t=1, u=1e8, method=method) for on in (0, 5))
    found = [method, none.interval(0.95, "less").high, five.zscore(0)]
    rows.append(dict(zip(rows[0], found, strict=True)))

exact, first, modified = (np.array([*row.values()][1:]) for row in rows)
assert np.allclose(modified, exact, atol=0.1) and np.abs(first - exact).min() > 0.7
imlib.Table(rows, formats=".2f")

# %% [markdown]
# Plain $r$ claims far too much in both. With the rules, $r^*$ is close to exact.
#
# ## Coverage against ψ: a reconstruction
#
# The talk follows Table 3 with a figure of coverage as the signal varies. It gives the line styles
# but not the settings, so **this is a reconstruction**, and cannot be compared point by point. We
# take one channel with $\beta = 3$, $\gamma = 1$, $t = 3.3$ and $u = 10$, and the level 0.9. Look at
# the small signals, which are the ones that a search cares about.

# %%
study = channels.ONE_CHANNEL.coverage(
    signals, methods[1:], levels=0.9, n_resamples=n_curve, rng=seed, chunk_size=10_000
)

fig, panels = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
titles = {"upper": "Upper limit", "two_sided": "Two-sided interval"}
for ax, (side, title) in zip(panels, titles.items(), strict=True):
    ax.axhline(0.9, color="red", linewidth=1, label="target")
    for method, dashes in [("rstar", "-"), ("rstar_bayes", "--")]:
        share, error = getattr(study[method], side), study[method].standard_error(side)
        ax.plot(signals, share, dashes, **plot.style(method) | {"color": plot.BLACK})
        ax.fill_between(signals, share - 2 * error, share + 2 * error, color="0.88", lw=0)
    ax.set(title=title, xlabel="True signal ψ")
panels[0].set(ylabel="Coverage")
panels[1].legend(loc="lower right")
fig.suptitle("Coverage against ψ in one channel: a reconstruction, with our own settings")
plot.save(fig, "coverage_against_psi", output_dir)
plt.show()

# %%
slack, psi = 4 * study.standard_error("upper").max(), np.array(signals)
assert (np.abs(study["rstar"].upper[psi >= 0.5] - 0.9) < 0.01 + slack).all()
assert (study["rstar"].upper > 0.895 - slack).all()
assert (study["rstar_bayes"].upper[psi <= 1] < 0.88 + slack).all()
assert (np.abs(study["rstar"].two_sided[psi >= 1] - 0.9) < 0.01 + slack).all()
assert (study["rstar_bayes"].two_sided[(psi >= 0.5) & (psi <= 2)] < 0.88 + slack).all()
for method in methods[1:]:
    shares = study[method].upper
    print(f"{plot.style(method)['label']:>12}: from {shares.min():.3f} to {shares.max():.3f}")

# %% [markdown]
# The upper limit from $r^*$ stays within about 0.01 of its target, except that it covers a little
# more when there is no signal. The Bayesian limit falls short by two or three points where the
# signal is small, and recovers as the counts grow and the prior stops mattering. The two-sided
# intervals tell much the same story, except that both cover more at $\psi = 0$. The grey bands are
# two Monte Carlo errors wide on each side.
#
# ## What to remember
#
# - Coverage of upper limits at all levels is the same thing as a standard normal root.
# - Table 3 reproduces. With twenty nuisance parameters and about fifteen events, 10,000 data sets
#   are enough to show the error of $r$, but not that of $r^*$.
# - Marginalising gives a correction of the same form, but not the same calibration, even under a
#   prior that was chosen for it.
# - All three methods are approximate, and zeros need rules of their own. For one channel, the
#   [counting experiment](../beyond/counting_experiment.ipynb) has a method that never falls short.
#
# ## Exercises
#
# **1.** Cut every $t$ and $u$ of Table 3 to a fifth, so that the nuisance parameters are measured
# much less well. What happens to the coverage of the 95% upper limits?
#
# <details><summary>Solution</summary>
#
# ```python
# vague = channels.Experiment(ten.background, ten.efficiency, ten.t / 5, ten.u / 5)
# print(vague.coverage([2], methods, n_resamples=2_000, rng=seed))
# ```
#
# Read the column `upper`. The limits from $r$ and $r^*_B$ fall further short, while those from $r^*$
# stay near 0.95. Most of these data sets have a background count of zero.
#
# </details>
#
# **2.** In the one-channel example, what if the calibration run had caught nothing, so that
# $y_3 = 0$? Predict the upper limit, then compute it. Would a single count be enough to change that?
#
# <details><summary>Solution</summary>
#
# With $y_3 = 0$ the efficiency may be 0, and then any signal, however large, could pass unseen. There
# is no upper limit. One count proves that $\gamma > 0$, and gives a limit that is finite but very high.
#
# ```python
# for calibration in (0, 1):
#     print(imlib.poisson_signal(1, 8, calibration, t=27, u=80).interval(0.95, "less"))
# ```
#
# </details>
#
# Next: [discreteness](8_discreteness.ipynb), and the talk's conclusions.
