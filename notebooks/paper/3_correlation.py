# %% [markdown]
# # An exact interval for a correlation
#
# This follows §4.1 of Martin and Liu, *Marginal inferential models*.
#
# Fifteen American law schools reported two averages for their entering classes of 1973:
# the score on an admission test, and the undergraduate grade. (The data are from Efron
# and Tibshirani, *An Introduction to the Bootstrap*.) Schools that rank high on one
# tend to rank high on the other. **How strong is the correlation among all such
# schools?**
#
# We take the pairs as independent draws from a bivariate normal distribution. That
# model has five parameters. We want one, the correlation $\psi$; the two means and two
# variances, together $\xi$, are in the way. The usual software answers with Fisher's
# $z$, an approximation. Marginalising as in the last notebook gives an answer that is
# exact from three pairs up. (Symbols are on the [notation page](../notation.ipynb).)

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and limit
n_resamples = 40_000  # simulated data sets in each experiment
n_small = 6  # pairs in each data set of the coverage study; Fisher's z needs 4 or more

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import bivariate_normal, claim

# %%
plot.use_style()
rng, alpha = np.random.default_rng(seed), 1 - level
n_resamples, n_small = int(n_resamples), int(n_small)

# %%
score = [576, 635, 558, 578, 666, 580, 555, 661, 651, 605, 653, 575, 545, 572, 594]
grade = [3.39, 3.30, 2.81, 3.03, 3.44, 3.07, 3.00, 3.43, 3.36, 3.13, 3.12, 2.74, 2.76, 2.88, 2.96]
n, r = len(score), np.corrcoef(score, grade)[0, 1]
print(f"{n} schools, sample correlation {r:.3f}")

# %% [markdown]
# ## Four of the five equations can be ignored
#
# The data enter the likelihood only through five statistics: two sample means, two
# sample variances and the sample correlation $\hat\psi$, which the code calls `r`. (It
# is no relation of the talk's likelihood root.) So the association has five equations,
# each tying a statistic to the parameters and to one of the auxiliary variables $M_j$,
# $V_j$ and $C$:
#
# $$
# \hat\mu_j = \mu_j + \sigma_j M_j, \qquad \hat\sigma_j^2 = \sigma_j^2 V_j \quad (j = 1, 2),
# \qquad \hat\psi = a(C, \psi).
# $$
#
# Whatever $M_j$ and $V_j$ are, some $\mu_j$ and $\sigma_j$ solve the first four
# equations. So when we take the
# [union of the a-events](2_marginal_ims.ipynb#The-four-remarks) over those parameters,
# as the paper does, only the last equation is left to restrict anything:
#
# $$
# \mathbb U_x(\psi) = \bigcup_\xi \mathbb U_x(\psi, \xi) = \{(m_1, m_2, v_1, v_2, c) : \hat\psi = a(c, \psi)\}.
# $$
#
# It is a cylinder, so there is no reason to predict $M_j$ or $V_j$. The model is
# *regular*, and the last equation is the marginal association.
#
# The paper leaves the function $a$ abstract, but it has a short form. Regress the
# second variable on the first, and write $\tilde\psi = \psi/\sqrt{1 - \psi^2}$ and
# $\tilde r = \hat\psi/\sqrt{1 - \hat\psi^2}$. Then
#
# $$
# \tilde r = \frac{Z + \tilde\psi\, A}{B},
# \qquad Z \sim \mathsf N(0, 1), \quad A^2 \sim \chi^2_{n-1}, \quad B^2 \sim \chi^2_{n-2},
# $$
#
# with all three independent. $A$ is the spread of the first variable, $Z$ the error of
# the fitted slope, and $B$ the size of the residuals, each in its natural units. No
# part of $\xi$ appears.

# %%
Z = rng.standard_normal(n_resamples)
A = np.sqrt(rng.chisquare(n - 1, n_resamples))
B = np.sqrt(rng.chisquare(n - 2, n_resamples))


# %%
def sample_correlations(psi):
    tilde = (Z + psi / np.sqrt(1 - psi**2) * A) / B
    return tilde / np.sqrt(1 + tilde**2)


# %% [markdown]
# To test that, we simulate whole data sets with $\psi = 0.7$ and wildly different means
# and variances. If the association is right, their sample correlations have the same
# histogram as those made from $(Z, A, B)$ alone.


# %%
def simulate(rng, size, psi, n):
    x, noise = rng.standard_normal((2, size, n))  # one data set in each row
    return 600 + 40 * x, 3 + 0.2 * (psi * x + np.sqrt(1 - psi**2) * noise)


# %%
from_data = imlib.correlation(*simulate(rng, n_resamples, 0.7, n), axis=-1).estimate

# %% alt="Two histograms of the sample correlation, from whole data sets and from the association. They coincide, and have a long left tail."
fig, ax = plt.subplots()
look = {"bins": np.linspace(-0.2, 1, 61), "density": True}
ax.hist(from_data, color="0.8", label="from whole data sets", **look)
ax.hist(sample_correlations(0.7), histtype="step", lw=1.6, label="from the association", **look)
ax.set(xlabel="Sample correlation, when ψ = 0.7", ylabel="Density")
ax.legend(loc="upper left")
plt.show()

# %% tags=["check"]
same = stats.ks_2samp(from_data, sample_correlations(0.7))
claim("The two histograms pass a test of being the same.", same.pvalue > 1e-5)

# %% [markdown]
# They agree. The distribution is also strongly skewed, so "estimate plus or minus two
# standard errors" would be a poor summary.
#
# ## The three steps
#
# Three auxiliary variables are still more than one equation needs. Let $G_\psi$ be the
# distribution function of the sample correlation, whose histogram we have just drawn.
#
# - **Associate.** $\hat\psi = G_\psi^{-1}(W)$, with one uniform $W$. This is the
#   paper's (4.1).
# - **Predict** $W$ with the default random set (2.5): all values at least as near to ½
#   as a fresh uniform draw. (The paper's sentence calls this variable $U$.)
# - **Combine.** A value $\psi$ is plausible to the extent that this set catches the $W$
#   that it would require: $\mathsf{pl}(\psi) = 1 - \lvert 2G_\psi(\hat\psi) - 1\rvert$.
#
# By hand, $G_\psi(\hat\psi)$ is the share of simulated correlations below the observed
# one. `imlib.correlation` gets it by integrating the density, with no simulation.


# %%
def by_hand(psi):
    return 1 - abs(2 * np.mean(sample_correlations(psi) <= r) - 1)


# %%
result = imlib.correlation(score, grade)
rows = [
    {"ψ": p, "by hand": by_hand(p), "imlib": result.plausibility(p)} for p in (0.3, 0.5, 0.7, 0.9)
]
imlib.Table(rows, formats={"by hand": ".3f", "imlib": ".3f"})

# %% tags=["check"]
slack = 4.5 / np.sqrt(n_resamples)  # 4.5 standard errors of twice a share, at least
claim(
    "imlib's plausibility is the one by hand.",
    [abs(row["by hand"] - row["imlib"]) < slack for row in rows],
)

# %% [markdown]
# The values with plausibility above $\alpha = 1 - \text{level}$ make the interval. At
# $\psi = 0$ the association reduces to $\tilde r = Z/B$, a scaled $t$ variable, so the
# plausibility of 0 is the $p$-value of the familiar test for a correlation.

# %%
print(f"the {level:.1%} interval: {result.interval(level)}")
print(f"plausibility of 0: {result.plausibility(0):.6f}")
print(f"SciPy's p-value:   {stats.pearsonr(score, grade).pvalue:.6f}")

# %% tags=["check"]
claim("They are equal.", np.isclose(result.plausibility(0), stats.pearsonr(score, grade).pvalue))

# %% [markdown]
# ## Against Fisher's z
#
# Fisher's approximation takes $\operatorname{atanh}\hat\psi$ as normal, with mean
# $\operatorname{atanh}\psi$ and variance $1/(n - 3)$. It is not an IM, so the curve
# that we draw for it is the two-sided $p$-value of each $\psi$. Look at where each
# curve peaks, first with all the schools and then with only the first five.

# %%
methods = "im", "fisher_z"
found = {k: [imlib.correlation(score[:k], grade[:k], method=m) for m in methods] for k in (n, 5)}

# %% alt="Exact and Fisher curves for 15 schools and for 5. The exact curve peaks a little nearer to zero, and more so with 5."
fig, axes = plt.subplots(1, 2, figsize=(8.4, 3.4), sharey=True)
for ax, (count, both) in zip(axes, found.items(), strict=True):
    plot.compare(*both, ax=ax, level=level, limits=(-1, 1))
    ax.set(title=f"{count} schools", xticks=[-1, -0.5, 0, 0.5, 1])
plt.show()

# %% tags=["check"]
for exact, fisher in found.values():
    claim("The exact curve peaks nearer to 0.", exact.significance_function(exact.estimate) < 0.5)
    claim("Its upper limit is lower.", exact.interval(level).high < fisher.interval(level).high)

# %% [markdown]
# Fisher's curve peaks at the sample correlation. The exact one peaks nearer to 0,
# because a sample correlation overstates the true one more often than not. The
# difference is small with fifteen pairs, and plain with five.
#
# Does it matter? A 95% upper limit should lie above the truth 95% of the time, and a
# lower limit below it as often. We check each side in small samples; the bands are two
# Monte Carlo errors.

# %%
study = imlib.coverage(
    lambda rng, size, psi: simulate(rng, size, psi, n_small),
    {m: lambda data, m=m: imlib.correlation(*data, method=m, axis=-1) for m in methods},
    truth=lambda psi: psi,
    grid=[0, 0.25, 0.5, 0.7, 0.85, 0.95],
    levels=level,
    n_resamples=n_resamples,
    rng=rng,
)

# %% alt="Coverage of lower, upper and two-sided limits against the true correlation. The IM stays at its level. As the correlation grows, Fisher's lower limit covers too seldom and his upper limit too often."
fig, axes = plt.subplots(1, 3, figsize=(9.6, 3.2), sharey=True)
for ax, side in zip(axes, ("lower", "upper", "two_sided"), strict=True):
    study.plot(side, ax=ax, xlabel="True correlation")
    ax.set(title=side.replace("_", "-") + " limit" + "s" * (side == "two_sided"), ylabel="")
    ax.get_legend().set_visible(side == "two_sided")
axes[0].set_ylabel(f"Coverage, with {n_small} pairs")
plt.show()

# %% tags=["check"]
error = np.sqrt(level * alpha / n_resamples)  # the standard error of each coverage
im, fisher = study["im"], study["fisher_z"]
claim(
    "The IM is exact on each side.",
    abs(np.array([im.lower, im.upper, im.two_sided]) - level) < 4.5 * error,
)
claim("Fisher's lower limit is too bold.", fisher.lower[-1] < level + 4 * error)
claim("His upper limit is too timid.", fisher.upper[-1] > level - 4 * error)
# The gap is of order 1/√n, and in proportion to the normal density at the limit.
least = 0.55 * stats.norm.pdf(stats.norm.ppf(level)) / np.sqrt(n_small)
claim(
    "The gap between them is real.", np.mean((fisher.upper - fisher.lower)[3:]) > least - 4 * error
)
claim(
    "The errors largely cancel.",
    abs(fisher.two_sided[-1] - level) < abs(fisher.upper[-1] - level) / 2 + 4.5 * error,
)

# %% [markdown]
# The IM strays from the nominal line only by simulation error, since $G_\psi(\hat\psi)$
# is exactly uniform at the true $\psi$. At a high correlation Fisher's lower limit is
# too bold and his upper limit too timid. The two errors largely cancel in the two-sided
# interval, which is why it has a good name. But the claim "the correlation is at least
# this" rests on the bold side alone.
#
# ## The same interval, three ways
#
# Fisher also had an exact answer, by his *fiducial* argument. Solve the association for
# the parameter, $\tilde\psi = (\tilde r B - Z)/A$, and go on treating $(Z, A, B)$ as
# random although the data are now known. That gives $\psi$ a probability distribution.
# Since $\psi$ exceeds a value $\psi_0$ exactly when $Z + \tilde\psi_0 A < \tilde r B$,
# it does so with probability $G_{\psi_0}(\hat\psi)$. So the middle of this distribution
# is the IM's interval.

# %%
tilde = (r / np.sqrt(1 - r**2) * B - Z) / A
draws = {"fiducial": tilde / np.sqrt(1 + tilde**2)}

# %% [markdown]
# A Bayesian can reach it too. Write the model as the first variable and the regression
# of the second on it. Put flat priors on the two locations, the slope and the logs of
# the two standard deviations, and integrate out everything but $\psi$. The posterior is
# that of an ordinary regression, so we can draw from it.

# %%
(xx, xy), (_, yy) = np.cov(score, grade) * (n - 1)  # sums of squares and products
x_variance = xx / rng.chisquare(n - 1, n_resamples)
residual_variance = (yy - xy**2 / xx) / rng.chisquare(n - 2, n_resamples)
slope = rng.normal(xy / xx, np.sqrt(residual_variance / xx))
draws["posterior"] = slope * np.sqrt(x_variance / (slope**2 * x_variance + residual_variance))

# %%
intervals = {name: np.quantile(each, [alpha / 2, 1 - alpha / 2]) for name, each in draws.items()}
intervals["marginal IM"] = result.interval(level)
rows = [{"route": name, "low": low, "high": high} for name, (low, high) in intervals.items()]
imlib.Table(rows, formats=".3f")

# %% tags=["check"]
allowed = 9 * np.sqrt(alpha / 2 / n_resamples)  # 4.5 standard errors of twice a tail
for name in draws:
    claim(
        f"The {name} interval is the IM's.",
        abs(result.plausibility(intervals[name]) - alpha) < allowed,
    )

# %% [markdown]
# The three agree to simulation error. The paper prints no numbers in this section; this
# agreement is its claim.
#
# ## The marginalisation paradox
#
# The posterior above depends on the data only through $\hat\psi$, and the distribution
# of $\hat\psi$ depends only on $\psi$. So a second Bayesian, who is told only
# $\hat\psi$, has lost nothing that the first one used. She should be able to reach the
# same posterior from the likelihood of $\hat\psi$ and some prior on $\psi$.
#
# We can work out which prior she needs: divide that posterior by her likelihood. If the
# ratio is a prior, it has the same shape whatever $\hat\psi$ turned out to be, and the
# three curves below coincide. We take only four pairs, where the effect is large, and
# divide out a factor $1/(1 - \psi^2)$ that all three share.

# %%
psi = np.linspace(-0.99, 0.99, 100)
priors = {value: bivariate_normal.implied_prior(value, 4, psi) for value in (-0.9, 0, 0.9)}

# %% alt="The prior that the second Bayesian would need, for three values of the sample correlation. One curve rises, one is flat and one falls."
fig, ax = plt.subplots()
for (value, prior), dashes in zip(priors.items(), ("--", "-", "-."), strict=True):
    ax.plot(psi, prior, dashes, color=plot.COLOURS["bayes"])
    ax.annotate(f"  if r = {value:g}".replace("-", "−"), (psi[-1], prior[-1]), va="center")
ax.set(xlabel="Correlation ψ", ylabel="Prior needed, relative to 1/(1 − ψ²)", title="Four pairs")
ax.set(xlim=(-1, 1.35), xticks=[-1, -0.5, 0, 0.5, 1])
plt.show()

# %% tags=["check"]
claim("The prior needed depends on the data.", priors[-0.9][-1] > 1.3 * priors[0.9][-1])

# %% [markdown]
# They don't. She would have to choose her prior after seeing the data. Two applications
# of Bayes's rule to the same information can't be reconciled, which is the
# *marginalisation paradox*. It can arise because the first prior is improper.
#
# The IM escapes it for two reasons. Marginalising the five-parameter model led to
# (4.1), and (4.1) is also the association that someone told only $\hat\psi$ would write
# down: the two routes are the same calculation. And the IM never says that $\psi$ has a
# probability distribution, so it owes nobody a prior. Its beliefs in an assertion and
# in the opposite need not add up to 1.

# %%
strong, weak = result.belief_in((0.6, np.inf)), result.belief_in((-np.inf, 0.6))
print(f"belief that ψ > 0.6: {strong:.2f}")
print(f"belief that ψ < 0.6: {weak:.2f}")
print(f"committed to neither: {1 - strong - weak:.2f}")

# %% tags=["check"]
claim(
    "What is left is the plausibility of 0.6.",
    np.isclose(1 - strong - weak, result.plausibility(0.6)),
)
claim("The two beliefs don't add up to 1.", strong + weak < 0.9)

# %% [markdown]
# ## What to remember
#
# - The means and variances can always be solved for, so their equations are dropped.
#   What is left is the distribution of the sample correlation.
# - The interval is exact on each side, for any $n \ge 3$. Fisher's $z$ gets its
#   two-sided accuracy partly from errors that cancel.
# - It equals the fiducial interval and one objective posterior's, without claiming to
#   be a probability distribution.
# - "Exact" is conditional on the model. With outliers or heavy tails, neither method
#   has a guarantee: see Exercise 1.
#
# ## Exercises
#
# **1.** The first school has a low score and a high grade. Leave it out. How far does
# the lower limit move, and what does that say about the word "exact"?
#
# <details><summary>Solution</summary>
#
# The 95% interval's lower end rises from about 0.42 to about 0.67. The guarantee is
# about normal pairs. It gives no protection from one observation that the model doesn't
# describe.
#
# </details>

# %% tags=["solution"]
print(f"all fifteen:       {result.interval():.2f}")
print(f"without the first: {imlib.correlation(score[1:], grade[1:]).interval():.2f}")

# %% [markdown]
# **2.** The three pairs (1, 1), (2, 2) and (3, 4) have a sample correlation of 0.98. Is
# a negative correlation ruled out at the 95% level? What does Fisher's $z$ say?
#
# <details><summary>Solution</summary>
#
# No: the interval runs from −0.48 to 0.999. Three uncorrelated points lie this close to
# a line about 12% of the time. Fisher's variance $1/(n - 3)$ is infinite, so
# `method="fisher_z"` refuses.
#
# </details>

# %% tags=["solution"]
imlib.correlation([1, 2, 3], [1, 2, 4])

# %% [markdown]
# ## Further reading
#
# [Dawid, Stone and Zidek 1973](../bibliography.ipynb#Dawid,-Stone-and-Zidek-1973) named
# the marginalisation paradox. [Berger 2006](../bibliography.ipynb#Berger-2006) is the
# paper's source for the objective posterior, and the data are from
# [Efron and Tibshirani 1993](../bibliography.ipynb#Efron-and-Tibshirani-1993).
#
# Next: [a ratio of means](4_fieller_creasy.ipynb), where the region need not be an
# interval.
