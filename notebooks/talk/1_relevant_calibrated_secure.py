# %% [markdown]
# # Relevant, calibrated, secure
#
# Follows the opening slides of Davison's *Marginalise or Profile?*
#
# A gauge is never wrong by more than ½, and within that range any error is as likely as any other.
# You measure the same thing twice, and read −0.25 and 0.45. What is its true value?
#
# A textbook recipe gives the 90% interval (−0.242, 0.442), and that recipe really is right 90% of
# the time. Yet the interval includes 0.3, which is *impossible*: from there the gauge could not have
# read −0.25. So being right 90% of the time is not all that we want. The talk asks for three things.
# An inference should be
#
# - **relevant**: it compares your data with data sets that are like yours;
# - **calibrated**: its probabilities are accurate among those data sets;
# - **secure**: a small fault in the data or the model doesn't overturn it.

# %% tags=["parameters"]
seed = 1
n_resamples = 20_000  # simulated pairs of readings
n_samples = 1_000  # simulated samples from the wrong model

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import relevance

plot.use_style()

# %% [markdown]
# ## Where the data are, and how good they are
#
# The readings $Y_1, \dots, Y_n$ are uniform on $(\theta - \frac12, \theta + \frac12)$. All that they
# say about $\theta$ is that it lies within ½ of both the smallest, $Y_{(1)}$, and the largest,
# $Y_{(n)}$. Rewrite that pair as a midrange and a range:
#
# $$T = \frac{Y_{(1)} + Y_{(n)}}{2}, \qquad A = Y_{(n)} - Y_{(1)}.$$
#
# $T$ estimates $\theta$. The range $A$ is **ancillary**: moving $\theta$ moves both readings
# together, so the distribution of $A$ doesn't depend on it. It is tempting to ignore $A$. The picture
# shows why we shouldn't. Each dot is a simulated pair; look at how the error in $T$ depends on $A$.

# %%
y = np.random.default_rng(seed).uniform(-0.5, 0.5, (2_000, 2))
ranges, errors = np.ptp(y, axis=1), y.mean(axis=1)

fig, ax = plt.subplots()
ax.plot(ranges, errors, ".", color=plot.GREY, markersize=2)
ax.axvspan(0.69, 0.71, color=plot.BLUE, alpha=0.3, linewidth=0)
ax.text(0.715, 0.3, "pairs with\nour range, 0.7", color=plot.BLUE)
ax.set(xlabel="Range of the two readings, A", ylabel="Error of the midrange, T − θ", xlim=(0, 1))
plt.show()

assert np.all(abs(errors) <= (1 - ranges) / 2)

# %% [markdown]
# Two readings that nearly agree could both be far off. Two that disagree by nearly 1 must straddle
# the truth, and pin it down. So $A$ says nothing about *where* $\theta$ is, and everything about *how
# well we know*. Given $A = a$, the midrange is uniform on $\theta \pm (1 - a)/2$.
#
# To judge our estimate we imagine repeating the experiment. The repetitions that we count are the
# **reference set**. The textbook recipe takes the whole triangle. But we know that our pair lies in
# the blue strip, so the relevant reference set is the strip.
#
# ## From a reference set to an interval
#
# For each trial value of $\theta$, ask how often the reference set gives a midrange no larger than
# ours, $t^\circ$ (a small circle marks an observed value). This is the **significance function**,
#
# $$P(T \le t^\circ \mid A = a^\circ; \theta) = \frac12 + \frac{t^\circ - \theta}{1 - a^\circ},$$
#
# cut off at 0 and 1. A value near 0 or 1 makes our data look odd under that $\theta$. Keep the values
# of $\theta$ that put it between $\alpha/2$ and $1 - \alpha/2$, and you have the conditional interval
# $t^\circ \pm (1 - \alpha)(1 - a^\circ)/2$.

# %%
readings = [-0.25, 0.45]
t, a = np.mean(readings), np.ptp(readings)
by_hand = t - 0.9 * (1 - a) / 2, t + 0.9 * (1 - a) / 2

conditional = imlib.uniform_location(readings)
assert np.allclose(list(conditional.interval(0.9)), by_hand)
conditional.interval(0.9)

# %% [markdown]
# The unconditional interval does the same over the whole triangle. There
# $P(\lvert T - \theta\rvert > d) = (1 - 2d)^n$, so it is $t^\circ \pm (1 - \alpha^{1/n})/2$, whatever
# the range. The talk prints both intervals, and we get the same six numbers.

# %%
unconditional = imlib.uniform_location(readings, method="unconditional")
assert 0.3 in unconditional.interval(0.9) and conditional.plausibility(0.3) == 0

printed = relevance.uniform_example()
assert all(printed["agrees"])
printed

# %% [markdown]
# To see every level at once, plot the two-sided p-value of each $\theta$, which is twice the smaller
# tail. imlib calls it the *plausibility*, as [the paper](../paper/1_inferential_models.ipynb) does.
# The 90% interval is where it exceeds 0.1. Values that the readings rule out are shaded.


# %%
def show_intervals(a=0.7):
    pair = [0.1 - a / 2, 0.1 + a / 2]
    results = [imlib.uniform_location(pair, method=m) for m in ("conditional", "unconditional")]
    ax = plot.compare(*results, level=0.9, limits=(-0.5, 0.9))
    for impossible in [(-0.5, pair[1] - 0.5), (pair[0] + 0.5, 0.9)]:
        ax.axvspan(*impossible, color=plot.GREY, alpha=0.15, linewidth=0)
    ax.set(title=f"Readings {pair[0]:.3g} and {pair[1]:.3g}", xlabel="True value, θ")
    plt.show()


show_intervals(0.7)

# %% [markdown]
# The conditional curve fills the possible values and stops. The unconditional one spills into the
# shade. Now move the range yourself. Only one of the two curves responds.

# %% tags=["nbval-skip"]
from ipywidgets import FloatSlider, interact

slider = interact(
    show_intervals, a=FloatSlider(0.7, min=0, max=0.98, step=0.02, description="range")
)

# %% [markdown]
# ## Calibrated, but over which reference set?
#
# Over the whole triangle, both intervals cover 90% of the time. Read the column `two_sided`;
# `upper` and `lower` are for one-sided 90% limits.

# %%
methods = {
    method: partial(imlib.uniform_location, method=method, axis=-1)
    for method in ("conditional", "unconditional")
}
settings = {"truth": 0, "levels": 0.9, "n_resamples": n_resamples, "rng": seed}
overall = imlib.coverage(lambda rng, size: rng.uniform(-0.5, 0.5, (size, 2)), methods, **settings)

tolerance = 4.5 * np.sqrt(0.25 / n_resamples)
assert np.all(abs(overall.two_sided - 0.9) < tolerance)
overall

# %% [markdown]
# Now sort the pairs by their range, and ask again. The lines are exact, and the dots are simulated.

# %%
grid, fine = np.linspace(0, 0.9, 10), np.linspace(0, 0.99, 199)
given = imlib.coverage(relevance.pairs_with_range, methods, grid=grid, **settings)

fig, ax = plt.subplots()
for method, dashes in zip(methods, ("-", "--"), strict=True):
    ax.plot(fine, relevance.coverage_given_range(method, fine), dashes, **plot.style(method))
    ax.plot(grid, given[method].two_sided, "o", color=plot.COLOURS[method], markersize=4)
    exact = relevance.coverage_given_range(method, grid)
    assert np.all(abs(given[method].two_sided - exact) < tolerance)
ax.set(xlabel="Range of the two readings, A", ylabel="Coverage of the 90% interval, given A")
ax.legend(loc="lower right")
plt.show()

assert np.allclose(
    relevance.coverage_given_range("unconditional", [0, 0.32]), [0.684, 1], atol=1e-3
)

# %% [markdown]
# The unconditional 90% is an average of two kinds of case. When the readings nearly agree, the
# interval covers as little as 68% of the time. When they differ by more than 0.32, it is certain to
# cover. You can *see* which case you are in, so "90%" describes neither. The conditional interval
# means what it says for every range.
#
# ## Secure? One bad observation
#
# So far the conditional interval is perfect. It owes its precision to the sharp edges of the uniform
# distribution, and that should worry us. Take nine good readings of a true value 0, and let a tenth
# wander off, as if someone had nudged the gauge. For comparison we add Student's $t$-interval, which
# knows nothing about edges.

# %%
good, stray = np.linspace(-0.4, 0.4, 9), np.linspace(0, 0.9, 91)
samples = np.column_stack([np.tile(good, (stray.size, 1)), stray])
fits = stray <= 0.6

fig, axes = plt.subplots(1, 3, figsize=(9, 3), sharex=True, sharey=True)
for ax, (method, infer) in zip(axes, methods.items(), strict=False):
    ax.fill_between(stray[fits], *infer(samples[fits]).interval(0.9), color=plot.COLOURS[method])
    ax.text(0.75, 0.1, "no answer", ha="center", va="center")
student = imlib.normal_mean(samples, axis=-1).interval(0.9)
axes[2].fill_between(stray, *student, color=plot.GREY, alpha=0.6)
for ax, title in zip(axes, [*methods, "t-interval"], strict=True):
    ax.axhline(0, color=plot.BLACK, linestyle=":")
    ax.set(title=title, xlabel="The tenth reading")
axes[0].set(ylabel="90% interval for θ")
plt.show()

# %%
nudged = imlib.uniform_location([*good, 0.58])
print("With a tenth reading of 0.58:", nudged.interval(0.9))
assert nudged.plausibility(0) == 0 and student.contains(0).all()
try:
    imlib.uniform_location([*good, 0.65])
except ValueError as error:
    print("With 0.65:", error)

# %% [markdown]
# A reading that is only slightly out of range makes the conditional interval *shorter*, and wrong.
# The method takes the large range for good luck, and declares the truth impossible. A little further
# and the model is refuted outright, which is at least honest. The $t$-interval is wasteful when all
# is well, but it only drifts and widens.
#
# Is this peculiar to conditioning? Take real data, the survival times of 20 rats, with a gamma model
# for their mean. Suppose that the first time, 152, is typed as 1520. We try one method of each kind
# that these notebooks teach; for now you need only know that they all use the gamma model. The last
# row keeps the method $r^*$ and changes the model, to one with heavy tails.

# %%
clean = imlib.datasets.rats()
mistyped = np.array([1520, *clean[1:]])
gamma = {
    "model": lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    "start": {"mean": 100, "shape": 5},
    "bounds": {"mean": (0, None), "shape": (0, None)},
    "log_prior": lambda mean, shape: -np.log(mean * shape),
}
heavy_tails = {
    "model": lambda mean, scale: stats.t(3, mean, scale),
    "start": {"mean": 100, "scale": 30},
    "bounds": {"scale": (0, None)},
}
kinds = {
    "marginal IM": partial(imlib.gamma_mean, method="im"),
    "profiling, r": partial(imlib.gamma_mean, method="r"),
    "profiling, r*": partial(imlib.gamma_mean, method="rstar"),
    "bootstrap": partial(imlib.gamma_mean, method="bootstrap", n_resamples=999, rng=seed),
    "Bayes": partial(imlib.from_model, **gamma, interest="mean", method="rstar_bayes"),
    "r*, with t errors": partial(imlib.from_model, **heavy_tails, interest="mean"),
}

# %%
rows, moves = [], []
for name, infer in kinds.items():
    before, after = infer(clean).interval(), infer(mistyped).interval()
    rows.append({"method": name, "clean": f"{before:.0f}", "one typing error": f"{after:.0f}"})
    moves.append(after.high / before.high)
assert min(moves[:-1]) > 1.7 and abs(moves[-1] - 1) < 0.05
imlib.Table(rows, caption="95% intervals for the rats' mean survival time")

# %% [markdown]
# The five gamma methods rest on quite different ideas, and all are carried off together. The $t$
# model, which expects an occasional wild value, hardly moves. (It also describes the centre of a
# symmetric distribution, which is a slightly different question.) **Here security comes from the
# model, not from the way that nuisance parameters are removed.**
#
# ## Secure? A wrong model
#
# Now let every observation be slightly wrong. We draw lognormal data, which are positive and skewed
# like gamma data but have a longer tail, and fit the gamma model anyway. The sample mean still
# estimates the right thing. Watch whether more data, or a more refined method, restore the coverage.

# %%
contestants = {m: partial(imlib.gamma_mean, method=m, axis=-1) for m in ("im", "r", "rstar")}
contestants["t-interval"] = partial(imlib.normal_mean, axis=-1)
settings = {"truth": np.exp(0.5), "n_resamples": n_samples, "rng": seed}


def lognormal(rng, size, n):
    return rng.lognormal(0, 1, (size, n))


study = imlib.coverage(lognormal, contestants, grid=[5, 20, 80, 320, 1280], **settings)
limit = relevance.gamma_coverage_of_lognormal(sigma=1)

final, allowance = study.two_sided[:, -1], 4.5 * study.standard_error()[:, -1] + 0.01
assert np.all(abs(final - [limit, limit, limit, 0.95]) < allowance) and round(limit, 2) == 0.84

# %%
fig, ax = plt.subplots()
ax.axhline(0.95, color=plot.GREY, linestyle=":")
ax.axhline(limit, color=plot.BLACK, linewidth=0.8, linestyle="--", label="gamma model's limit")
for method in ("im", "r", "rstar"):
    plot.band(ax, study.grid, study[method].two_sided, study[method].standard_error(), method)
ax.plot(study.grid, study["t-interval"].two_sided, "s-.", c=plot.GREY, ms=4, label="t-interval")
ax.set(xscale="log", xlabel="Sample size", ylabel="Coverage of the 95% interval", ylim=(0.75, 1))
ax.legend(ncols=3, loc="lower right")
plt.show()

# %% [markdown]
# They don't. The gamma model infers the spread of the mean from the data's *logs*, and so misjudges
# it. All its methods approach the same wrong coverage, about 84%. Bayes would too, since a posterior
# settles on the same likelihood. The plain $t$-interval starts badly, but it measures the spread
# directly, and recovers.
#
# Nor is the [parametric bootstrap](5_bootstrap.ipynb) a way out, because it simulates from the
# wrong model. It lands on the same limit, at a size where the $t$-interval has nearly recovered.

# %%
bootstrap = partial(imlib.gamma_mean, method="bootstrap", n_resamples=79, rng=seed, axis=-1)
resampled = imlib.coverage(partial(lognormal, n=320), bootstrap, **settings)
print(f"Coverage of the bootstrap's 95% interval, with n = 320: {resampled.two_sided:.2f}")
assert abs(resampled.two_sided - limit) < 0.01 + 4.5 * resampled.standard_error()

# %% [markdown]
# ## What to remember
#
# - Probabilities refer to a reference set. An ancillary statistic tells you which set is relevant.
# - Calibration over all data sets is not enough: it can average cases that you can tell apart.
# - Neither property makes an inference secure. The rest of the talk is about making the error small
#   *when the model is right*, so check the model first.
#
# ## Exercises
#
# **1.** With two readings, which of the two 90% intervals is shorter on average? For which ranges
# does the unconditional one include impossible values?
#
# <details><summary>Solution</summary>
#
# The mean range is ⅓, so the conditional length averages $0.9 \times \frac23 = 0.6$. The
# unconditional length is always $1 - \sqrt{0.1} = 0.684$. It includes impossible values when it is
# longer than the possible set, $1 - a$, that is when $a > 0.316$. That happens to
# $(1 - 0.316)^2 = 47\%$ of pairs.
#
# </details>
#
# **2.** Suppose that the gauge's errors really reach 0.55, not 0.5. Does the conditional interval
# get better or worse as you take more readings?
#
# <details><summary>Solution</summary>
#
# ```python
# study = imlib.coverage(
#     lambda rng, size, n: rng.uniform(-0.55, 0.55, (size, n)),
#     methods["conditional"],
#     truth=0, levels=0.9, grid=[2, 10, 50], rng=seed,
# )
# print(study)
# ```
#
# Worse. One reading beyond ½ rules out the truth, and the chance of avoiding that is $(10/11)^n$.
# Coverage falls from about 75% with two readings to under 1% with fifty. By then most samples are
# refused, and `coverage` counts a refusal as a miss.
#
# </details>
#
# Next: [nuisance parameters](2_nuisance_parameters.ipynb), and when conditioning removes them.
