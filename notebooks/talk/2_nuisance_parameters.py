# %% [markdown]
# # Nuisance parameters, and three ways to lose them
#
# Follows the slides on interest parameters, factorisations and exponential families in
# Davison's *Marginalise or Profile?*
#
# Two road junctions are watched for a year. One has 7 accidents and the other has 3. Is
# the first more dangerous?
#
# The question is about the *ratio* of two rates. But the chance of seeing 7 and 3
# depends also on how common accidents are overall, which we don't know and didn't ask.
# How can we compute a p-value without it?

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval
accidents = (7, 3)  # at the two junctions; unequal, and neither of them 0
patients = (24, 20)  # treated and controls, in the second example
sizes = (2, 20)  # of the normal samples, in the last
n_resamples = 10_000  # simulated data sets at each value of a nuisance parameter

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import imlib
from imlib import plot
from imlib.studies import behrens_fisher, claim, two_binomials

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
(y1, y2), (m1, m2), (n1, n2) = np.array([accidents, patients, sizes], int)

# %% [markdown]
# ## Interest and nuisance
#
# Let the counts be Poisson, with means $\psi\lambda$ and $\lambda$. The ratio $\psi$ is
# the **interest parameter**. The base rate $\lambda$ is a **nuisance parameter**: the
# model needs it, and the question doesn't. In the talk's words, $\psi$ belongs to the
# *primary* aspects of the model, and $\lambda$, like the choice of the Poisson
# distribution, to the *secondary* ones. We would like our answer to depend on secondary
# aspects as little as it can.
#
# ## Invariance
#
# The least that we can ask is that it not depend on *notation*. A colleague might work
# with $\log\psi$, or with $1/\psi$, and might take the total rate as the nuisance
# parameter. Such a change,
#
# $$\psi \mapsto \eta = g(\psi), \qquad \lambda \mapsto \zeta = h(\lambda, \psi),$$
#
# is **interest-preserving**: the new nuisance parameter may involve $\psi$, but the new
# interest parameter may not involve $\lambda$. Here is one model written four ways.
# Each entry gives the two means, and the value of $\eta$ that says "equal rates".

# %%
notations = {
    "ratio, base rate": (lambda eta, zeta: [eta * zeta, zeta], 1),
    "log ratio, log base rate": (lambda eta, zeta: np.exp([eta + zeta, zeta]), 0),
    "inverse ratio, first rate": (lambda eta, zeta: [zeta, eta * zeta], 1),
    "share, total rate": (lambda eta, zeta: [eta * zeta, (1 - eta) * zeta], 0.5),
}

# %% [markdown]
# We hand each to `imlib.from_model`, which knows nothing of the others, and ask how
# many standard deviations ("sigmas") the data are from equal rates. There are two
# familiar ways to say. **Wald's statistic** is the estimate of $\eta$ minus that value,
# over its standard error. The **likelihood root** $r$ is the signed square root of the
# likelihood ratio statistic.


# %%
def sigmas(means, equal_rates, method):
    def model(eta, zeta):
        return stats.poisson(means(eta, zeta))

    options = {"start": {"eta": 0.6, "zeta": 2}, "interest": "eta", "method": method}
    result = imlib.from_model([y1, y2], model, **options)
    return abs(result.zscore(equal_rates))


# %% [markdown]
# Look down each column.

# %%
rows = [
    {"η, ζ": name, "Wald": sigmas(*notation, "wald"), "r": sigmas(*notation, "r")}
    for name, notation in notations.items()
]
evidence = imlib.Table(rows, formats=".3f", caption="Sigmas against equal rates")
evidence

# %% tags=["check"]
# The fits are numerical, and good to about four decimals.
for method in ("r", "rstar"):
    found = [sigmas(*notation, method) for notation in notations.values()]
    closed_form = abs(imlib.poisson_ratio(y1, y2, method=method).zscore(1))
    claim(f"{method} is the same in every notation.", np.allclose(found, closed_form, atol=1e-4))
claim(
    "Turning the fraction over multiplies Wald's statistic by the ratio of the counts.",
    np.isclose(evidence["Wald"][2] / evidence["Wald"][0], y1 / y2, rtol=1e-3),
)

# %% [markdown]
# By Wald's statistic, the strength of the same evidence depends on which junction we
# put on top of the fraction. It treats the log likelihood as a parabola, and a parabola
# in $\psi$ isn't one in $1/\psi$. The root $r$ uses only the *heights* of the
# likelihood, which no relabelling can change.
#
# Invariance doesn't yet give us an exact p-value. For that we need a distribution that
# is free of $\lambda$. Reduce the data to a sufficient pair $(T, A)$, and see how their
# density factorises. The talk lists three good cases, and a bad one.
#
# ## The ideal case: a cut
#
# $$f(t, a; \psi, \lambda) = f(t \mid a; \psi)\; f(a; \zeta)$$
#
# For the accidents, let $T$ be the first count and $A$ the total. The total is Poisson
# with mean $\zeta = \lambda(1 + \psi)$. Given the total, each accident falls to the
# first junction with probability $\psi/(1 + \psi)$, so $T$ is binomial. One factor has
# only $\psi$ and the other only $\zeta$. This is called a **cut**.


# %%
def loglik(psi, rate):
    return stats.poisson.logpmf(y1, psi * rate) + stats.poisson.logpmf(y2, rate)


# %%
total = y1 + y2
psi = y1 / y2 * np.geomspace(0.1, 10, 80)
nuisance = total * np.geomspace(0.02, 2.5, 80)[:, None]
surfaces = loglik(psi, nuisance), loglik(psi, nuisance / (1 + psi))
ridges = total / (1 + psi), np.full(psi.size, total)

# %% [markdown]
# The figure draws the same likelihood against $\lambda$ and against $\zeta$. Follow the
# dashed ridge, which is the best nuisance parameter for each $\psi$.

# %% alt="Two contour plots of one likelihood. Against the base rate its ridge slopes down, and against the total rate the ridge is flat."
fig, axes = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
for ax, surface, ridge in zip(axes, surfaces, ridges, strict=True):
    heights = surface.max() - np.array([4, 3, 2, 1, 0.3, 0])
    ax.contourf(psi, nuisance[:, 0], surface, heights, cmap="Blues")
    ax.loglog(psi, ridge, "--", color=plot.VERMILION)
    ax.set(xlabel="Ratio of rates, ψ")
axes[0].set(title="Against the base rate, λ", ylabel="Nuisance parameter")
axes[1].set(title="Against the total rate, ζ")
plt.show()

# %% [markdown]
# On the left the two parameters are entangled. On the right the ridge is flat, and
# every horizontal slice has the same shape. Whatever $\psi$ is, some $\lambda$ explains
# the total equally well, so the total holds no information on $\psi$. We lose nothing
# by fixing it.
#
# That answers the opening question. With equal rates, the accidents fall like tosses of
# a coin, so the p-value is the chance of at least as many heads. For 7 in 10 it is
# $176/1024$: no real evidence.

# %%
by_hand = stats.binom.sf(y1 - 1, total, 0.5)
result = imlib.poisson_ratio(y1, y2)
print(f"p-value by hand {by_hand:.4f}, by imlib {result.pvalue(1, 'greater'):.4f}")
print(f"The ratio lies in {result.interval(level):.2f}, at level {level}.")

# %% tags=["check"]
factors = stats.binom.logpmf(y1, total, psi / (1 + psi)) + stats.poisson.logpmf(total, nuisance)
claim("The likelihood is a binomial one times a Poisson one.", np.allclose(surfaces[1], factors))
claim("imlib's p-value is the binomial tail.", np.isclose(result.pvalue(1, "greater"), by_hand))
claim(
    "For 7 and 3 it is 176/1024.",
    np.isclose(imlib.poisson_ratio(7, 3).pvalue(1, "greater"), 176 / 1024),
)

# %% [markdown]
# ## A conditional likelihood
#
# $$f(t, a; \psi, \lambda) = f(t \mid a; \psi)\; f(a; \psi, \lambda)$$
#
# More often, conditioning removes $\lambda$ but leaves some $\psi$ behind in the other
# factor. This happens in every **linear exponential family**, which is a model of the
# form
#
# $$f(y; \psi, \lambda) = m(y) \exp\{t(y)\,\psi + a(y)\,\lambda - k(\psi, \lambda)\}.$$
#
# The parameters that multiply the statistics, here $\psi$ and $\lambda$, are called
# **natural**. Among data sets that share a value of $a(y)$, the factor
# $\exp\{a\lambda - k\}$ is a constant, and it cancels when we normalise. What remains
# is proportional to $m(t, a)\,e^{t\psi}$.
#
# Take a trial with $m_1$ treated patients and $m_2$ controls. Let $\lambda$ be the
# controls' log odds of recovery and $\psi$ the log odds ratio. Then $T$ is the number
# of treated patients who recover, and $A$ is the number who recover in all. Say that
# $\psi = 1$, and that half of all the patients recover. We find the distribution of $T$
# for three very different values of $\lambda$, before and after fixing $A$.

# %%
t, a = np.arange(m1 + 1), (m1 + m2) // 2
log_odds = np.array([[-2.0], [-0.5], [1.0]])
free = stats.binom.pmf(t, m1, special.expit(1 + log_odds))
joint = free * stats.binom.pmf(a - t, m2, special.expit(log_odds))
fixed = joint / joint.sum(axis=1, keepdims=True)

# %% alt="The distribution of T under three values of the nuisance parameter. The three curves are far apart, but coincide once the total is fixed."
fig, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True)
for ax, chances in zip(axes, (free, fixed), strict=True):
    for value, row, marker in zip(log_odds.flat, chances, "o+x", strict=True):
        ax.plot(t, row, marker=marker, fillstyle="none", lw=0.6, label=f"λ = {value:g}")
    ax.set(xlabel="Treated patients who recover, T")
axes[0].set(title="All studies with ψ = 1", ylabel="Probability")
axes[1].set(title=f"Only those in which {a} recover")
axes[1].legend(loc="upper left")
plt.show()

# %% tags=["check"]
claim(
    "Given A, T has Fisher's noncentral hypergeometric distribution, whatever λ is.",
    np.allclose(fixed, stats.nchypergeom_fisher.pmf(t, m1 + m2, m1, a, np.e)),
)

# %% [markdown]
# Three distributions have become one, and its tail is the significance function
# $P(T \le t^\circ \mid A = a^\circ; \psi)$. At $\psi = 0$ this is Fisher's exact test.
#
# It isn't a cut, though. If the odds ratio were enormous, nearly all the treated or
# nearly none of the controls would recover, and that limits what the total can be. So
# the total knows a little about $\psi$. How much do we give up? The Fisher information
# that conditioning keeps is the variance of $T$ given $A$, averaged over $A$. The table
# gives it as a share of all that is available when $\lambda$ is unknown.

# %%
rows = [{"ψ": effect} for effect in range(4)]
for row in rows:
    row["our trial"] = two_binomials.information_kept(row["ψ"], -0.5, (m1, m2))
    row["3 and 3"] = two_binomials.information_kept(row["ψ"], -0.5, (3, 3))
shares = imlib.Table(rows, formats=".1%", caption="Information that conditioning keeps")
shares

# %% tags=["check"]
claim(
    "Our trial loses about one patient's worth at most.", shares["our trial"] > 1 - 1.3 / (m1 + m2)
)
claim("Six patients keep over 80%.", shares["3 and 3"] > 0.8)
claim("With a huge effect, they keep under 90%.", shares["3 and 3"][-1] < 0.9)

# %% [markdown]
# We lose rather little, as the talk says, unless the study is tiny and the effect is
# huge.
#
# ## A marginal likelihood
#
# $$f(t, a; \psi, \lambda) = f(t; \psi)\; f(a \mid t; \psi, \lambda)$$
#
# (Our text of the slide has no $a$ on the left. That text was extracted by machine, so
# the slip may not be the talk's.) Here a statistic is free of $\lambda$ without any
# conditioning. For the variance $\psi$ of a normal sample with unknown mean $\lambda$,
# take $T$ to be the sum of squares about the sample mean, and $A$ the sample mean. Then
# $T/\psi$ is $\chi^2_{n-1}$. We discard $A$, whose spread depends on $\psi$ but can't
# be told from an unknown mean. No prior is involved, so this is not the "marginalise"
# of the talk's title. It is the idea that [the paper](../paper/2_marginal_ims.ipynb)
# generalises.
#
# The test of having removed a nuisance parameter is that coverage is flat in it. The
# interval covers when the significance function at the true variance, 1, is in neither
# tail.


# %%
def variance_coverage(mean):
    y = rng.normal(mean, 1, (n_resamples, n1))
    significance = stats.chi2.cdf(n1 * y.var(axis=1), n1 - 1)
    return np.mean(abs(significance - 0.5) < level / 2)


# %%
grid = np.geomspace(0.01, 100, 13)
marginal = np.array([variance_coverage(mean) for mean in grid])

# %% [markdown]
# ## The worst case
#
# Usually none of these applies. A **pivot** is a function of the data and $\psi$, like
# $T/\psi$ above, whose distribution is known. We take some $Z$ that is only *nearly*
# one, and its tail $P(Z \le z^\circ; \psi, \lambda)$ still depends on $\lambda$. The
# standard example is the difference of two normal means with unequal variances. Welch's
# interval plugs in an estimate of the nuisance parameter, the ratio of the variances.
# We put it to the same test.


# %%
def two_samples(rng, size, ratio):
    return rng.normal(0, ratio, (size, n1)), rng.normal(0, 1, (size, n2))


def welch(samples):
    return imlib.difference_of_means(*samples, method="welch", axis=-1)


# %%
settings = {"levels": level, "n_resamples": n_resamples, "rng": seed, "grid": grid}
plugged_in = imlib.coverage(two_samples, {"welch": welch}, truth=0, **settings)

# %% alt="Coverage against the nuisance parameter. For the variance it is flat at the level. For Welch's interval it dips where the small sample carries most of the variance."
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), sharex=True, sharey=True)
error = np.sqrt(level * (1 - level) / n_resamples)
plot.band(left, grid, marginal, error, "exact")
left.axhline(level, color=plot.GREY, linestyle=":")
left.set(title="A variance: λ is removed", xlabel="Nuisance mean", ylabel="Coverage")
plugged_in.plot(ax=right, xlabel="Nuisance ratio of standard deviations")
right.set(title="A difference of means: λ is estimated", xscale="log", ylabel="")
plt.show()

# %% tags=["check"]
# Each share is allowed 4.5 Monte Carlo errors.
claim("The variance's interval covers at every mean.", abs(marginal - level) < 4.5 * error)
xi = grid**2 / n1 / (grid**2 / n1 + 1 / n2)  # the first sample's share of the variance
exact = behrens_fisher.performance("welch", (n1, n2), xi, level).two_sided
claim("By quadrature, Welch's interval falls short at some ratio.", exact.min() < level)
error = np.sqrt(exact * (1 - exact) / n_resamples)
claim("The simulation agrees with that.", abs(plugged_in.two_sided - exact) < 4.5 * error)

# %% [markdown]
# Estimating $\lambda$ leaves an error, whose size depends on the very thing that we
# don't know. It is largest when a sample is tiny. The rest of the talk is about making
# that error small.
#
# Its main tool is the **tangent exponential approximation**. The idea is to treat any
# smooth model as a linear exponential family near the observed data, and to approximate
# the conditional tail there. [Notebook 4](4_profiling.ipynb) builds it.
#
# ## What to remember
#
# - An answer shouldn't depend on how the parameters are written. The likelihood root
#   doesn't; Wald's statistic does.
# - A cut removes $\lambda$ for nothing. A conditional or a marginal likelihood removes
#   it for a little information. In a linear exponential family, conditioning always
#   works for a natural parameter.
# - Otherwise $\lambda$ must be estimated, and the coverage then depends on it.
#
# ## Exercises
#
# **1.** Show that Wald's statistic for the accidents can be made as large or as small
# as you like, by taking $\eta = \psi^c$.
#
# <details><summary>Solution</summary>
#
# With $s = \sqrt{1/y_1 + 1/y_2}$ the standard error of $\log\hat\psi$, that of
# $\hat\eta$ is $\lvert c\rvert\,\hat\psi^c s$. The statistic has size
# $\lvert 1 - \hat\psi^{-c}\rvert/(\lvert c\rvert s)$. If $\hat\psi > 1$, this tends to
# 0 as $c \to \infty$, and to infinity as $c \to -\infty$. The values at $c = \pm 1$ are
# in our first table.
#
# </details>

# %% tags=["solution"]
for c in (-5, -1, 1, 5):
    wald = abs((1 - (y1 / y2) ** -c) / c) / np.sqrt(1 / y1 + 1 / y2)
    print(f"c = {c:2}: {wald:.3f} sigmas")

# %% [markdown]
# **2.** Would conditioning on the total remove the nuisance parameter if we asked about
# the *difference* of the two accident rates?
#
# <details><summary>Solution</summary>
#
# No. With means $\lambda + \psi$ and $\lambda$, the binomial probability given the
# total is $(\lambda + \psi)/(2\lambda + \psi)$, which is free of $\lambda$ only at
# $\psi = 0$. The natural parameters of Poisson counts are the logs of their means, and
# conditioning works for differences of *those*. Whether a problem is easy depends on
# the question as well as the model.
#
# </details>

# %% tags=["solution"]
for rate in (1, 3, 10):
    tail = stats.binom.sf(y1 - 1, total, (rate + 2) / (2 * rate + 2))
    print(f"λ = {rate:2}: the conditional p-value of a difference of 2 is {tail:.3f}")

# %% [markdown]
# ## Further reading
#
# [Cox 2006](../bibliography.ipynb#Cox-2006) covers these factorisations.
# [Welch 1947](../bibliography.ipynb#Welch-1947) gives the interval for two means, which
# [the paper](../paper/6_behrens_fisher.ipynb) treats by a bound.
#
# Next: [calibration](3_calibration.ipynb), which measures the error that remains.
