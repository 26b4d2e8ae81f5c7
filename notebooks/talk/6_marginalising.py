# %% [markdown]
# # Marginalising: what a prior buys, and what it risks
#
# Follows the slide on marginalisation in Davison's *Marginalise or Profile?*
#
# A study counts accidents at many road junctions, before and after a change in the
# speed limit. Each junction has its own accident rate, and we want the common factor
# $\psi$ by which the change multiplies them. That is one nuisance parameter for every
# two counts.
#
# We could condition them all away. Or we could say how rates vary between junctions,
# and average over that. The second way uses more knowledge, so it ought to be more
# precise. By how much? And what if the knowledge is wrong?

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and upper limit
pairs = [5, 15, 50, 150, 500]  # junctions in each of two groups
n_resamples = 4_000  # simulated studies at each setting
n_pumps = 3  # from supplier 1; supplier 2 has four times as many
ns = [4, 8, 16, 32, 64, 128, 256]  # growing first samples of pumps; the second has 4n

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import imlib
from imlib import plot
from imlib.studies import accuracy, claim, exponential_rates, poisson_pairs
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope

plot.use_style()

# %% [markdown]
# ## Two likelihoods without the rates
#
# Junction $j$ has a Poisson count of mean $\lambda_j$ before the change, and one of
# mean $\psi \lambda_j t_j$ after it. The exposure $t_j$ is how long it was watched
# afterwards, with the time before as the unit. Call the counts $x_j$ and $y_j$. The
# talk cites a comparison of this kind, which we take to be
# [Cox and Wong 2010](../bibliography.ipynb#Cox-and-Wong-2010). The settings below are
# our own.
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
# This "marginal likelihood" is not that of [notebook 2](2_nuisance_parameters.ipynb),
# which needed no prior. For a gamma prior with shape $\kappa$ and mean $\mu$, the
# integral has a closed form:
#
# $$\ell_{\text{marg}}(\psi) = \sum_j y_j \log\psi - (\kappa + x_j + y_j) \log(\kappa/\mu + 1 + \psi t_j).$$
#
# Compare the two. The prior acts as extra data: $\kappa$ more accidents in $\kappa/\mu$
# more time, added to the "before" record of *every* junction. Both its benefit and its
# danger follow from that. With $\kappa = 0$ it is the conditional likelihood.
#
# In our study the change halves the rate. One group of junctions is watched afterwards
# for a quarter as long as before, and another for twice as long. The rates are gamma,
# with shape 2 and mean 10. Both likelihoods need only each group's total counts, and a
# sum of gamma rates is gamma, so we simulate the totals.

# %%
psi, exposure, shape, mean = 0.5, np.array([0.25, 2]), 2, 10


def simulate(rng, size, pairs, shape=shape, means=mean):
    rates = rng.gamma(pairs * shape, np.divide(means, shape), (size, 2))
    return rng.poisson(psi * rates * exposure), rng.poisson(rates)


# %% [markdown]
# Here is one study, with 50 junctions in each group, and the maximum of each
# likelihood.

# %%
after, before = simulate(np.random.default_rng(seed), 1, pairs=50)


def loglik(ratio, kappa):
    events, time = 50 * kappa + before + after, kappa / mean + 1 + ratio * exposure
    return np.sum(after * np.log(ratio) - events * np.log(time))


# %%
def estimate(kappa):
    return optimize.fminbound(lambda ratio: -loglik(ratio, kappa), 0.01, 10)


print(f"conditional {estimate(0):.3f}, marginal {estimate(shape):.3f}")

# %% [markdown]
# `common_ratio` finds the same maxima, and an interval from each likelihood's root.

# %%
priors, results = {"conditional": None, "marginal": (shape, mean)}, {}
for name, prior in priors.items():
    results[name] = poisson_pairs.common_ratio((after, before), exposure, 50, prior)
    print(f"{name:>11}: {results[name].interval(level).select(0):.3f}")

# %% tags=["check"]
ours = [result.estimate.item() for result in results.values()]
claim(
    "imlib's estimates are ours, to the search's four decimals.",
    np.allclose(ours, [estimate(0), estimate(shape)], atol=1e-4),
)

# %% [markdown]
# ## What the right prior gains
#
# That prior was exactly right, and the two intervals are much alike. To see how general
# this is, compare the Fisher information in the two likelihoods.

# %%
share_kept = partial(poisson_pairs.information_kept, psi, exposure)
kept = share_kept(shape, mean)
print(f"Conditioning keeps {kept:.1%}, so its interval is {kept**-0.5 - 1:.1%} longer.")

# %% [markdown]
# The figure shows the share that conditioning keeps, for true priors from broad (shape
# ½) to sharp (shape 32).

# %% alt="The share of information that conditioning keeps, against the mean count. It nears 1 for broad priors and large counts, and falls below 60% for a sharp prior with tiny counts."
means = np.geomspace(1, 100, 60)
fig, ax = plt.subplots()
for kappa, dashes in zip([0.5, 2, 8, 32], [":", "-", "--", "-."], strict=True):
    ax.semilogx(means, share_kept(kappa, means), dashes, c=plot.BLUE, label=kappa)
ax.plot(mean, kept, "o", color=plot.BLACK, label="our study")
ax.set(xlabel="Mean count before the change", ylabel="Share of information kept")
ax.legend(title="shape of the true prior", handlelength=3, loc="lower right")
plt.show()

# %% tags=["check"]
claim("In our study, conditioning keeps over 90%.", 0.9 < kept < 1)
claim("With a sharp prior and tiny counts, it keeps under 65%.", share_kept(32, 1) < 0.65)

# %% [markdown]
# The prior's $\kappa$ extra accidents compete with about $\mu$ real ones. When
# junctions differ a good deal and the counts aren't tiny, it adds a few percent, as the
# talk reports. It adds much only if it is sharp, that is, if we nearly knew each rate
# already.
#
# ## What a wrong prior costs
#
# Keep the same prior, fixed in advance and not fitted to the data, and let the world
# differ from it in one way at a time.

# %%
worlds = {
    "prior is right": {"shape": 2, "means": [10, 10]},
    "wrong shape: really 1": {"shape": 1, "means": [10, 10]},
    "wrong mean: really 20": {"shape": 2, "means": [20, 20]},
    "busy sites watched briefly": {"shape": 2, "means": [16, 4]},
}

# %% [markdown]
# We can tell where each estimate will settle as junctions accumulate, by solving its
# likelihood equation with the counts replaced by their expectations.

# %%
settle = partial(poisson_pairs.limiting_estimate, psi, exposure)
rows = [{"world": name} for name in worlds]
for row, world in zip(rows, worlds.values(), strict=True):
    row |= {name: settle(world["means"], prior) for name, prior in priors.items()}
limits = imlib.Table(rows, formats=".3f", caption=f"The true ratio is {psi}")
limits

# %% tags=["check"]
claim("Conditioning settles on the truth in every world.", np.isclose(limits["conditional"], psi))
claim("So does marginalising, in the first two.", np.isclose(limits["marginal"][:2], psi))
claim("In the others it is over 5% off.", abs(limits["marginal"][2:] / psi - 1) > 0.05)

# %% [markdown]
# The likelihood equation is linear in the counts, so only the prior's mean can bias it,
# and a wrong shape does not. The last world is the treacherous one. Its rates average
# 10, just as the prior says, but the busier junctions were watched for less time. The
# prior took rate and exposure to be independent, an assumption that is easy to make
# without noticing.
#
# A bias of several percent may look harmless. But the standard error shrinks as
# junctions are added, and the bias doesn't, because each junction brings its own dose
# of the prior. Watch the coverage.


# %%
def study_in(world, count):
    infer = partial(poisson_pairs.common_ratio, exposure=exposure, pairs=count)
    methods = {name: partial(infer, prior=prior) for name, prior in priors.items()}
    settings = {"truth": psi, "levels": level, "n_resamples": n_resamples, "rng": seed}
    return imlib.coverage(partial(simulate, pairs=count, **world), methods, **settings)


# %%
covered = np.array([[study_in(w, n).two_sided for n in pairs] for w in worlds.values()])
junctions = 2 * np.array(pairs)

# %% alt="Coverage against the number of junctions in four worlds. Conditioning stays at its level in all. Marginalising does so in the first two, and falls towards 0 in the last two."
fig, axes = plt.subplots(1, 4, figsize=(10, 3), sharey=True)
for ax, name, shares in zip(axes, worlds, covered, strict=True):
    ax.axhline(level, color=plot.GREY, linestyle=":")
    ax.semilogx(junctions, shares[:, 0], ".-", **plot.style("conditional"))
    ax.semilogx(junctions, shares[:, 1], ".--", color=plot.VERMILION, label="marginal")
    ax.set(title=name, xlabel="Junctions", ylim=(-0.03, 1.03))
axes[0].set(ylabel="Coverage")
axes[0].legend(loc="lower left")
plt.show()

# %% tags=["check"]
# 4.5 Monte Carlo errors, and 0.005 because the likelihood root is only approximate.
allowed = 0.005 + 4.5 * np.sqrt(level * (1 - level) / n_resamples)
conditional, marginal = np.moveaxis(covered, -1, 0)
claim("Conditioning covers in every world.", abs(conditional - level) < allowed)
claim("Marginalising covers if the prior is right.", abs(marginal[0] - level) < allowed)
claim("A wrong shape costs it about a point at most.", marginal[1] > level - 0.01 - allowed)
claim(
    "In the other worlds, more junctions make it worse.",
    marginal[2:, -1] < np.minimum(marginal[2:, 0], level) - allowed,
)

# %% [markdown]
# Conditioning covers in every world. Marginalising covers if the prior is right, and
# nearly so if only its shape is wrong. In the other two worlds **more data make it
# worse**: the interval closes in on the wrong value. That is the bargain: a few percent
# of precision, against a coverage that can fall to zero.
#
# ## Pauper's Bayes
#
# Now suppose that there is just one nuisance parameter, as with the
# [two suppliers' pumps](3_calibration.ipynb). Put a prior on $\lambda$ alone, and treat
# the marginal likelihood as a density for $\psi$. This amounts to a flat prior on
# $\psi$, and the talk calls it pauper's Bayes:
#
# $$P(\psi \le \psi' \mid y) = \frac{\int_{-\infty}^{\psi'} \int f(y; \psi, \lambda)\,\pi(\lambda)\,d\lambda\,d\psi}{\iint f(y; \psi, \lambda)\,\pi(\lambda)\,d\lambda\,d\psi}.$$
#
# Laplace's method replaces each integrand by a normal curve at its peak. The peak over
# $\lambda$ is near the constrained fit $\tilde\lambda$ that
# [profiling](4_profiling.ipynb) uses, so the result has a familiar form. The posterior
# probability *above* $\psi$ is close to $\Phi(r^*_B)$, where
#
# $$r^*_B = r + \frac1r \log\frac{q_B}{r}, \qquad q_B = \frac{\ell_p'(\psi)}{j_p(\hat\psi)^{1/2}} \left\{\frac{|j_{\lambda\lambda}(\tilde\theta)|}{|j_{\lambda\lambda}(\hat\theta)|}\right\}^{1/2} \frac{\pi(\hat\theta)}{\pi(\tilde\theta)}.$$
#
# A hat marks the overall maximum, and a tilde the maximum at this $\psi$. The profile's
# slope $\ell_p'$ is just $\partial\ell/\partial\psi$ at $\tilde\theta$, and its
# curvature $j_p$ is one over the squared standard error. So marginalising is profiling
# plus a correction, just as $r^*$ is, but the correction contains the prior.
#
# Here it is for the pumps, at a difference of 3.5. Their $\partial\ell/\partial\psi$ is
# $n_1/(\lambda + \psi) - s_1$. With a flat prior, the last factor is 1.

# %%
sizes = np.array([n_pumps, 4 * n_pumps])
sums = sizes / [2, 1]  # total times that give 2 failures a year, and 1
hat, tilde = sizes / sums, np.array(exponential_rates.fit(3.5, sums.sum(), sizes))
r = exponential_rates.root(3.5, *sums, sizes)

# %%
standard_error = np.sqrt(np.sum(hat**2 / sizes))
nuisance_factor = np.sqrt(np.sum(sizes / tilde**2) / np.sum(sizes / hat**2))
q_bayes = (sizes[0] / tilde[0] - sums[0]) * standard_error * nuisance_factor
by_hand = r + np.log(q_bayes / r) / r
print(f"r*_B = {by_hand:.3f}, and the probability is {stats.norm.cdf(by_hand):.4f}")

# %% [markdown]
# Two questions arise. Does $r^*_B$ match the posterior? And is the posterior
# calibrated? Below are the posterior by quadrature and its approximation. Beside them
# is the exact frequentist answer.

# %%
grid = np.linspace(-1.5, 5.5, 29)
posterior = np.array([exponential_rates.posterior_above(x, sums, sizes) for x in grid])
laplace = rate_difference(sums, sizes, method="rstar_bayes")
exact = rate_difference(sums, sizes, method="exact")
approximate, calibrated = (x.significance_function(grid) for x in (laplace, exact))

# %% alt="The posterior probability above each value of the difference. The Bayesian r* lies on the posterior curve, and both lie to the right of the exact significance function."
fig, ax = plt.subplots()
ax.plot(grid, posterior, color=plot.VERMILION, label="posterior, by quadrature")
ax.plot(grid, approximate, "o", fillstyle="none", **plot.style("rstar_bayes"))
ax.plot(grid, calibrated, "--", color=plot.BLUE, label="exact significance function")
ax.set(xlabel="Difference of failure rates, ψ", ylabel="Probability above ψ")
ax.legend()
plt.show()

# %% tags=["check"]
claim("imlib's r*_B is the one by hand.", np.isclose(laplace.zscore(3.5), by_hand))
claim("It is within 0.02 of the posterior.", abs(approximate - posterior) < 0.02)
claim(
    "The posterior's own error is ten times that, and to the right.",
    np.max(posterior - calibrated) > 10 * np.max(abs(approximate - posterior)),
)

# %% [markdown]
# Yes to the first question, and no to the second: $r^*_B$ is an excellent approximation
# to an answer that is too far to the right. The flat prior gives too much weight to
# large rates.
#
# ### A prior that is chosen for its coverage
#
# A **matching prior** is derived from the Fisher information, with the sole aim of
# cancelling the first-order error. It expresses nobody's beliefs. The recipe of
# [Tibshirani 1989](../bibliography.ipynb#Tibshirani-1989) is to find a nuisance
# parameter whose estimate is uncorrelated with $\hat\psi$, take any prior for that, and
# multiply by one over the standard error of $\hat\psi$.
#
# For the pumps, the expected total time $n_1/(\lambda + \psi) + n_2/\lambda$ is such a
# parameter. Take it flat. Changing variables back to $\lambda$ gives, for rates
# $\lambda_1 = \lambda + \psi$ and $\lambda_2 = \lambda$,
#
# $$\pi(\psi, \lambda) \propto \frac{(\lambda_1^2/n_1 + \lambda_2^2/n_2)^{1/2}}{\lambda_1^2\,\lambda_2^2}.$$


# %%
def matching(psi, rate, sizes=sizes):
    variance = (rate + psi) ** 2 / sizes[0] + rate**2 / sizes[1]
    return np.log(variance) / 2 - 2 * np.log((rate + psi) * rate)


# %% [markdown]
# The talk says that the [bootstrap](5_bootstrap.ipynb) is closely linked to such
# *objective Bayes* methods. The bootstrap gave the exact interval, near enough. How
# close does this prior come?

# %%
matched = rate_difference(sums, sizes, method="rstar_bayes", log_prior=matching)
plain = rate_difference(sums, sizes, method="r")
results = {"exact": exact, "matching prior": matched, "flat prior": laplace, "r": plain}
for name, result in results.items():
    print(f"{name:>14}: {result.interval(level):.2f}")

# %% [markdown]
# It comes much closer than the flat prior, or than $r$. Now we measure the errors as
# the samples grow: in the coverage of the upper limit under each prior, and in
# Laplace's approximation itself. For the last, we take the limit from $r^*_B$ on
# typical data, and compute the posterior probability beyond it.

# %%
prior = partial(matching, sizes=(1, 4))  # only the ratio of the sizes matters
coverage_errors = partial(accuracy.errors, "rstar_bayes", ns, level)
errors = {"coverage, flat prior": coverage_errors()}
errors["coverage, matching prior"] = coverage_errors(log_prior=prior)
errors["Laplace's approximation"] = accuracy.laplace_errors(ns, level)

# %%
for name, curve in errors.items():
    print(f"{name:>24}: {curve[0]:+.4f} at n = {ns[0]}, slope {slope(ns, curve):.1f}")

# %% tags=["check"]
ends = {name: np.array([*result.interval(level)]) for name, result in results.items()}
gaps = {name: abs(end - ends["exact"]).max() for name, end in ends.items()}
claim(
    "The matching prior has under half the error of the flat one, or of r.",
    gaps["matching prior"] < min(gaps["flat prior"], gaps["r"]) / 2,
)
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # the next term bends a slope by about 1/√n
for order, (name, curve) in enumerate(errors.items(), start=1):
    claim(f"The order of {name} is {order}.", abs(slope(ns, curve) + order / 2) < leeway)

# %% [markdown]
# With one nuisance parameter the data do overcome the prior in the end. But the prior
# enters the first-order error, the very term that $r^*$ removes. A matching prior
# reaches second order; this is the kind behind $r^*_B$ in the talk's
# [Table 3](7_poisson_channels.ipynb).
#
# ## The talk's claims, and what we found
#
# | the talk | here |
# | --- | --- |
# | Marginalising gains little information. | Yes, unless the prior is sharp compared with the data. |
# | A wrong prior may cause appreciable bias. | Yes: a wrong mean does, and so does ignoring a link with exposure. A wrong shape doesn't. |
# | Even first-order inference depends on the prior. | Yes. With one $\lambda$ it changes the error of order $n^{-1/2}$. With one per pair it changes the limit itself. |
# | $r^*_B$ is a second-order approximation to the posterior. | Yes, and here it is better still: third order. Its *coverage* is second order, given a matching prior. |
#
# ## What to remember
#
# - A prior on a nuisance parameter is extra data. It helps as much as that much data
#   would, and misleads as false data would.
# - With many nuisance parameters, a prior's bias is repeated in each, and never fades.
# - $r^*_B$ gives posterior probabilities without integrating. Whether they are
#   calibrated is up to the prior.
#
# ## Exercises
#
# **1.** Suppose that all junctions have the same exposure $t$, and the true mean rate
# is $\mu_0$. Where does the marginal estimate settle? Check your formula with
# `limiting_estimate`.
#
# <details><summary>Solution</summary>
#
# The likelihood equation gives
# $\hat\psi = (\bar y/t)\,(1 + \kappa/\mu)/(\bar x + \kappa)$, which tends to
#
# $$\psi\,\frac{1 + \kappa/\mu}{1 + \kappa/\mu_0}.$$
#
# That is $\psi$ only if $\mu = \mu_0$ or $\kappa = 0$. With $\kappa = 2$, $\mu = 10$
# and $\mu_0 = 20$ it is 9% too large.
#
# </details>

# %% tags=["solution"]
settled = poisson_pairs.limiting_estimate(1, exposure=[1], means=[20], prior=(2, 10))
print(f"{(1 + 2 / 10) / (1 + 2 / 20):.3f} by the formula, {settled:.3f} by imlib")

# %% [markdown]
# **2.** An engineer is sure that supplier 2's pumps fail about 3 times a year, and
# offers a gamma prior with shape 30 and rate 10. What happens to the interval for
# $\psi$?
#
# <details><summary>Solution</summary>
#
# The prior counts as about 30 more failures in 10 more years. It pulls $\lambda$ up, so
# the interval for $\psi$ moves down, and nothing in the result warns that the prior and
# the data disagree. A prior this sharp moves the peak too far for Laplace's method
# about $\hat\theta$, so we add it to the data, which is exact, and integrate.
#
# </details>


# %% tags=["solution"]
def quantile(share, sums, sizes):
    above = partial(exponential_rates.posterior_above, sums=sums, sizes=sizes)
    return optimize.brentq(lambda x: 1 - above(x) - share, -10, 30, xtol=1e-3)


shares = (1 - level) / 2, (1 + level) / 2
for name, time, failures in [("flat prior", 0, 0), ("engineer's", 10, 29)]:
    data = np.add(sums, [0, time]), np.add(sizes, [0, failures])
    print(name, [round(quantile(share, *data), 2) for share in shares])

# %% [markdown]
# ## Further reading
#
# [Tierney and Kadane 1986](../bibliography.ipynb#Tierney-and-Kadane-1986) apply
# Laplace's method to posteriors. [Berger 2006](../bibliography.ipynb#Berger-2006) makes
# the case for priors that are chosen by rule, and
# [Dawid, Stone and Zidek 1973](../bibliography.ipynb#Dawid,-Stone-and-Zidek-1973) show
# what improper ones can do.
#
# Next: [the talk's Table 3](7_poisson_channels.ipynb), where $r$, $r^*$ and $r^*_B$
# meet twenty nuisance parameters.
