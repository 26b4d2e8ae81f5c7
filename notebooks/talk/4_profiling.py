# %% [markdown]
# # Profiling, from $r$ to $r^*$
#
# Follows the slide on the likelihood ratio statistic in Davison's *Marginalise or Profile?*, and
# supplies the formulas that it leaves out.
#
# Back to the pumps: 3 failures in 1.5 years for one supplier, and 12 in 12 years for the other. Could
# the first supplier's failure rate be higher by as much as 3.5 a year?
#
# That depends on the second supplier's rate, which we don't know. Profiling gives the hypothesis the
# benefit of the doubt, by using whichever rate suits it best. We will see that this biases the
# answer, and how one extra term puts it right.

# %% tags=["parameters"]
seed = 1
n_resamples = 5_000  # simulated regressions
ns = [4, 8, 16, 32, 64, 128, 256]  # sizes of the first sample; the second is four times as large

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import imlib
from imlib import plot
from imlib.studies import accuracy, curved_family, exponential_rates, normal_regression
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope

plot.use_style()
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # a slope reaches its limit only as n grows

# %% [markdown]
# ## The profile and its root
#
# With $n_i$ failures in a total time $s_i$, and rates $\lambda + \psi$ and $\lambda$, the log
# likelihood is
#
# $$\ell(\psi, \lambda) = n_1 \log(\lambda + \psi) + n_2 \log\lambda - \psi s_1 - \lambda(s_1 + s_2).$$
#
# Its overall maximum is at $\hat\theta = (\hat\psi, \hat\lambda) = (1, 1)$. For a fixed $\psi$, call
# the best $\lambda$ by the name $\tilde\lambda$ (the talk's $\hat\lambda_\psi$), and write
# $\tilde\theta = (\psi, \tilde\lambda)$. The **profile log likelihood** is
# $\ell_p(\psi) = \ell(\tilde\theta)$. Twice its drop from the top is the likelihood ratio statistic
# $W$, and the **likelihood root** $r$ is the square root of that, with a sign to say which side we
# are on. (imlib's docstrings use $W$ for something else, the significance function.)
#
# $$W(\psi) = 2\{\ell(\hat\theta) - \ell(\tilde\theta)\}, \qquad r(\psi) = \operatorname{sign}(\hat\psi - \psi)\sqrt{W(\psi)}.$$

# %%
sums, sizes, psi = (1.5, 12), (3, 12), 3.5
hat = np.divide(sizes, sums)  # the two rates at the overall maximum
tilde = np.array(exponential_rates.fit(psi, sum(sums), sizes))  # the best two that differ by psi


def loglik(rates):
    return np.sum(sizes * np.log(rates) - rates * sums)


r = np.sign(hat[0] - hat[1] - psi) * np.sqrt(2 * (loglik(hat) - loglik(tilde)))
print(f"Best rates that differ by {psi}: {tilde[0]:.3f} and {tilde[1]:.3f}")
print(f"r = {r:.3f}, so the one-sided p-value is {stats.norm.cdf(r):.4f}")
assert np.isclose(r, rate_difference(sums, sizes, method="r").zscore(psi))

# %% [markdown]
# We took $r$ to be standard normal, and by that reckoning 3.5 is not quite ruled out at 5%. The
# licence for doing so is a classical theorem.
#
# ## Wilks' theorem
#
# At the true $\psi$, as the sample grows, $W$ tends to $\chi^2$ with as many degrees of freedom as
# $\psi$ has components, *whatever the nuisance parameters are*. For one component, the root $R$ (a
# capital, now that it is random) therefore tends to a standard normal.
#
# The reason is that the log likelihood becomes a paraboloid about a normally distributed peak.
# Fixing $d$ coordinates costs half a sum of $d$ squared standard normals.
#
# To see it with a vector $\psi$, take a normal regression with five coefficients, and test three of
# them together. The other two and the variance are nuisances. Here $W$ is a function of an $F$
# statistic, so its exact tail is known. Look at how the curves approach the dotted $\chi^2_3$ tail.

# %%
w = np.linspace(0, 16, 81)
fig, ax = plt.subplots()
for n, shade in [(10, 0.55), (20, 0.75), (80, 1.0)]:
    tail = normal_regression.wilks_tail(w, n, p=5, tested=3)
    ax.semilogy(w, tail, color=plot.COLOURS["r"], alpha=shade)
    ax.text(16.2, tail[-1], f"n = {n}", va="center")
ax.semilogy(w, stats.chi2.sf(w, 3), ":", color=plot.BLACK)
ax.text(16.2, 0.9 * stats.chi2.sf(16, 3), "χ², 3 d.f.", va="center")
ax.set(xlabel="Likelihood ratio statistic, w", ylabel="P(W > w)", xlim=(0, 18.5))
plt.show()

cases = np.array([10, 20, 80, 320, 1280])
rejected = normal_regression.wilks_rejection_rate(cases, p=5, tested=3)
print(f"A 5% test rejects {rejected.round(3)} of the time at n = {cases}")
assert rejected[0] > 0.2 and abs(slope(cases, rejected - 0.05) + 1) < 0.05

# %% [markdown]
# The theorem holds, and the error falls like $1/n$. That is second order, because $W$ is blind to
# direction and so enjoys the [two-sided cancellation](3_calibration.ipynb). But at $n = 10$ a 5% test
# rejects more than a fifth of the time. Something systematic is wrong in small samples.
#
# ## The profile is biased
#
# Profiling treats $\tilde\lambda$ as if it were known, when it was chosen to flatter these very data.
# The clearest case is the variance of that regression. With 10 observations and 5 fitted coefficients,
# the residuals are too small, and the profile peaks at the residual sum of squares over 10, where we
# know that we should divide by 5. Below, the true variance is 1. Look at where the roots fall when we
# evaluate them at that true value; the grey curve is where they should.

# %%
rss = np.random.default_rng(seed).chisquare(10 - 5, n_resamples)
roots = {
    m: normal_regression.error_variance(rss, 10, 5, method=m).zscore(1) for m in ("r", "rstar")
}

z = np.linspace(-6, 4, 41)
fig, ax = plt.subplots()
ax.fill_between(z, stats.norm.pdf(z), color=plot.GREY, alpha=0.25, lw=0, label="standard normal")
for method, values in roots.items():
    ax.hist(values, z, density=True, histtype="step", linewidth=1.6, **plot.style(method))
ax.set(xlabel="Root at the true variance", ylabel="Density")
ax.legend(loc="upper left")
plt.show()

print(f"Mean of r: {roots['r'].mean():.2f}. Mean of r*: {roots['rstar'].mean():.2f}.")
allowance = 4.5 / np.sqrt(n_resamples)
assert roots["r"].mean() < -1.5 + allowance and abs(roots["rstar"].mean()) < 0.3 + allowance

# %% [markdown]
# $R$ is a little too spread out, but above all it is in the wrong place. That is the shift that the
# talk blames on profiling, and it is the first-order error of the last notebook. A shift is an easy
# thing to repair, if we can work out its size from the data. The histogram of $r^*$, which we build
# next, shows that we can remove most of it, even here, with six parameters fitted to ten
# observations.
#
# ## The modified root
#
# $$r^* = r + \frac{1}{r}\log\frac{q}{r}$$
#
# Here $q$ is a second measure of the distance from $\psi$ to the estimate. If the log likelihood were
# exactly a paraboloid, $q$ would equal $r$, and nothing would change. In a linear exponential family,
# $q$ is Wald's statistic for the natural parameter, times a factor for the nuisance parameters:
#
# $$q = \frac{\hat\psi - \psi}{\operatorname{se}(\hat\psi)} \times
# \left\{\frac{|j_{\lambda\lambda}(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}.$$
#
# The matrix $j_{\lambda\lambda}$ is minus the second derivative of $\ell$ in $\lambda$. So the first
# factor notices a lopsided profile, and the second notices that $\lambda$ is easier to fit at some
# values of $\psi$ than at others. The formula comes from the *saddlepoint* approximation, a
# refinement of the normal one, to the [conditional distribution](2_nuisance_parameters.ipynb) that
# is free of $\lambda$. For the pumps, that is the distribution of $s_1$ given the total time
# $A = s_1 + s_2$, which multiplies $\lambda$ in $\ell$. Yet $q$ needs only the two fits that we
# already have.

# %%
standard_error = np.sqrt(np.sum(hat**2 / sizes))
nuisance_factor = np.sqrt(np.sum(sizes / hat**2) / np.sum(sizes / tilde**2))
q = (hat[0] - hat[1] - psi) / standard_error * nuisance_factor
rstar = r + np.log(q / r) / r

results = {
    method: rate_difference(sums, sizes, method=method) for method in ("r", "rstar", "exact")
}
exact = results["exact"].pvalue(psi, alternative="less")
print(f"q = {q:.3f} and r* = {rstar:.3f}, so the p-value is {stats.norm.cdf(rstar):.4f}")
print(f"The exact conditional p-value, by integration, is {exact:.4f}")
assert np.isclose(rstar, results["rstar"].zscore(psi)) and abs(stats.norm.cdf(rstar) - exact) < 3e-4
assert stats.norm.cdf(rstar) < 0.05 < stats.norm.cdf(r)

# %% [markdown]
# The verdict has changed: 3.5 *is* ruled out at 5%. Repeating this at every $\psi$ gives the curves
# below. The one for $r^*$ should be hard to tell from the exact one. At the estimate its formula is
# $0/0$, but the limit is finite, and imlib passes smoothly through it.

# %%
plot.compare(results["exact"], results["rstar"], results["r"], level=0.9)
plt.show()

ends = {method: np.array([*result.interval(0.9)]) for method, result in results.items()}
assert np.all(abs(ends["rstar"] - ends["exact"]) < 0.005)
assert np.all(ends["r"] > ends["exact"] + 0.1)

# %% [markdown]
# The curve for $r$ is shifted to the right, and $r^*$ moves it back.
#
# ## Any model: the tangent exponential approximation
#
# Most models aren't linear exponential families, and have no natural parameter to put in $q$. The way
# round this is to make one. A p-value compares our data with slightly more extreme data, so what
# matters is how the log likelihood changes when the data move a little. Move them by a small amount
# $\delta$ in a direction $V$:
#
# $$\ell(\theta; y^\circ + \delta V) \approx \ell(\theta; y^\circ) + \delta\,\varphi(\theta), \qquad
# \varphi(\theta) = \sum_i \frac{\partial \ell(\theta; y^\circ)}{\partial y_i}\,V_i.$$
#
# The right side is linear in $\delta$, which plays the part of the data. It *is* an exponential
# family, with natural parameter $\varphi(\theta)$, and it touches the true model at the observed data
# as a tangent touches a curve.
#
# Which direction? $V_i$ is how observation $i$ would move if $\theta$ changed while its own random
# error stayed the same: $V_i = -(\partial F/\partial\theta)/f$ at $\hat\theta$, with $F$ its
# distribution function and $f$ its density. (For counts from an exponential family, use the change in
# the mean.) Moving that way leaves an ancillary statistic nearly fixed, so the reference set is the
# [relevant](1_relevant_calibrated_secure.ipynb) one, though we never have to find it.
#
# Here is a case in which we can find it, and so check. Suppose that two exponential samples have rates
# $\theta$ and $1/\theta$. With two sufficient statistics and one parameter, this is a **curved**
# exponential family. Raising $\log\theta$ shrinks the first sample's times and stretches the second's
# in the same proportion, so $V$ is $-y_i$ in one and $+y_i$ in the other. That leaves the product
# $s_1 s_2$ alone, and the product is exactly ancillary. Differentiating gives
# $\varphi(\theta) = \theta s_1 - s_2/\theta$. The figure compares the true log likelihood of moved
# data with the tangent model's, each measured from its own maximum.

# %%
theta = np.geomspace(0.4, 3.5, 61)
(s1, s2), (n1, n2) = sums, sizes
observed = exponential_rates.loglik(theta, 1 / theta, s1, s2, sizes)
phi = theta * s1 - s2 / theta

fig, ax = plt.subplots()
for move, colour in [(-0.2, plot.BLUE), (0, plot.BLACK), (0.2, plot.VERMILION)]:
    true = exponential_rates.loglik(theta, 1 / theta, s1 * np.exp(-move), s2 * np.exp(move), sizes)
    tangent = observed + move * phi
    true, tangent = true - true.max(), tangent - tangent.max()
    ax.semilogx(theta, true, color=colour, label=f"moved by {move:+}" if move else "observed data")
    ax.semilogx(theta[::2], tangent[::2], "o", color=colour, fillstyle="none", markersize=4)
    unmoved = observed - observed.max()
    assert abs(true - tangent)[true > -2].max() <= abs(true - unmoved)[true > -2].max() / 4
ax.set(xlabel="Rate, θ", ylabel="Log likelihood", ylim=(-4, 0.9), xticks=[0.5, 1, 2, 3])
ax.set(xticklabels=[0.5, 1, 2, 3], title="Lines: the true model. Circles: its tangent.")
ax.tick_params(axis="x", which="minor", labelbottom=False)
ax.legend(ncols=3, loc="upper center")
plt.show()

# %% [markdown]
# The tangent model knows the likelihood only at the observed data, and its slope there. Yet it
# follows the likelihood closely as the data move it to either side. So use the linear family's $q$, with
# $\varphi$ as the natural parameter. With several parameters, each has its own direction $V$ and
# its own component of $\varphi$, and that reads
#
# $$q = \frac{\bigl|\varphi(\hat\theta) - \varphi(\tilde\theta),\;\; \varphi_\lambda(\tilde\theta)\bigr|}{|\varphi_\theta(\hat\theta)|}
# \left\{\frac{|j(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2},$$
#
# with the sign of $r$. Subscripts on $\varphi$ are derivatives, a comma puts columns side by side,
# bars are determinants, and $j$ is the whole observed information. With no nuisance parameter it is
# one line. Let's test $\theta = 2$, by hand and then with `imlib.from_model`, which works out $V$
# and $\varphi$ from SciPy distributions.

# %%
curved = {m: curved_family.reciprocal_rates(sums, sizes, method=m) for m in ("r", "exact")}
best, r = curved["r"].estimate, curved["r"].zscore(2)
information = (n1 - n2) / best**2 + 2 * s2 / best**3
q = ((best * s1 - s2 / best) - (2 * s1 - s2 / 2)) / (s1 + s2 / best**2) * np.sqrt(information)

automatic = imlib.from_model(
    np.array(sums),
    lambda theta: stats.gamma(sizes, scale=theta ** np.array([-1, 1])),
    start={"theta": 1},
    bounds={"theta": (0, None)},
    interest="theta",
)
scores = {"r": r, "r*, by hand": r + np.log(q / r) / r, "r*, from_model": automatic.zscore(2)}
scores["exact, given the ancillary"] = curved["exact"].zscore(2)
_, by_hand, from_model, exact = scores.values()
assert abs(by_hand - from_model) < 1e-4 and abs(by_hand - exact) < abs(r - exact) / 20
imlib.Table([{"method": m, "p-value": stats.norm.cdf(z)} for m, z in scores.items()], formats=".4f")

# %% [markdown]
# ## Accurate, and relevant too
#
# The talk concludes that $r^*$ is third-order accurate *conditionally*. That is a stronger claim than
# the last notebook tested, since errors in different reference sets can't cancel. So hold $A$ fixed,
# one standard deviation above its usual value, and measure the error of the 95% upper limit in both
# of our families. $A$ is $s_1 + s_2$ in the linear family, and $s_1 s_2$ in the curved one.

# %%
errors = {
    f"{name}, linear family": accuracy.errors(method, ns, given=1)
    for method, name in [("r", "r"), ("rstar", "r*")]
}
given_ancillary = curved_family.conditional_errors(ns, given=1)
errors |= {"r, curved family": given_ancillary["r"], "r*, curved family": given_ancillary["rstar"]}

assert np.allclose([slope(ns, e) for e in errors.values()], [-0.5, -1.5, -0.5, -1.5], atol=leeway)
accuracy.orders(ns, errors)

# %% [markdown]
# First order for $r$ and third for $r^*$, in both, as the talk says.
#
# ## What to remember
#
# - Profiling fits the nuisance parameters afresh at each $\psi$. By Wilks' theorem, $W$ is then about
#   $\chi^2$ and $R$ about standard normal.
# - Fitting biases the profile, which shifts $R$. The more nuisance parameters, the larger the shift.
# - $r^* = r + \log(q/r)/r$ removes most of the shift with no further fitting, and approximates the
#   conditional answer. The tangent exponential model supplies $q$ for any smooth model.
#
# ## Exercises
#
# **1.** Find $r$ and $r^*$ for the rate $\theta$ of a *single* exponential observation $y = 1$. The
# exact significance function is $e^{-\theta}$. How do they do at $\theta = 3$?
#
# <details><summary>Solution</summary>
#
# Here $\hat\theta = 1$, $r = \operatorname{sign}(1 - \theta)\sqrt{2(\theta - 1 - \log\theta)}$ and
# $q = 1 - \theta$. At $\theta = 3$, $r = -1.343$ and $r^* = -1.639$. The p-values are 0.090 from $r$
# and 0.051 from $r^*$, against the exact 0.050. The theory is for large $n$, and this is $n = 1$.
#
# </details>
#
# **2.** In the regression, $j_{\lambda\lambda}$ for each of the $p$ natural parameters is proportional
# to $\sigma^2$. Show that the nuisance factor in $q$ adds about $p/\sqrt{2n}$ to $r$.
#
# <details><summary>Solution</summary>
#
# With $x = \hat\sigma^2/\sigma^2$, the factor is $x^{p/2}$, so it adds $(p/2)\log(x)/r$. Near the
# estimate, $r \approx \sqrt{n/2}\,\log x$, which leaves $p/\sqrt{2n}$. That cancels the shift that we
# found [when $p$ grows with $n$](3_calibration.ipynb).
#
# </details>
#
# Next: [the bootstrap](5_bootstrap.ipynb), which gets the same correction with no formula at all.
