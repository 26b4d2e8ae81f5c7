# %% [markdown]
# # Marginalising: what a prior buys, and what it risks
#
# Follows the slide on marginalisation in Davison's *Marginalise or Profile?*
#
# A study counts accidents at many road junctions, before and after a change in the speed limit.
# Each junction has its own accident rate, and we want the common factor $\psi$ by which the change
# multiplies them. That is one nuisance parameter for every two counts.
#
# We could condition them all away. Or we could say how rates vary between junctions, and average
# over that. The second way uses more knowledge, so it ought to be more precise. By how much? And
# what if the knowledge is wrong?

# %% tags=["parameters"]
seed = 1
n_resamples = 4_000  # simulated studies at each setting
pairs = [5, 15, 50, 150, 500]  # junctions in each of two groups
ns = [4, 8, 16, 32, 64, 128, 256]  # sizes of the first sample of pumps

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import imlib
from imlib import plot
from imlib.studies import accuracy, poisson_pairs
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope

plot.use_style()
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # a slope reaches its limit only as n grows

# %% [markdown]
# ## Two likelihoods without $\lambda$
#
# Junction $j$ has a Poisson count of mean $\lambda_j$ before the change, and one of mean
# $\psi \lambda_j t_j$ after it. The exposure $t_j$ is how long it was watched afterwards, with the
# time before as the unit. Call the counts $x_j$ and $y_j$. The talk cites a comparison of this kind
# to "Cox and Wang"; the authors are probably Cox and Wong. The settings below are our own.
#
# **Conditioning** on each total $x_j + y_j$ makes $y_j$ binomial, as in
# [the Poisson cut](2_nuisance_parameters.ipynb). It assumes nothing about the rates:
#
# $$\ell_{\text{cond}}(\psi) = \sum_j y_j \log\psi - (x_j + y_j) \log(1 + \psi t_j).$$
#
# **Marginalising** takes a prior density $\pi$ for each rate, and integrates:
#
# $$f(y; \psi) = \int f(y; \psi, \lambda)\,\pi(\lambda)\,d\lambda.$$
#
# This "marginal likelihood" is not that of [notebook 2](2_nuisance_parameters.ipynb), which needed
# no prior. For a gamma prior with shape $\kappa$ and mean $\mu$, the integral has a closed form:
#
# $$\ell_{\text{marg}}(\psi) = \sum_j y_j \log\psi - (\kappa + x_j + y_j) \log(\kappa/\mu + 1 + \psi t_j).$$
#
# Compare the two. The prior acts as extra data: $\kappa$ more accidents in $\kappa/\mu$ more time,
# added to the "before" record of *every* junction. Both its benefit and its danger follow from that.
#
# In our study the change halves the rate. Half of the junctions are watched afterwards for a
# quarter as long as before, and half for twice as long. The rates are gamma, with shape 2 and mean 10.

# %%
psi, exposure, shape, mean = 0.5, [0.25, 2], 2, 10
world = partial(poisson_pairs.simulate, psi=psi, exposure=exposure)

counts = world(np.random.default_rng(seed), 1, pairs=50, shape=shape, means=mean)
for name, prior in [("conditional", None), ("marginal", (shape, mean))]:
    region = poisson_pairs.common_ratio(counts, exposure, 50, prior).interval().select(0)
    print(f"{name:>11}: {region:.3f}")

# %% [markdown]
# ## What the right prior gains
#
# That prior was exactly right, and the two 95% intervals for these 100 junctions are much alike. To
# see how general this is, compare the Fisher information in the two likelihoods. The figure shows
# the share that conditioning keeps, for true priors from broad (shape ½) to sharp (shape 32).

# %%
means = np.geomspace(1, 100, 60)
fig, ax = plt.subplots()
for kappa, dashes in zip([0.5, 2, 8, 32], [":", "-", "--", "-."], strict=True):
    kept = poisson_pairs.information_kept(psi, exposure, kappa, means)
    ax.semilogx(means, kept, dashes, color=plot.BLUE, label=f"shape {kappa}")
kept = poisson_pairs.information_kept(psi, exposure, shape, mean)
ax.plot(mean, kept, "o", color=plot.BLACK, label="our study")
ax.set(xlabel="Mean count before the change", ylabel="Share of information kept", ylim=(0.5, 1))
ax.legend(title="true prior", handlelength=3, loc="lower right")
plt.show()

print(f"Conditioning keeps {kept:.1%}, so its interval is {kept**-0.5 - 1:.1%} longer.")
assert 0.9 < kept < 1 and poisson_pairs.information_kept(psi, exposure, 32, 1) < 0.65

# %% [markdown]
# The prior's $\kappa$ extra accidents compete with about $\mu$ real ones. When junctions differ a
# good deal and the counts aren't tiny, it adds a few percent, as the talk reports. It adds much only
# if it is sharp, that is, if we nearly knew each rate already.
#
# ## What a wrong prior costs
#
# Keep the same prior, fixed in advance and not fitted to the data, and let the world differ from it
# in one way at a time. We can tell where each estimate will settle as junctions accumulate, by
# solving its likelihood equation with the counts replaced by their expectations.

# %%
worlds = {
    "prior is right": {"shape": 2, "means": [10, 10]},
    "wrong shape: really 1": {"shape": 1, "means": [10, 10]},
    "wrong mean: really 20": {"shape": 2, "means": [20, 20]},
    "busy sites watched briefly": {"shape": 2, "means": [16, 4]},
}
priors = {"conditional": None, "marginal": (shape, mean)}
limits = imlib.Table(
    [
        {"world": name}
        | {
            method: poisson_pairs.limiting_estimate(psi, exposure, truth["means"], prior)
            for method, prior in priors.items()
        }
        for name, truth in worlds.items()
    ],
    formats=".3f",
    caption=f"Where the estimate settles, when the true ratio is {psi}",
)
assert np.allclose(limits["conditional"], psi) and np.allclose(limits["marginal"][:2], psi)
assert np.all(abs(limits["marginal"][2:] / psi - 1) > 0.05)
limits

# %% [markdown]
# The likelihood equation is linear in the counts, so only the prior's mean can bias it, and a wrong
# shape does not. The last world is the treacherous one. Its rates average 10, just as the prior
# says, but the busier junctions were watched for less time. The prior took rate and exposure to be
# independent, an assumption that is easy to make without noticing.
#
# A bias of several percent may look harmless. But the standard error shrinks as junctions are added,
# and the bias doesn't, because each junction brings its own dose of the prior. Watch the coverage.


# %%
def study_in(truth, count):
    return imlib.coverage(
        partial(world, pairs=count, **truth),
        {
            name: partial(poisson_pairs.common_ratio, exposure=exposure, pairs=count, prior=prior)
            for name, prior in priors.items()
        },
        truth=psi,
        n_resamples=n_resamples,
        rng=seed,
    )


covered = np.array([[study_in(w, count).two_sided for count in pairs] for w in worlds.values()])

# %%
fig, axes = plt.subplots(1, 4, figsize=(10, 3), sharey=True)
for ax, name, shares in zip(axes, worlds, covered, strict=True):
    ax.axhline(0.95, color=plot.GREY, linestyle=":")
    ax.semilogx(2 * np.array(pairs), shares[:, 0], "o-", ms=3, **plot.style("conditional"))
    ax.semilogx(2 * np.array(pairs), shares[:, 1], "s--", ms=3, c=plot.VERMILION, label="marginal")
    ax.set(title=name, xlabel="Junctions", ylim=(-0.03, 1.03))
axes[0].set(ylabel="Coverage of the 95% interval")
axes[0].legend(loc="lower left")
plt.show()

allowance = 0.005 + 4.5 * np.sqrt(0.95 * 0.05 / n_resamples)
assert np.all(abs(covered[:, :, 0] - 0.95) < allowance)
assert np.all(abs(covered[0, :, 1] - 0.95) < allowance)
assert np.all(covered[1, :, 1] > 0.94 - allowance)
assert np.all(covered[2:, -1, 1] < np.minimum(covered[2:, 0, 1], 0.95) - allowance)

# %% [markdown]
# Conditioning covers in every world. Marginalising covers if the prior is right, and nearly so if
# only its shape is wrong. In the other two worlds **more data make it worse**: the interval closes
# in on the wrong value. That is the bargain: a few percent of precision, against a coverage that
# can fall to zero.
#
# ## Pauper's Bayes
#
# Now suppose that there is just one nuisance parameter, as with the
# [two suppliers' pumps](3_calibration.ipynb). Put a prior on $\lambda$ alone, and treat the marginal
# likelihood as a density for $\psi$. This amounts to a flat prior on $\psi$, and the talk calls it
# pauper's Bayes:
#
# $$P(\psi \le \psi' \mid y) = \frac{\int_{-\infty}^{\psi'} \int f(y; \psi, \lambda)\,\pi(\lambda)\,d\lambda\,d\psi}{\iint f(y; \psi, \lambda)\,\pi(\lambda)\,d\lambda\,d\psi}.$$
#
# Laplace's method replaces each integrand by a normal curve at its peak. The peak over $\lambda$ is
# near the constrained fit $\tilde\lambda$ that [profiling](4_profiling.ipynb) uses, so the result
# has a familiar form. The posterior probability *above* $\psi$ is close to $\Phi(r^*_B)$, where
#
# $$r^*_B = r + \frac1r \log\frac{q_B}{r}, \qquad
# q_B = \frac{\ell_p'(\psi)}{j_p(\hat\psi)^{1/2}}
# \left\{\frac{|j_{\lambda\lambda}(\tilde\theta)|}{|j_{\lambda\lambda}(\hat\theta)|}\right\}^{1/2}
# \frac{\pi(\hat\theta)}{\pi(\tilde\theta)}.$$
#
# Here $\ell_p$ is the profile log likelihood and $j_p$ its curvature. A hat marks the overall maximum,
# and a tilde the maximum at this $\psi$. So marginalising is profiling plus a correction, just as
# $r^*$ is, but the correction contains the prior.
#
# Two questions arise. Does $r^*_B$ match the posterior? And is the posterior calibrated? Below are
# the posterior under a flat prior, by quadrature, and its approximation. Beside them is the exact
# frequentist answer.

# %%
sums, sizes = (1.5, 12), (3, 12)
results = {m: rate_difference(sums, sizes, method=m) for m in ("bayes", "rstar_bayes", "exact")}
grid = np.linspace(-1.5, 5.5, 29)
curves = {method: result.significance_function(grid) for method, result in results.items()}

fig, ax = plt.subplots()
ax.plot(grid, curves["bayes"], color=plot.VERMILION, label="posterior, by quadrature")
ax.plot(grid, curves["rstar_bayes"], "o", fillstyle="none", **plot.style("rstar_bayes"))
ax.plot(grid, curves["exact"], "--", color=plot.BLUE, label="exact significance function")
ax.set(xlabel="Difference of failure rates, ψ", ylabel="Probability above ψ")
ax.legend()
plt.show()

gaps = {method: abs(curves[method] - curves["bayes"]).max() for method in ("rstar_bayes", "exact")}
print(f"Greatest gap from the posterior: r*_B {gaps['rstar_bayes']:.3f}, exact {gaps['exact']:.3f}")
assert gaps["rstar_bayes"] < 0.01 and gaps["exact"] > 0.1

# %% [markdown]
# Yes to the first question, and no to the second: $r^*_B$ is an excellent approximation to an answer
# that is too far to the right. The flat prior gives too much weight to large rates.
#
# We can measure both errors as the samples grow. For the first, take the 95% limit from $r^*_B$ on
# typical data, and compute the posterior probability beyond it. For the second, compute how often
# that limit covers. We also try a **matching prior**, which is derived from the Fisher information
# with the sole aim of cancelling the first-order error. It expresses nobody's beliefs.

# %%
errors = {"coverage, flat prior": accuracy.errors("rstar_bayes", ns)}
errors["coverage, matching prior"] = accuracy.matching_errors(ns)
errors["Laplace's approximation"] = accuracy.laplace_errors(ns)

assert np.allclose([slope(ns, e) for e in errors.values()], [-0.5, -1, -1.5], atol=leeway)
accuracy.orders(ns, errors)

# %% [markdown]
# With one nuisance parameter the data do overcome the prior in the end. But the prior enters the
# first-order error, the very term that $r^*$ removes. A matching prior reaches second order; this is
# the kind behind $r^*_B$ in the talk's [Table 3](7_poisson_channels.ipynb).
#
# ## The talk's claims against ours
#
# | the talk | here |
# | --- | --- |
# | Marginalising gains little information. | Yes, unless the prior is sharp compared with the data. |
# | A wrong prior can cause appreciable bias. | Yes: a wrong mean does, and so does ignoring a link with exposure. A wrong shape doesn't. |
# | Even first-order inference depends on the prior. | Yes. With one $\lambda$ it changes the error of order $n^{-1/2}$. With one per pair it changes the limit itself. |
# | $r^*_B$ is a second-order approximation to the posterior. | **It is better than that:** third order. Second order is what its *coverage* attains, given a matching prior. |
#
# ## What to remember
#
# - A prior on a nuisance parameter is extra data. It helps as much as that much data would, and
#   misleads as false data would.
# - With many nuisance parameters, a prior's bias is repeated in each, and never fades.
# - $r^*_B$ gives posterior probabilities without integrating. Whether they are calibrated is up to
#   the prior.
#
# ## Exercises
#
# **1.** Suppose that all junctions have the same exposure $t$, and the true mean rate is $\mu_0$.
# Where does the marginal estimate settle? Check your formula with `limiting_estimate`.
#
# <details><summary>Solution</summary>
#
# The likelihood equation gives $\hat\psi = (\bar y/t)\,(1 + \kappa/\mu)/(\bar x + \kappa)$, which tends to
#
# $$\psi\,\frac{1 + \kappa/\mu}{1 + \kappa/\mu_0}.$$
#
# That is $\psi$ only if $\mu = \mu_0$ or $\kappa = 0$. With $\kappa = 2$, $\mu = 10$ and $\mu_0 = 20$
# it is 9% too large.
#
# ```python
# print(round(poisson_pairs.limiting_estimate(1, [1], [20], (2, 10)), 3))
# ```
#
# </details>
#
# **2.** An engineer is sure that supplier 2's pumps fail about 3 times a year, and offers a gamma
# prior with shape 30 and rate 10. What happens to the interval for $\psi$?
#
# <details><summary>Solution</summary>
#
# ```python
# def log_prior(psi, rate):
#     return 29 * np.log(rate) - 10 * rate
#
#
# print(rate_difference(sums, sizes, method="bayes", log_prior=log_prior).interval())
# print(rate_difference(sums, sizes, method="bayes").interval())
# ```
#
# The prior counts as about 30 more failures in 10 more years. It pulls $\lambda$ from about 1.1 to
# about 1.9, so the interval for $\psi$ moves down by about 0.8. Nothing in the result warns that
# the prior and the data disagree.
#
# </details>
#
# Next: [the talk's Table 3](7_poisson_channels.ipynb), where $r$, $r^*$ and $r^*_B$ meet twenty
# nuisance parameters.
