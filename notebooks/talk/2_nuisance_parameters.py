# %% [markdown]
# # Nuisance parameters, and three ways to lose them
#
# Follows the slides on interest parameters, factorisations and exponential families in Davison's
# *Marginalise or Profile?*
#
# Two road junctions are watched for a year. One has 7 accidents and the other has 3. Is the first
# more dangerous?
#
# The question is about the *ratio* of two rates. But the chance of seeing 7 and 3 depends also on
# how common accidents are overall, which we don't know and didn't ask. How can we compute a p-value
# without it?

# %% tags=["parameters"]
seed = 1
n_resamples = 10_000  # simulated data sets at each value of a nuisance parameter

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import two_binomials
from imlib.studies.normal_regression import error_variance

plot.use_style()

# %% [markdown]
# ## Interest and nuisance
#
# Let the counts be Poisson, with means $\psi\lambda$ and $\lambda$. The ratio $\psi$ is the
# **interest parameter**. The base rate $\lambda$ is a **nuisance parameter**: the model needs it, and
# the question doesn't. In the talk's words, $\psi$ belongs to the *primary* aspects of the model, and
# $\lambda$, like the choice of the Poisson distribution, to the *secondary* ones. We would like our
# answer to depend on secondary aspects as little as it can.
#
# ## Invariance
#
# The least that we can ask is that it not depend on *notation*. A colleague might work with
# $\log\psi$, or with $1/\psi$, and might take the total rate as the nuisance parameter. Such a change,
#
# $$\psi \mapsto \eta = g(\psi), \qquad \lambda \mapsto \zeta = h(\lambda, \psi),$$
#
# is **interest-preserving**: the new nuisance parameter may involve $\psi$, but the new interest
# parameter may not involve $\lambda$. Here is one model written four ways. Each entry gives the two
# means, and the value of $\eta$ that says "equal rates".

# %%
notations = {
    "ratio, base rate": (lambda eta, zeta: [eta * zeta, zeta], 1),
    "log ratio, log base rate": (lambda eta, zeta: np.exp([eta + zeta, zeta]), 0),
    "inverse ratio, first rate": (lambda eta, zeta: [zeta, eta * zeta], 1),
    "share, total rate": (lambda eta, zeta: [eta * zeta, (1 - eta) * zeta], 0.5),
}

# %% [markdown]
# We hand each to `imlib.from_model`, which knows nothing of the others, and ask how many standard
# deviations ("sigmas") the data are from equal rates. **Wald's statistic** is the estimate of
# $\eta$ minus that value, over its standard error. The **likelihood root** $r$ is the signed square
# root of the likelihood ratio statistic, and $r^*$ is a refinement of it;
# [notebook 4](4_profiling.ipynb) derives both. Look down each column.

# %%
rows = []
for name, (means, null) in notations.items():
    row = {"η, ζ": name}
    for method in ("wald", "r", "rstar"):
        result = imlib.from_model(
            [7, 3],
            lambda eta, zeta, means=means: stats.poisson(means(eta, zeta)),
            start={"eta": 0.6, "zeta": 2},
            interest="eta",
            method=method,
        )
        row[method] = abs(result.zscore(null))
    rows.append(row)
sigmas = imlib.Table(rows, formats=".3f", caption="Evidence against equal rates, in sigmas")

for method in ("r", "rstar"):
    assert np.allclose(
        sigmas[method], imlib.poisson_ratio(7, 3, method=method).zscore(1), atol=1e-4
    )
assert sigmas["wald"].max() > 2 * sigmas["wald"].min()
sigmas

# %% [markdown]
# By Wald's statistic, the same ten accidents are unremarkable or nearly significant, depending on
# which junction we put on top of the fraction. It treats the log likelihood as a parabola, and a
# parabola in $\psi$ isn't one in $1/\psi$. The root $r$ uses only the *heights* of the likelihood,
# which no relabelling can change, and $r^*$ is built to keep that property.
#
# Invariance doesn't yet give us an exact p-value. For that we need a distribution that is free of
# $\lambda$. Reduce the data to a sufficient pair $(T, A)$, and see how their density factorises. The
# talk lists three good cases, and a bad one.
#
# ## The ideal case: a cut
#
# $$f(t, a; \psi, \lambda) = f(t \mid a; \psi)\; f(a; \zeta)$$
#
# For the accidents, let $T$ be the first count and $A$ the total. The total is Poisson with mean
# $\zeta = \lambda(1 + \psi)$. Given the total, each accident falls to the first junction with
# probability $\psi/(1 + \psi)$, so $T$ is binomial. One factor has only $\psi$ and the other only
# $\zeta$. This is called a **cut**. The figure draws the same likelihood against $\lambda$ and against
# $\zeta$. Follow the dashed ridge, which is the best nuisance parameter for each $\psi$.

# %%
psi, nuisance = np.geomspace(0.3, 25, 80), np.geomspace(0.2, 25, 80)[:, None]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
for ax, rate, ridge in zip(
    axes, (nuisance, nuisance / (1 + psi)), (10 / (1 + psi), 10 + 0 * psi), strict=True
):
    loglik = stats.poisson.logpmf(7, psi * rate) + stats.poisson.logpmf(3, rate)
    ax.contourf(psi, nuisance[:, 0], loglik - loglik.max(), [-4, -3, -2, -1, -0.3, 0], cmap="Blues")
    ax.loglog(psi, ridge, "--", color=plot.VERMILION)
    ax.set(xlabel="Ratio of rates, ψ")
axes[0].set(title="Against the base rate, λ", ylabel="Nuisance parameter")
axes[1].set(title="Against the total rate, ζ")
plt.show()

factors = stats.binom.logpmf(7, 10, psi / (1 + psi)) + stats.poisson.logpmf(10, nuisance)
assert np.allclose(loglik, factors)

# %% [markdown]
# On the left the two parameters are entangled. On the right the ridge is flat, and every horizontal
# slice has the same shape. Whatever $\psi$ is, some $\lambda$ explains a total of 10 equally well, so
# the total holds no information on $\psi$. We lose nothing by fixing it.
#
# That answers the opening question. With equal rates, ten accidents fall like ten tosses of a coin,
# and 7 or more heads has probability $176/1024$: no real evidence.

# %%
result = imlib.poisson_ratio(7, 3)
assert np.isclose(result.pvalue(1, alternative="greater"), 176 / 1024)
result

# %% [markdown]
# ## A conditional likelihood
#
# $$f(t, a; \psi, \lambda) = f(t \mid a; \psi)\; f(a; \psi, \lambda)$$
#
# More often, conditioning removes $\lambda$ but leaves some $\psi$ behind in the other factor. This
# happens in every **linear exponential family**, which is a model of the form
#
# $$f(y; \psi, \lambda) = m(y) \exp\{t(y)\,\psi + a(y)\,\lambda - k(\psi, \lambda)\}.$$
#
# The parameters that multiply the statistics, here $\psi$ and $\lambda$, are called **natural**.
# Among data sets that share a value of $a(y)$, the factor $\exp\{a\lambda - k\}$ is a constant, and
# it cancels when we normalise. What remains is proportional to $m(t, a)\,e^{t\psi}$.
#
# Say that 15 of 24 treated patients recover, and 7 of 20 controls. Let $\lambda$ be the controls' log
# odds of recovery and $\psi$ the log odds ratio. Then $T = 15$, and $A = 22$ is the number who recover
# in all. Below is the distribution of $T$ for three very different values of $\lambda$, before and
# after fixing $A$.

# %%
counts, trials, t = (15, 7), (24, 20), np.arange(25)
log_odds = np.array([-2.0, -0.5, 1.0])
free = two_binomials.joint(1.0, log_odds, trials).sum(axis=-1)
fixed = two_binomials.conditional(1.0, 22, trials, log_odds)

fig, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True)
for ax, chances in zip(axes, (free, fixed), strict=True):
    for value, row, marker in zip(log_odds, chances, "o+x", strict=True):
        ax.plot(t, row, marker=marker, fillstyle="none", linewidth=0.6, label=f"λ = {value:g}")
    ax.set(xlabel="Treated patients who recover, T")
axes[0].set(title="All studies with ψ = 1", ylabel="Probability")
axes[1].set(title="Only those in which 22 recover")
axes[1].legend(loc="upper left")
plt.show()

assert np.allclose(fixed, stats.nchypergeom_fisher.pmf(t, 44, 24, 22, np.exp(1.0)))

# %% [markdown]
# Three distributions have become one, and its tail is the significance function
# $P(T \le t^\circ \mid A = a^\circ; \psi)$. At $\psi = 0$ this is Fisher's exact test.
#
# It isn't a cut, though. If the odds ratio were enormous, nearly all the treated or nearly none of the
# controls would recover, and that limits what the total can be. So the total knows a little about
# $\psi$. How much do we give up? The table has the Fisher information that conditioning keeps, as a
# share of all that is available when $\lambda$ is unknown.

# %%
effects = [0, 1, 2, 3]
kept = {sizes: two_binomials.information_kept(effects, -0.5, sizes) for sizes in [(24, 20), (3, 3)]}
assert np.all(kept[24, 20] > 0.97) and np.all(kept[3, 3] > 0.8) and kept[3, 3][-1] < 0.9
imlib.Table(
    [
        {"patients": f"{m1} and {m2}"}
        | {f"ψ = {e}": s for e, s in zip(effects, shares, strict=True)}
        for (m1, m2), shares in kept.items()
    ],
    formats=".1%",
)

# %% [markdown]
# Rather little, as the talk says, unless the study is tiny and the effect is huge.
#
# ## A marginal likelihood
#
# $$f(t, a; \psi, \lambda) = f(t; \psi)\; f(a \mid t; \psi, \lambda)$$
#
# (The slide opens this formula with $f(t; \psi, \lambda)$; the $a$ is missing.) Here a statistic is
# free of $\lambda$ without any conditioning. For the variance $\psi$ of a normal sample with unknown
# mean $\lambda$, take $T$ to be the sum of squares about the sample mean, and $A$ the sample mean.
# Then $T/\psi$ is $\chi^2_{n-1}$. We discard $A$, whose spread depends on $\psi$ but can't be told
# from an unknown mean. No prior is involved, so this is not the "marginalise" of the talk's title. It
# is the idea that [the paper](../paper/2_marginal_ims.ipynb) generalises.
#
# ## The worst case
#
# Usually none of these applies. A **pivot** is a function of the data and $\psi$, like $T/\psi$
# above, whose distribution is known. We take some $Z$ that is only *nearly* one, and its tail
# $P(Z \le z^\circ; \psi, \lambda)$ still depends on $\lambda$. The standard example is the
# difference of two normal means with unequal variances. Welch's interval plugs in an estimate of
# the nuisance parameter, the ratio of the variances.
#
# The test of having removed a nuisance parameter is that coverage is flat in it. Compare the
# marginal interval for a variance, from 2 observations, with Welch's interval, from samples of 2
# and 20.

# %%
settings = {"n_resamples": n_resamples, "rng": seed, "grid": np.geomspace(0.01, 100, 13)}
marginal = imlib.coverage(
    lambda rng, size, mean: rng.normal(mean, 1, (size, 2)),
    {"exact": lambda y: error_variance(2 * y.var(axis=-1), n=2, p=1, method="exact")},
    truth=1,
    **settings,
)
plugged_in = imlib.coverage(
    lambda rng, size, ratio: (rng.normal(0, ratio, (size, 2)), rng.normal(0, 1, (size, 20))),
    {"welch": lambda samples: imlib.difference_of_means(*samples, method="welch", axis=-1)},
    truth=0,
    **settings,
)

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True)
marginal.plot(ax=left, xlabel="The nuisance mean")
plugged_in.plot(ax=right, xlabel="The nuisance ratio of standard deviations")
left.set(title="A variance: λ is removed", xscale="log")
right.set(title="A difference of means: λ is estimated", xscale="log", ylabel="")
plt.show()

error = np.sqrt(0.95 * 0.05 / n_resamples)
assert np.all(abs(marginal.two_sided - 0.95) < 4.5 * error)
assert plugged_in.two_sided.min() < 0.89 + 4.5 * error

# %% [markdown]
# Estimating $\lambda$ leaves an error, here several points of coverage, whose size depends on the very
# thing that we don't know. The rest of the talk is about making that error small.
#
# Its main tool is the **tangent exponential approximation**. The idea is to treat any smooth model as
# a linear exponential family near the observed data, and to approximate the conditional tail there.
# The result is $r^*$. As a preview, try it on the patients, where we know the conditional answer. It
# is given only the two binomial distributions, and nobody tells it to condition. A smooth curve can't
# match a tail with steps, so we compare it with the **mid-p value**, which counts half of the
# probability of the observed $T$.


# %%
def patients(psi, base):
    return stats.binom(trials, 1 / (1 + np.exp(-base - psi * np.array([1, 0]))))


infer = partial(imlib.from_model, counts, patients, start={"psi": 0, "base": 0}, interest="psi")
values = np.array([-0.5, 0, 0.5])
tails = {"exact mid-p": 1 - two_binomials.mid_p(values, counts, trials)}
tails |= {m: infer(method=m).pvalue(values, alternative="greater") for m in ("rstar", "r")}

gaps = {method: abs(tails[method] - tails["exact mid-p"]) for method in ("rstar", "r")}
assert np.all(gaps["rstar"] < gaps["r"])
imlib.Table(
    [
        {"ψ": f"{v:g}"} | {name: tail[i] for name, tail in tails.items()}
        for i, v in enumerate(values)
    ],
    formats=".4f",
    caption="P-values for each log odds ratio, against larger ones",
)

# %% [markdown]
# $r^*$ is the closer at each value. Counts limit how close it can get;
# [with continuous data](4_profiling.ipynb) the agreement will be far better.
#
# ## What to remember
#
# - An answer shouldn't depend on how the parameters are written. $r$ and $r^*$ don't; Wald's does.
# - A cut removes $\lambda$ for nothing. A conditional or a marginal likelihood removes it for a little
#   information. In a linear exponential family, conditioning always works for a natural parameter.
# - Otherwise $\lambda$ must be estimated, and the coverage then depends on it.
#
# ## Exercises
#
# **1.** Show that Wald's statistic for the accidents can be made as large or as small as you like, by
# taking $\eta = \psi^c$.
#
# <details><summary>Solution</summary>
#
# With $s = \sqrt{1/7 + 1/3}$ the standard error of $\log\hat\psi$, that of $\hat\eta$ is
# $\lvert c\rvert\,\hat\psi^c s$. The statistic has size $\lvert 1 - \hat\psi^{-c}\rvert/(\lvert c\rvert s)$.
# Since $\hat\psi = 7/3 > 1$, this tends to 0 as $c \to \infty$, and to infinity as $c \to -\infty$.
#
# </details>
#
# **2.** Would conditioning on the total remove the nuisance parameter if we asked about the
# *difference* of the two accident rates?
#
# <details><summary>Solution</summary>
#
# No. With means $\lambda + \psi$ and $\lambda$, the binomial probability given the total is
# $(\lambda + \psi)/(2\lambda + \psi)$, which is free of $\lambda$ only at $\psi = 0$. The natural
# parameters of Poisson counts are the logs of their means, and conditioning works for differences of
# *those*. Whether a problem is easy depends on the question as well as the model.
#
# </details>
#
# Next: [calibration](3_calibration.ipynb), which measures the error that remains.
