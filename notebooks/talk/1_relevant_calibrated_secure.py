# %% [markdown]
# # Relevant, calibrated, secure
#
# Follows the opening slides of Davison's *Marginalise or Profile?*
#
# A gauge is never wrong by more than ½, and within that range any error is as likely as
# any other. You measure the same thing twice, and read −0.25 and 0.45. What is its true
# value?
#
# A textbook recipe gives the 90% interval (−0.242, 0.442), and that recipe really is
# right 90% of the time. Yet the interval includes 0.3, which is *impossible*: from
# there the gauge could not have read −0.25. So being right 90% of the time is not all
# that we want. The talk asks for three things. An inference should be
#
# - **relevant**: it compares your data with data sets that are like yours;
# - **calibrated**: its probabilities are accurate among those data sets;
# - **secure**: a small fault in the data or the model doesn't overturn it.

# %% tags=["parameters"]
seed = 1
level = 0.9  # of every interval; the talk's example has 0.9
n = 2  # readings in each sample, when we check coverage
n_resamples = 20_000  # simulated samples of readings
n_samples = 1_000  # simulated samples from the wrong model

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import claim, relevance

plot.use_style()
n = int(n)

# %% [markdown]
# ## Where the data are, and how good they are
#
# The readings $Y_1, \dots, Y_n$ are uniform on $(\theta - \frac12, \theta + \frac12)$.
# All that they say about $\theta$ is that it lies within ½ of both the smallest,
# $Y_{(1)}$, and the largest, $Y_{(n)}$. Rewrite that pair as a midrange and a range:
#
# $$T = \frac{Y_{(1)} + Y_{(n)}}{2}, \qquad A = Y_{(n)} - Y_{(1)}.$$
#
# $T$ estimates $\theta$. The range $A$ is **ancillary**: moving $\theta$ moves all the
# readings together, so the distribution of $A$ doesn't depend on it. It is tempting to
# ignore $A$. To see why we shouldn't, simulate some pairs of readings with
# $\theta = 0$.

# %%
y = np.random.default_rng(seed).uniform(-0.5, 0.5, (2_000, 2))
ranges, errors = np.ptp(y, axis=1), y.mean(axis=1)

# %% [markdown]
# Each dot is a pair. Look at how the error in $T$ depends on $A$.

# %% alt="Simulated pairs fill a triangle: the error of the midrange spreads over plus or minus one half when the range is 0, and narrows to nothing as the range nears 1."
fig, ax = plt.subplots()
ax.plot(ranges, errors, ".", color=plot.GREY, markersize=2)
ax.axvspan(0.69, 0.71, color=plot.BLUE, alpha=0.3, linewidth=0)
ax.text(0.715, 0.3, "pairs with\nour range, 0.7", color=plot.BLUE)
ax.set(xlabel="Range of the two readings, A", ylabel="Error of the midrange, T − θ")
plt.show()

# %% tags=["check"]
claim("The midrange is within (1 − A)/2 of the truth.", abs(errors) <= (1 - ranges) / 2)

# %% [markdown]
# Two readings that nearly agree could both be far off. Two that disagree by nearly 1
# must straddle the truth, and pin it down. So $A$ says nothing about *where* $\theta$
# is, and everything about *how well we know*. Given $A = a$, the midrange is uniform on
# $\theta \pm (1 - a)/2$.
#
# To judge our estimate we imagine repeating the experiment. The repetitions that we
# count are the **reference set**. The textbook recipe takes the whole triangle. But we
# know that our pair lies in the blue strip, so the relevant reference set is the strip.
#
# ## From a reference set to an interval
#
# For each trial value of $\theta$, ask how often the reference set gives a midrange no
# larger than ours, $t^\circ$ (a small circle marks an observed value). This is the
# **significance function**,
#
# $$P(T \le t^\circ \mid A = a^\circ; \theta) = \frac12 + \frac{t^\circ - \theta}{1 - a^\circ},$$
#
# cut off at 0 and 1. A value near 0 or 1 makes our data look odd under that $\theta$.
# Keep the values of $\theta$ that put it between $\alpha/2$ and $1 - \alpha/2$, and you
# have the conditional interval of level $1 - \alpha$, which is
# $t^\circ \pm (1 - \alpha)(1 - a^\circ)/2$.

# %%
readings = [-0.25, 0.45]
t, a = np.mean(readings), np.ptp(readings)
by_hand = t + np.array([-1, 1]) * level * (1 - a) / 2
by_hand.round(4)

# %% [markdown]
# imlib gives the same.

# %%
conditional = imlib.uniform_location(readings)
conditional.interval(level)

# %% [markdown]
# The unconditional interval does the same over the whole triangle. There
# $P(\lvert T - \theta\rvert > d) = (1 - 2d)^n$, so it is
# $t^\circ \pm (1 - \alpha^{1/n})/2$, whatever the range. The talk prints both intervals
# at 90%, and we get the same six numbers.

# %%
printed = relevance.uniform_example()
printed

# %% tags=["check"]
claim("imlib's interval is the one by hand.", np.allclose([*conditional.interval(level)], by_hand))
for row in printed.rows:
    rounded = round(row["recomputed"], len(row["printed"].partition(".")[2]))
    claim(f"We get the printed {row['printed']}.", rounded == float(row["printed"]))
unconditional = imlib.uniform_location(readings, method="unconditional")
claim(
    "The unconditional 90% interval holds 0.3, which is impossible.",
    0.3 in unconditional.interval(0.9) and conditional.plausibility(0.3) == 0,
)

# %% [markdown]
# To see every level at once, plot the two-sided p-value of each $\theta$, which is
# twice the smaller tail. imlib calls it the *plausibility*, as
# [the paper](../paper/1_inferential_models.ipynb) does. An interval is where it exceeds
# $\alpha$. Values that the readings rule out are shaded.

# %%
methods = {
    method: partial(imlib.uniform_location, method=method, axis=-1)
    for method in ("conditional", "unconditional")
}


# %% alt="Two plausibility curves that peak at 0.1. The conditional one is a triangle over the possible values, and the unconditional one spills into the shaded impossible values."
def show_intervals(a=0.7):
    pair = [0.1 - a / 2, 0.1 + a / 2]
    results = [infer(pair) for infer in methods.values()]
    ax = plot.compare(*results, level=level, limits=(-0.5, 0.9))
    for impossible in [(-0.5, pair[1] - 0.5), (pair[0] + 0.5, 0.9)]:
        ax.axvspan(*impossible, color=plot.GREY, alpha=0.15, linewidth=0)
    ax.set(title=f"Readings {pair[0]:.2f} and {pair[1]:.2f}", xlabel="True value, θ")
    plt.show()


show_intervals(0.7)

# %% [markdown]
# The conditional curve fills the possible values and stops. The unconditional one
# spills into the shade. Now move the range yourself. Only one of the two curves
# responds.

# %% tags=["nbval-skip"] alt="The same two curves for a chosen range. The conditional one narrows as the range grows, and the unconditional one stays the same."
from ipywidgets import FloatSlider, interact

ranges_to_try = FloatSlider(0.7, min=0.1, max=0.9, step=0.2, description="range")
slider = interact(show_intervals, a=ranges_to_try)

# %% [markdown]
# ## Calibrated, but over which reference set?
#
# Over all samples, both intervals cover as often as they say. `imlib.coverage` takes a
# simulator, some methods and the truth, and counts. Read the column `two_sided`;
# `upper` and `lower` are for one-sided limits.


# %%
def gauge(rng, size):
    return rng.uniform(-0.5, 0.5, (size, n))


# %%
settings = {"truth": 0, "levels": level, "n_resamples": n_resamples, "rng": seed}
overall = imlib.coverage(gauge, methods, **settings)
overall

# %% [markdown]
# Now fix the range, and ask again. Given a range $a$, the smallest reading is uniform
# from $-\frac12$ to $\frac12 - a$. The readings between the extremes don't matter, so
# we space them evenly.


# %%
def with_range(rng, size, a):
    return rng.uniform(-0.5, 0.5 - a, (size, 1)) + np.linspace(0, a, n)


grid = np.linspace(0, 0.9, 10)
given = imlib.coverage(with_range, methods, grid=grid, **settings)

# %% [markdown]
# We can also say exactly what to expect. The midrange is uniform over a length $1 - a$,
# so an interval covers with probability its own length over $1 - a$, or 1 if that is
# less.


# %%
def coverage_given(a, method):
    if method == "conditional":
        return np.full(np.shape(a), level)
    return np.minimum((1 - (1 - level) ** (1 / n)) / (1 - a), 1)


# %% [markdown]
# The lines are exact, and the dots are simulated. Look for the one that is flat.

# %% alt="Coverage against the range. The conditional interval is flat at its level. The unconditional one starts well below it and rises to 1."
fine = np.linspace(0, 0.99, 199)
fig, ax = plt.subplots()
for method, dashes in zip(methods, ("-", "--"), strict=True):
    ax.plot(fine, coverage_given(fine, method), dashes, **plot.style(method))
    ax.plot(grid, given[method].two_sided, "o", color=plot.COLOURS[method], ms=4)
ax.set(xlabel="Range of the readings, A", ylabel="Coverage, given A")
ax.legend(loc="lower right")
plt.show()

# %%
lowest = coverage_given(0, "unconditional")
print(f"Equal readings: the unconditional interval covers {lowest:.0%} of the time.")
print(f"A range over {1 - lowest:.2f}: it is certain to cover.")

# %% tags=["check"]
allowed = 4.5 * np.sqrt(0.25 / n_resamples)  # Monte Carlo errors, at their largest
claim("Over all samples, both cover at their level.", abs(overall.two_sided - level) < allowed)
exact = [coverage_given(grid, method) for method in methods]
claim("The dots lie on the lines.", abs(given.two_sided - exact) < allowed)
claim("With equal readings, the unconditional interval covers too seldom.", lowest < level)

# %% [markdown]
# The unconditional level is an average of two kinds of case. When the readings nearly
# agree, the interval covers far too seldom. When they differ enough, it is certain to
# cover. You can *see* which case you are in, so the level describes neither. The
# conditional interval means what it says for every range.
#
# ## Secure? One bad observation
#
# So far the conditional interval is perfect. It owes its precision to the sharp edges
# of the uniform distribution, and that should worry us. Take nine good readings of a
# true value 0, and let a tenth wander off, as if someone had nudged the gauge. Beyond
# 0.6 the range exceeds 1, and the model has no answer. For comparison we add Student's
# $t$-interval, which knows nothing about edges.

# %%
good, stray = np.linspace(-0.4, 0.4, 9), np.linspace(0, 0.9, 91)
samples = np.column_stack([np.tile(good, (stray.size, 1)), stray])
fits = stray <= 0.6
student = imlib.normal_mean(samples, axis=-1).interval(level)

# %% alt="Three intervals against the tenth reading. The conditional one shrinks to a point away from the truth, the unconditional one drifts, and both stop at 0.6. The t-interval goes on holding the truth."
fig, axes = plt.subplots(1, 3, figsize=(9, 3), sharex=True, sharey=True)
for ax, (method, infer) in zip(axes, methods.items(), strict=False):
    low, high = infer(samples[fits]).interval(level)
    ax.fill_between(stray[fits], low, high, color=plot.COLOURS[method])
    ax.text(0.76, 0.1, "no answer", ha="center", va="center")
axes[2].fill_between(stray, *student, color=plot.GREY, alpha=0.6)
for ax, title in zip(axes, [*methods, "t-interval"], strict=True):
    ax.axhline(0, color=plot.BLACK, linestyle=":")
    ax.set(title=title, xlabel="The tenth reading")
axes[0].set(ylabel="Interval for θ")
plt.show()

# %%
nudged = imlib.uniform_location([*good, 0.58])
print("With a tenth reading of 0.58:", nudged.interval(level))
try:
    imlib.uniform_location([*good, 0.65])
except ValueError as error:
    print("With 0.65:", error)

# %% tags=["check"]
claim("A reading of 0.58 makes the truth impossible.", nudged.plausibility(0) == 0)
claim("The t-interval holds the truth throughout.", student.contains(0))

# %% [markdown]
# A reading that is only slightly out of range makes the conditional interval *shorter*,
# and wrong. The method takes the large range for good luck, and declares the truth
# impossible. A little further and the model is refuted outright, which is at least
# honest. The $t$-interval is wasteful when all is well, but it only drifts and widens.
#
# Is this peculiar to conditioning? Take real data, the survival times of 20 rats, with
# a gamma model for their mean. Suppose that the first time, 152, is typed as 1520.

# %%
clean = imlib.datasets.rats()
mistyped = np.array([1520, *clean[1:]])

# %% [markdown]
# We try one method of each kind that these notebooks teach. For now you need only know
# that they all use the gamma model. The last keeps the method, the ordinary profile
# likelihood, and changes the model to one with heavy tails.

# %%
gamma = {
    "model": lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    "start": {"mean": 100, "shape": 5},
    "bounds": {"mean": (0, None), "shape": (0, None)},
    "log_prior": lambda mean, shape: -np.log(mean * shape),
}

# %%
heavy_tails = {
    "model": lambda mean, scale: stats.t(3, mean, scale),
    "start": {"mean": 100, "scale": 30},
    "bounds": {"scale": (0, None)},
}

# %%
any_model = partial(imlib.from_model, interest="mean")
bootstrap = partial(imlib.gamma_mean, method="bootstrap", rng=seed)
kinds = {
    "marginal IM": partial(imlib.gamma_mean, method="im"),
    "profiling": partial(imlib.gamma_mean, method="r"),
    "bootstrap": partial(bootstrap, n_resamples=999),
    "Bayes": partial(any_model, **gamma, method="rstar_bayes"),
    "profiling, with t errors": partial(any_model, **heavy_tails, method="r"),
}

# %%
before = {name: infer(clean).interval(level) for name, infer in kinds.items()}
after = {name: infer(mistyped).interval(level) for name, infer in kinds.items()}
imlib.Table(
    {"method": name, "clean": f"{before[name]:.0f}", "mistyped": f"{after[name]:.0f}"}
    for name in kinds
)

# %% tags=["check"]
*moves, heavy = (after[name].high / before[name].high for name in kinds)
refined = [imlib.gamma_mean(x, method="rstar").interval(level).high for x in (clean, mistyped)]
claim(
    "Every gamma method's upper end, and that of r* too, rises by over 70%.",
    min(*moves, refined[1] / refined[0]) > 1.7,
)
claim("The t model's upper end moves by under 5%.", abs(heavy - 1) < 0.05)

# %% [markdown]
# The gamma methods rest on quite different ideas, and all are carried off together. The
# $t$ model, which expects an occasional wild value, hardly moves. (It also describes
# the centre of a symmetric distribution, which is a slightly different question.)
# **Here security comes from the model, not from the way that nuisance parameters are
# removed.**
#
# ## Secure? A wrong model
#
# Now let every observation be slightly wrong. We draw lognormal data, which are
# positive and skewed like gamma data but have a longer tail, and fit the gamma model
# anyway. The sample mean still estimates the right thing.


# %%
def lognormal(rng, size, n):
    return rng.lognormal(0, 1, (size, n))


settings |= {"truth": np.exp(0.5), "n_resamples": n_samples}

# %%
entrants = {m: partial(imlib.gamma_mean, method=m, axis=-1) for m in ("im", "r")}
entrants["t-interval"] = partial(imlib.normal_mean, axis=-1)
study = imlib.coverage(lognormal, entrants, grid=[5, 20, 80, 320, 1280], **settings)
limit = relevance.gamma_coverage_of_lognormal(sigma=1, level=level)

# %% [markdown]
# The last line computes where the gamma model's coverage must settle, from the ratio of
# the variance that it claims to the true one. Watch whether more data restore the
# coverage. In the legend, $r$ is imlib's name for profiling.

# %% alt="Coverage against sample size on lognormal data. Both gamma methods settle at a limit well below the level, while the t-interval rises to the level."
fig, ax = plt.subplots()
ax.axhline(level, color=plot.GREY, linestyle=":")
ax.axhline(limit, color=plot.BLACK, lw=0.8, ls="--", label="gamma model's limit")
for m in entrants:
    plot.band(ax, study.grid, study[m].two_sided, study[m].standard_error(), m)
ax.set(xscale="log", xlabel="Sample size", ylabel=f"Coverage, at level {level}")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# They don't. The gamma model infers the spread of the mean from the data's *logs*, and
# so misjudges it. All its methods approach the same wrong coverage, and so do the
# refinements of later notebooks. Bayes would too, since a posterior settles on the same
# likelihood. The plain $t$-interval starts badly, but it measures the spread directly,
# and recovers.
#
# Nor is the [parametric bootstrap](5_bootstrap.ipynb) a way out, because it simulates
# from the wrong model. It lands on the same limit, at a size where the $t$-interval has
# nearly recovered.

# %%
draws = int(np.ceil(4 / (1 - level))) - 1  # enough for two beyond each end
quick = partial(bootstrap, n_resamples=draws, axis=-1)
resampled = imlib.coverage(partial(lognormal, n=320), quick, **settings)
print(f"With n = 320 it covers {resampled.two_sided:.2f}. The limit is {limit:.2f}.")

# %% tags=["check"]
# 4.5 Monte Carlo errors, and 0.01 because a finite sample has not reached the limit.
allowed = 4.5 * np.sqrt(limit * (1 - limit) / n_samples) + 0.01
rstar = partial(imlib.gamma_mean, method="rstar", axis=-1)
refined = imlib.coverage(partial(lognormal, n=1280), rstar, **settings)
final = np.array([*study.two_sided[:2, -1], refined.two_sided, resampled.two_sided])
claim("The IM, r, r* and the bootstrap all settle at the limit.", abs(final - limit) < allowed)
claim("That limit is well below the level.", 1 - limit > 1.5 * (1 - level))
claim("The t-interval recovers.", abs(study.two_sided[2, -1] - level) < allowed)

# %% [markdown]
# ## What to remember
#
# - Probabilities refer to a reference set. An ancillary statistic tells you which set
#   is relevant.
# - Calibration over all data sets is not enough: it can average cases that you can tell
#   apart.
# - Neither property makes an inference secure. The rest of the talk is about making the
#   error small *when the model is right*, so check the model first.
#
# ## Exercises
#
# **1.** With two readings, which of the two 90% intervals is shorter on average? For
# which ranges does the unconditional one include impossible values?
#
# <details><summary>Solution</summary>
#
# The mean range is ⅓, so the conditional length averages $0.9 \times \frac23 = 0.6$.
# The unconditional length is always $1 - \sqrt{0.1} = 0.684$. It includes impossible
# values when it is longer than the possible set, $1 - a$, that is when $a > 0.316$.
# That happens to $(1 - 0.316)^2 = 47\%$ of pairs. Our simulated pairs agree.
#
# </details>

# %% tags=["solution"]
for method, infer in methods.items():
    low, high = infer(y).interval(0.9)
    impossible = np.mean(high - low > 1 - ranges)
    print(f"{method}: length {np.mean(high - low):.3f}, impossible in {impossible:.0%}")

# %% [markdown]
# **2.** Suppose that the gauge's errors really reach 0.55, not 0.5. Does the
# conditional interval get better or worse as you take more readings?
#
# <details><summary>Solution</summary>
#
# Worse. One reading beyond ½ rules out the truth, and the chance of avoiding that is
# $(10/11)^n$, which is under 1% with fifty readings. By then most samples are refused,
# and `coverage` counts a refusal as a miss.
#
# </details>


# %% tags=["solution"]
def worn_gauge(rng, size, n):
    return rng.uniform(-0.55, 0.55, (size, n))


settings = {"truth": 0, "levels": level, "n_resamples": 500, "rng": seed}
worn = imlib.coverage(worn_gauge, methods["conditional"], grid=[2, 10, 50], **settings)
worn.two_sided

# %% [markdown]
# ## Further reading
#
# [Cox 2006](../bibliography.ipynb#Cox-2006) treats ancillary statistics and
# conditioning. [Xie and Singh 2013](../bibliography.ipynb#Xie-and-Singh-2013) review
# the significance function.
#
# Next: [nuisance parameters](2_nuisance_parameters.ipynb), and when conditioning
# removes them.
