# %% [markdown]
# # Profiling, from r to r*
#
# Follows the slide on the likelihood ratio statistic in Davison's *Marginalise or
# Profile?*, and supplies the formulas that it leaves out.
#
# Back to the pumps: 3 failures in 1.5 years for one supplier, and 12 in 12 years for
# the other. Could the first supplier's failure rate be higher by as much as 3.5 a year?
#
# That depends on the second supplier's rate, which we don't know. Profiling gives the
# hypothesis the benefit of the doubt, by using whichever rate suits it best. We will
# see that this biases the answer, and how one extra term puts it right. Then we find
# that term for any smooth model.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and upper limit
n_pumps = 3  # from supplier 1; supplier 2 has four times as many
n_rats = 20  # how many of the 20 rats to use; at least 3
n_resamples = 5_000  # simulated regressions
ns = [4, 8, 16, 32, 64, 128, 256]  # growing first samples; the second has 4n

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, special, stats

import imlib
from imlib import plot
from imlib.studies import accuracy, claim, curved_family, normal_regression
from imlib.studies.exponential_rates import fit, rate_difference
from imlib.studies.quadrature import slope

# %%
plot.use_style()
rng, n_resamples, n_rats = np.random.default_rng(seed), int(n_resamples), int(n_rats)
sizes = np.array([n_pumps, 4 * n_pumps])
sums = sizes / [2, 1]  # total times that give 2 failures a year, and 1

# %% [markdown]
# ## The profile and its root
#
# With $n_i$ failures in a total time $s_i$, and rates $\lambda + \psi$ and $\lambda$,
# the log likelihood is
#
# $$\ell(\psi, \lambda) = n_1 \log(\lambda + \psi) + n_2 \log\lambda - \psi s_1 - \lambda(s_1 + s_2).$$
#
# Its overall maximum is at $\hat\theta = (\hat\psi, \hat\lambda) = (1, 1)$. For a fixed
# $\psi$, call the best $\lambda$ by the name $\tilde\lambda$ (the talk's
# $\hat\lambda_\psi$), and write $\tilde\theta = (\psi, \tilde\lambda)$. The
# [last notebook](3_calibration.ipynb) found it from a quadratic, and `fit` does the
# same.

# %%
psi = 3.5
hat = sizes / sums  # the two rates at the overall maximum
tilde = np.array(fit(psi, sums.sum(), sizes))  # the best two that differ by psi
tilde.round(3)

# %% [markdown]
# The **profile log likelihood** is $\ell_p(\psi) = \ell(\tilde\theta)$. Twice its drop
# from the top is the likelihood ratio statistic $W$, and the **likelihood root** $r$ is
# the square root of that, with a sign to say which side we are on.
# ([Elsewhere](../notation.ipynb) $W$ means other things.)
#
# $$W(\psi) = 2\{\ell(\hat\theta) - \ell(\tilde\theta)\}, \qquad r(\psi) = \operatorname{sign}(\hat\psi - \psi)\sqrt{W(\psi)}.$$
#
# If $r$ is standard normal, $\Phi(r)$ is the significance function: the p-value of
# $\psi$ against smaller values.


# %%
def loglik(rates, sums=sums):
    return np.sum(sizes * np.log(rates) - rates * sums, axis=-1)


r = np.sign(hat[0] - hat[1] - psi) * np.sqrt(2 * (loglik(hat) - loglik(tilde)))
print(f"r = {r:.3f}, so the one-sided p-value is {stats.norm.cdf(r):.4f}")

# %% [markdown]
# The licence for taking $r$ to be standard normal is a classical theorem.
#
# ## Wilks' theorem
#
# At the true $\psi$, as the sample grows, $W$ tends to $\chi^2$ with as many degrees of
# freedom as $\psi$ has components, *whatever the nuisance parameters are*. For one
# component, the root $R$ (a capital, now that it is random) therefore tends to a
# standard normal.
#
# The reason is that the log likelihood becomes a paraboloid about a normally
# distributed peak. Fixing $d$ coordinates costs half a sum of $d$ squared standard
# normals.
#
# To see it with a vector $\psi$, take a normal regression with $n$ cases and five
# coefficients, and test three of them together. The other two and the variance are
# nuisances. Here $W = n \log\{1 + 3F/(n - 5)\}$, with $F$ the usual statistic, so its
# exact tail is known.


# %%
def wilks_tail(w, n):
    return stats.f.sf(np.expm1(w / n) * (n - 5) / 3, 3, n - 5)


# %% [markdown]
# Look at how the curves approach the dotted $\chi^2_3$ tail.

# %% alt="The tail of the likelihood ratio statistic for 10, 20 and 80 cases. All lie above the chi-squared tail, and approach it as the sample grows."
w = np.linspace(0, 16, 81)
fig, ax = plt.subplots()
for n, shade in [(10, 0.55), (20, 0.75), (80, 1.0)]:
    ax.semilogy(w, wilks_tail(w, n), color=plot.COLOURS["r"], alpha=shade)
    ax.text(16.2, wilks_tail(16, n), f"n = {n}", va="center")
ax.semilogy(w, stats.chi2.sf(w, 3), ":", color=plot.BLACK)
ax.text(16.2, 0.9 * stats.chi2.sf(16, 3), "χ², 3 d.f.", va="center")
ax.set(xlabel="Likelihood ratio statistic, w", ylabel="P(W > w)", xlim=(0, 18.5))
plt.show()

# %%
cases = np.array([10, 20, 80, 320, 1280])
rejected = wilks_tail(stats.chi2.isf(0.05, 3), cases)
print(f"A 5% test rejects {rejected.round(3)} of the time at n = {cases}")

# %% tags=["check"]
claim("At n = 10 the test rejects over a fifth of the time.", rejected[0] > 0.2)
claim("The error's slope is −1, to one decimal.", abs(slope(cases, rejected - 0.05) + 1) < 0.05)

# %% [markdown]
# The theorem holds, and the error falls like $1/n$. That is second order, because $W$
# is blind to direction and so enjoys the [two-sided cancellation](3_calibration.ipynb).
# But at $n = 10$ a 5% test rejects more than a fifth of the time. Something systematic
# is wrong in small samples.
#
# ## The profile is biased
#
# Profiling treats $\tilde\lambda$ as if it were known, when it was chosen to flatter
# these very data. The clearest case is the variance of that regression. With 10
# observations and 5 fitted coefficients, the residuals are too small. The profile peaks
# at the residual sum of squares over 10, where we know that we should divide by 5.
#
# With $x = \hat\sigma^2/\sigma^2$, the root is
# $r = \operatorname{sign}(x - 1)\sqrt{n(x - 1 - \log x)}$. We simulate it at the true
# variance.

# %%
x = rng.chisquare(10 - 5, n_resamples) / 10
roots = np.sign(x - 1) * np.sqrt(10 * (x - 1 - np.log(x)))
print(f"R has mean {roots.mean():.2f} and standard deviation {roots.std():.2f}")

# %% [markdown]
# $R$ is a little too spread out, but above all it is in the wrong place. That is the
# shift that the talk blames on profiling, and it is the first-order error of the last
# notebook. A shift is an easy thing to repair, if we can work out its size from the
# data.
#
# ## The modified root
#
# $$r^* = r + \frac{1}{r}\log\frac{q}{r}$$
#
# Here $q$ is a second measure of the distance from $\psi$ to the estimate, with the
# same sign as $r$. If the log likelihood were exactly a paraboloid, $q$ would equal
# $r$, and nothing would change. In a
# [linear exponential family](2_nuisance_parameters.ipynb), $q$ is Wald's statistic for
# the natural parameter, times a factor for the nuisance parameters:
#
# $$q = \frac{\hat\psi - \psi}{\operatorname{se}(\hat\psi)} \times \left\{\frac{|j_{\lambda\lambda}(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}.$$
#
# The **observed information** $j$ is minus the matrix of second derivatives of $\ell$.
# Its block for the nuisance parameters is $j_{\lambda\lambda}$, and the bars are a
# determinant. So the first factor notices a lopsided profile, and the second notices
# that $\lambda$ is easier to fit at some values of $\psi$ than at others.
#
# The formula comes from the *saddlepoint* approximation, a refinement of the normal
# one, to the conditional distribution that is free of $\lambda$. For the pumps, that is
# the distribution of $s_1$ given the total time $A = s_1 + s_2$, which multiplies
# $\lambda$ in $\ell$. Yet $q$ needs only the two fits that we already have, and
# $j_{\lambda\lambda} = n_1/(\lambda + \psi)^2 + n_2/\lambda^2$.

# %%
standard_error = np.sqrt(np.sum(hat**2 / sizes))
nuisance_factor = np.sqrt(np.sum(sizes / hat**2) / np.sum(sizes / tilde**2))
q = (hat[0] - hat[1] - psi) / standard_error * nuisance_factor
rstar = r + np.log(q / r) / r
print(f"q = {q:.3f} and r* = {rstar:.3f}: the p-value is {stats.norm.cdf(rstar):.4f}")

# %% [markdown]
# Here we can also integrate that conditional distribution, and get the exact answer.

# %%
pumps = {m: rate_difference(sums, sizes, method=m) for m in ("exact", "rstar", "r")}
exact = pumps["exact"].pvalue(psi, alternative="less")
print(f"The exact conditional p-value is {exact:.4f}")

# %% [markdown]
# $r^*$ agrees with it, and $r$ doesn't. With 3 and 12 pumps the verdict changes: 3.5
# *is* ruled out at 5%. Repeating this at every $\psi$ gives the curves below. The one
# for $r^*$ should be hard to tell from the exact one.

# %% alt="Plausibility curves for the difference of rates. The exact curve and that of r* coincide, and the curve of r lies to their right."
plot.compare(*pumps.values(), level=level)
plt.show()

# %% tags=["check"]
claim("imlib's r is the one by hand.", np.isclose(r, pumps["r"].zscore(psi)))
claim("imlib's r* is the one by hand.", np.isclose(rstar, pumps["rstar"].zscore(psi)))
claim("The p-value of r* is within 2% of exact.", abs(stats.norm.cdf(rstar) / exact - 1) < 0.02)
story = [rate_difference((1.5, 12), (3, 12), method=m).pvalue(3.5, "less") for m in ("rstar", "r")]
claim("With 3 and 12 pumps, r* rules out 3.5 at 5% and r doesn't.", story[0] < 0.05 < story[1])
ends = {method: np.array([*result.interval(level)]) for method, result in pumps.items()}
claim(
    "r's interval lies to the right of the exact one, by over ten times the error of r*.",
    ends["r"] - ends["exact"] > 10 * abs(ends["rstar"] - ends["exact"]),
)

# %% [markdown]
# The curve for $r$ is shifted to the right, and $r^*$ moves it back.
#
# The regression's variance is a linear exponential family too. Wald's statistic for its
# natural parameter is $\sqrt{n/2}\,(x - 1)$, and each of the $p$ coefficients puts
# $\sqrt{x}$ into the nuisance factor. Look at where the two roots fall; the grey curve
# is where they should.

# %%
q = np.sqrt(10 / 2) * (x - 1) * x ** (5 / 2)
modified = roots + np.log(q / roots) / roots

# %% alt="Histograms of the two roots at the true variance. That of r is centred well below 0, and that of r* nearly matches the standard normal curve."
z = np.linspace(-6, 4, 41)
fig, ax = plt.subplots()
ax.fill_between(z, stats.norm.pdf(z), color="0.88", label="standard normal")
ax.hist(roots, z, density=True, histtype="step", lw=1.6, **plot.style("r"))
ax.hist(modified, z, density=True, histtype="step", lw=1.6, **plot.style("rstar"))
ax.set(xlabel="Root at the true variance", ylabel="Density")
ax.legend(loc="upper left")
plt.show()

# %% tags=["check"]
allowed = 4.5 / np.sqrt(n_resamples)  # Monte Carlo errors of a mean
claim("R is shifted by over 1.5.", roots.mean() < -1.5 + allowed)
claim("r* leaves a shift of under 0.3.", abs(modified.mean()) < 0.3 + allowed)
ours = normal_regression.error_variance(10 * x, 10, 5).zscore(1)
claim(
    "imlib's r* is the one by hand, to four decimals.",
    abs(ours - modified)[abs(roots) > 0.01] < 1e-4,
)

# %% [markdown]
# Most of the shift is gone, even with six parameters fitted to ten observations.
#
# ## Any model: the tangent exponential approximation
#
# Usually $\psi$ is not a natural parameter, and often the model has none. The way round
# this is to make one. A p-value compares our data with slightly more extreme data, so
# what matters is how the log likelihood changes when the data move a little. Move them
# by a small amount $\delta$ in a direction $V$:
#
# $$\ell(\theta; y^\circ + \delta V) \approx \ell(\theta; y^\circ) + \delta\,\varphi(\theta), \qquad \varphi(\theta) = \sum_i \frac{\partial \ell(\theta; y^\circ)}{\partial y_i}\,V_i.$$
#
# The right side is linear in $\delta$, which plays the part of the data. It *is* an
# exponential family, with natural parameter $\varphi(\theta)$, and it touches the true
# model at the observed data as a tangent touches a curve.
#
# Which direction? $V_i$ is how observation $i$ would move if $\theta$ changed while its
# own random error stayed the same. For independent continuous observations, with
# distribution function $F$ and density $f$, holding $F(y_i; \theta)$ fixed gives
#
# $$V_i = -\frac{\partial F(y_i; \theta)/\partial\theta}{f(y_i; \theta)} \quad \text{at } \theta = \hat\theta.$$
#
# Moving that way leaves an ancillary statistic nearly fixed, so the reference set is
# the [relevant](1_relevant_calibrated_secure.ipynb) one, though we never have to find
# it. (Counts can't move a little. For them, [notebook 7](7_poisson_channels.ipynb)
# moves the mean instead.)
#
# ### One parameter
#
# Here is a case in which we can find the ancillary, and so check. Suppose that the two
# samples of pumps have rates $\theta$ and $1/\theta$. With two sufficient statistics
# and one parameter, this is a **curved** exponential family. Raising $\log\theta$
# shrinks the first sample's times and stretches the second's in the same proportion, so
# $V$ is $-y_i$ in one and $+y_i$ in the other. That leaves the product $s_1 s_2$ alone,
# and the product is exactly ancillary. Differentiating gives
# $\varphi(\theta) = \theta s_1 - s_2/\theta$.

# %%
(n1, n2), (s1, s2) = sizes, sums
best = (n1 - n2 + np.sqrt((n1 - n2) ** 2 + 4 * s1 * s2)) / (2 * s1)
theta = best * np.exp(np.linspace(-4, 4, 61) / np.sqrt(n1 + n2))
rates = np.column_stack([theta, 1 / theta])

# %% [markdown]
# We compare the true log likelihood of moved data with the tangent model's, each
# measured from its own maximum.


# %%
def true_and_tangent(move):
    true = loglik(rates, sums * np.exp([-move, move]))
    tangent = loglik(rates) + move * (theta * s1 - s2 / theta)
    return true - true.max(), tangent - tangent.max()


# %% alt="Three log likelihoods, for the observed data and for data moved to either side. The tangent model's circles follow each true curve closely."
fig, ax = plt.subplots()
for move, colour in [(-0.2, plot.BLUE), (0, plot.BLACK), (0.2, plot.VERMILION)]:
    true, tangent = true_and_tangent(move)
    ax.plot(np.log(theta), true, color=colour, label=f"data moved by {move}")
    ax.plot(np.log(theta[::2]), tangent[::2], "o", color=colour, mfc="none", ms=4)
ax.set(xlabel="Log of the rate θ", ylabel="Log likelihood", ylim=(-4, 0.9))
ax.set(title="Lines: the true model. Circles: its tangent.")
ax.legend(ncols=3, loc="upper center")
plt.show()

# %% [markdown]
# The tangent model knows the likelihood only at the observed data, and its slope there.
# Yet it follows the likelihood closely as the data move it to either side. So we use
# Wald's statistic for *its* natural parameter:
#
# $$q = \frac{\varphi(\hat\theta) - \varphi(\theta)}{\varphi'(\hat\theta)}\; j(\hat\theta)^{1/2}.$$
#
# We test $\theta = 2$. Given the ancillary, $\theta\sqrt{s_1/s_2}$ has a generalised
# inverse Gaussian distribution, which gives the exact p-value.

# %%
drop = loglik(np.array([best, 1 / best])) - loglik(np.array([2, 1 / 2]))
r = np.sign(best - 2) * np.sqrt(2 * drop)
j = (n1 - n2) / best**2 + 2 * s2 / best**3
q = ((best * s1 - s2 / best) - (2 * s1 - s2 / 2)) / (s1 + s2 / best**2) * np.sqrt(j)

# %%
first, third = stats.norm.cdf([r, r + np.log(q / r) / r])
exact = stats.geninvgauss.sf(2 * np.sqrt(s1 / s2), n1 - n2, 2 * np.sqrt(s1 * s2))
print(f"p-values: r {first:.4f}, r* {third:.4f}, exact given the ancillary {exact:.4f}")

# %% tags=["check"]
for move in (-0.2, 0.2):
    (true, tangent), unmoved = true_and_tangent(move), true_and_tangent(0)[0]
    claim(
        "Near its top, the tangent model follows over three quarters of the likelihood's move.",
        abs(true - tangent)[true > -2].max() < abs(true - unmoved)[true > -2].max() / 4,
    )
automatic = imlib.from_model(
    sums,
    lambda theta: stats.gamma(sizes, scale=theta ** np.array([-1, 1])),
    start={"theta": 1},
    bounds={"theta": (0, None)},
    interest="theta",
    method="rstar",
)
claim(
    "from_model's r* agrees to four decimals.",
    abs(automatic.zscore(2) - stats.norm.ppf(third)) < 1e-4,
)
claim("r* has under a fifth of r's error.", abs(third - exact) < abs(first - exact) / 5)

# %% [markdown]
# ### With a nuisance parameter: the rats
#
# Now the general case, on [the paper's last example](../paper/7_gamma_mean.ipynb). The
# rats' survival times are gamma, with mean $\psi$ and shape $\lambda$. Could the mean
# be as low as 100? Nothing below is special to the gamma, except the cell that defines
# the model and the one that fits it.

# %%
y = imlib.datasets.rats()[:n_rats]
print(*y.astype(int))


# %%
def model(theta):
    mean, shape = theta
    return stats.gamma(shape, scale=mean / shape)


def ell(theta):
    return model(theta).logpdf(y).sum()


# %% [markdown]
# **The two fits.** For a fixed mean, the best shape solves
# $\log\lambda - \operatorname{digamma}(\lambda) = \bar y/\psi - 1 - \overline{\log(y/\psi)}$,
# where a bar is an average. The overall maximum has $\hat\psi = \bar y$. In another
# model, maximise $\ell$ numerically to about eight digits, as `optimize.minimize` does
# with Nelder and Mead's method and tight tolerances.


# %%
def best_at(psi):
    gap = np.mean(y / psi - 1 - np.log(y / psi))
    shape = optimize.brentq(lambda k: np.log(k) - special.digamma(k) - gap, 1e-6, 1e6)
    return np.array([psi, shape])


# %%
hat, tilde = best_at(y.mean()), best_at(100)
print("overall:", hat.round(3), " with the mean fixed:", tilde.round(3))

# %% [markdown]
# **Derivatives.** Central differences will do. This gives one column for each
# parameter, with a step that is a small share of the parameter. (A parameter that can
# be near 0 needs a step of its own, such as a thousandth of its standard error, and so
# does an observation.)


# %%
def derivative(f, theta):
    steps = np.diag(1e-4 * theta)
    return np.transpose([(f(theta + h) - f(theta - h)) / (2 * h.sum()) for h in steps])


def information(theta):
    return -derivative(lambda point: derivative(ell, point), theta)


# %% [markdown]
# **The directions.** With $d$ parameters there are $d$ directions, so $V$ is an
# $n \times d$ matrix, with a row for each observation. It is computed once, at
# $\hat\theta$, and then held fixed.

# %%
V = -derivative(lambda theta: model(theta).cdf(y), hat) / model(hat).pdf(y)[:, None]
V[:3].round(3)

# %% [markdown]
# Raising the mean stretches every time in proportion, so the first column is
# $y_i/\hat\psi$. Raising the shape pulls the times together: long ones move down, and
# short ones up.
#
# **The natural parameter.** It has one component for each direction. The observations
# are independent, so $\partial\ell/\partial y_i$ is the slope of one log density. It is
# taken at the observed data, but at whatever $\theta$ we ask about.


# %%
def phi(theta):
    logpdf, h = model(theta).logpdf, 1e-4 * y
    return (logpdf(y + h) - logpdf(y - h)) / (2 * h) @ V


# %% [markdown]
# **The distance $q$.** We again want Wald's statistic on the scale of $\varphi$, times
# a factor for the nuisance parameters. But part of the step from
# $\varphi(\tilde\theta)$ to $\varphi(\hat\theta)$ could have been made by changing
# $\lambda$ alone, and is no evidence about $\psi$. A determinant discards that part,
# since it is blind to any multiple of its other columns:
#
# $$q = \frac{\bigl|\varphi(\hat\theta) - \varphi(\tilde\theta),\;\; \varphi_\lambda(\tilde\theta)\bigr|}{|\varphi_\theta(\hat\theta)|} \left\{\frac{|j(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}.$$
#
# Here $\varphi_\theta$ is the $d \times d$ matrix of derivatives of $\varphi$, with a
# column for each parameter and $\psi$ first. The top matrix is
# $\varphi_\theta(\tilde\theta)$ with its first column replaced by the step. And
# $j_{\lambda\lambda}$ is $j$ without its first row and column. Give $q$ the sign of
# $r$, which comes to taking the size of $q/r$. If $\varphi(\theta) = \theta$, this is
# the $q$ of a linear family.
#
# If the quantity of interest is a function of the parameters, such as a median, first
# rewrite the model so that it is one of them. The choice of the others changes nothing.

# %%
det, j_hat = np.linalg.det, information(hat)


# %%
def q_at(tilde):
    top = derivative(phi, tilde)
    top[:, 0] = phi(hat) - phi(tilde)
    distance = det(top) / det(derivative(phi, hat))
    return distance * np.sqrt(det(j_hat) / det(information(tilde)[1:, 1:]))


# %%
def both_roots(psi):
    tilde = best_at(psi)
    r = np.sign(hat[0] - psi) * np.sqrt(2 * (ell(hat) - ell(tilde)))
    return r, r + np.log(abs(q_at(tilde) / r)) / r


# %%
r, rstar = both_roots(100)
print(f"r = {r:.4f}, q = {q_at(tilde):.4f}, r* = {rstar:.4f}")
print(f"The p-value of 100, if the alternative is larger, is {stats.norm.sf(rstar):.4f}")

# %% [markdown]
# For the gamma, the same steps can be done on paper. The slope of a log density is
# $(\lambda - 1)/y_i - \lambda/\psi$. So $\varphi$ is a linear function of
# $(\lambda/\psi, \lambda)$ plus a constant, and no such change of $\varphi$ alters $q$.
# With $g(\lambda) = \operatorname{trigamma}(\lambda) - 1/\lambda$, the determinants
# come to
#
# $$q = \sqrt{n\hat\lambda}\,\left(\frac{\bar y}{\psi} - 1\right)\left\{\frac{g(\hat\lambda)}{g(\tilde\lambda)}\right\}^{1/2}.$$

# %%
g_hat, g_tilde = (special.polygamma(1, k) - 1 / k for k in (hat[1], tilde[1]))
on_paper = np.sqrt(y.size * hat[1]) * (y.mean() / 100 - 1) * np.sqrt(g_hat / g_tilde)
print(f"q = {on_paper:.4f}")

# %% [markdown]
# **The interval.** Its ends are where $r^*$ equals $\pm z$, the normal quantiles. We
# search on each side of the estimate, and keep clear of the estimate itself: there the
# formula is $0/0$, and nearby it loses its digits. A tenth of a standard error is far
# enough. The limit is finite, and imlib passes through it by computing the correction
# $r^* - r$ at two points on each side, and reading it off the cubic through those four.


# %%
def end(target, *bracket):
    return optimize.brentq(lambda x: both_roots(x)[1] - target, *bracket, xtol=1e-3)


z = stats.norm.ppf((1 + level) / 2)
by_hand = end(z, hat[0] / 4, 0.99 * hat[0]), end(-z, 1.01 * hat[0], 4 * hat[0])

# %% [markdown]
# `imlib.gamma_mean` uses the closed form. `imlib.from_model` takes the general route,
# for [any SciPy model](../beyond/your_own_model.ipynb).

# %%
closed_form = imlib.gamma_mean(y, method="rstar")
start, bounds = {"mean": 100, "shape": 5}, {"mean": (0, None), "shape": (0, None)}
options = {"start": start, "bounds": bounds, "interest": "mean", "method": "rstar"}
general = imlib.from_model(y, lambda mean, shape: model((mean, shape)), **options)

# %%
print(f"by hand:    [{by_hand[0]:.2f}, {by_hand[1]:.2f}]")
print(f"gamma_mean: {closed_form.interval(level):.2f}")
print(f"from_model: {general.interval(level):.2f}")

# %% tags=["check"]
# Central differences keep about five digits of a second derivative.
claim("The first direction is y/ψ̂.", np.allclose(V[:, 0], y / hat[0]))
claim("The q on paper is the numerical one.", np.isclose(on_paper, q_at(tilde), rtol=1e-4))
for result in (closed_form, general):
    claim("imlib's r* is the one by hand.", abs(result.zscore(100) - rstar) < 1e-4)
    claim("So is its interval.", np.allclose([*result.interval(level)], by_hand, rtol=1e-4))
all_rats = imlib.gamma_mean(imlib.datasets.rats(), method="rstar").interval(0.95)
claim(
    "With all the rats, the 95% interval is the paper's to within a unit of its last digit.",
    np.allclose([*all_rats], [97.2, 134.2], atol=0.1),
)

# %% [markdown]
# With all twenty rats and a level of 95%, this is the "third-order" interval that the
# paper prints beside its own, (97.2, 134.2), to within a unit of the last digit. So the
# two documents meet here: the paper's rival is the talk's recommendation.
#
# ## Accurate, and relevant too
#
# Is $r^*$ third-order accurate, as the talk says? We measure the error in the coverage
# of the pumps' upper limit by quadrature, as in the last notebook.
#
# The talk also concludes that the accuracy holds *conditionally*. That is a stronger
# claim, since errors in different reference sets can't cancel. So we also hold $A$
# fixed, one standard deviation above its usual value. It is $s_1 + s_2$ in the linear
# family, and $s_1 s_2$ in the curved one.

# %%
methods = ["r", "rstar"]
overall = {m: accuracy.errors(m, ns, level) for m in methods}
linear = {m: accuracy.errors(m, ns, level, given=1) for m in methods}
curved = curved_family.conditional_errors(ns, level, given=1)
panels = {"All data sets": overall, "Given A": linear, "Curved family, given A": curved}

# %% [markdown]
# First order is a slope of −½, and third order a slope of −3/2.

# %% alt="Errors in coverage against sample size in three panels. In each, r has slope minus one half, and r* lies far below it with slope minus three halves."
fig, axes = plt.subplots(1, 3, figsize=(9, 3.3), sharey=True)
for ax, (title, errors) in zip(axes, panels.items(), strict=True):
    for method in methods:
        look = plot.style(method)
        look["label"] += f": slope {slope(ns, errors[method]):.1f}"
        ax.loglog(ns, abs(errors[method]), ".-", **look)
    ax.set(title=title, xlabel="Size of the first sample, n")
    ax.legend(loc="lower left")
axes[0].set(ylabel="Size of the error in coverage")
plt.show()

# %% tags=["check"]
leeway = 0.02 + 1.2 / np.sqrt(ns[-1])  # the next term bends a slope by about 1/√n
for title, errors in panels.items():
    slopes = [slope(ns, errors[method]) for method in methods]
    claim(
        f"{title}: r is first order, and r* third.", np.allclose(slopes, [-0.5, -1.5], atol=leeway)
    )
claim(
    "r* on the smallest sample beats r on the largest.",
    abs(overall["rstar"][0]) < abs(overall["r"][-1]),
)
two_sided = overall["rstar"] - accuracy.errors("rstar", ns, 1 - level)
claim("A two-sided interval from r* gains another order.", abs(slope(ns, two_sided) + 2) < leeway)
claim(
    "With 3 and 12 pumps, the 95% limit from r* covers 0.950.",
    abs(accuracy.limit_coverage("rstar", (3, 12), 0.95) - 0.95) < 0.0005,
)

# %% [markdown]
# It is first order for $r$ and third for $r^*$ in all three, as the talk says. $r^*$
# does better on the smallest sample here than $r$ does on the largest.
#
# It also stands up to more nuisance parameters. For the variance with $p$ unknown
# means, $r$ [failed](3_calibration.ipynb) once $p$ reached $n^{1/2}$. The table has the
# exact chance that a 5% test rejects the true variance, with ten million observations.

# %%
n, powers = 10**7, [1 / 3, 1 / 2, 3 / 4, 7 / 8]
rows = [{"power": power, "p": round(n**power)} for power in powers]
for row in rows:
    row |= {m: normal_regression.rejection_rate(m, n, row["p"]) for m in methods}
growing = imlib.Table(rows, formats=".3f", caption="False rejections, with p = n^power")
growing

# %% tags=["check"]
claim("r* is untroubled up to the square root.", abs(growing["rstar"][:2] - 0.05) < 1e-4)
claim("It slips at the power 3/4.", 0.06 < growing["rstar"][2] < 0.07)
claim("It fails at 7/8.", growing["rstar"][3] > 0.9)
smaller = np.round(np.geomspace(100, n, 11))
claim(
    "At the cube root it is within 0.002 from a hundred observations up.",
    abs(normal_regression.rejection_rate("rstar", smaller, np.round(smaller ** (1 / 3))) - 0.05)
    < 0.002,
)

# %% [markdown]
# $r^*$ is untroubled at $n^{1/2}$. It begins to slip at $n^{3/4}$, where $r$ is wrong
# almost always, and beyond that it fails too.
#
# ## What to remember
#
# - Profiling fits the nuisance parameters afresh at each $\psi$. By Wilks' theorem, $W$
#   is then about $\chi^2$ and $R$ about standard normal.
# - Fitting biases the profile, which shifts $R$. The more nuisance parameters, the
#   larger the shift.
# - $r^* = r + \log(q/r)/r$ removes most of the shift with no further fitting, and
#   approximates the conditional answer. Like $r$, it is the same however the parameters
#   are written.
# - For any smooth model: fit twice, find the directions $V$ at $\hat\theta$, form
#   $\varphi$, and take four determinants for $q$.
#
# ## Exercises
#
# **1.** Find $r$ and $r^*$ for the rate $\theta$ of a *single* exponential observation
# $y = 1$. The exact significance function is $e^{-\theta}$. How do they do at
# $\theta = 3$?
#
# <details><summary>Solution</summary>
#
# Here $\hat\theta = 1$,
# $r = \operatorname{sign}(1 - \theta)\sqrt{2(\theta - 1 - \log\theta)}$ and
# $q = 1 - \theta$. The theory is for large $n$, and this is $n = 1$.
#
# </details>

# %% tags=["solution"]
r, q = -np.sqrt(2 * (3 - 1 - np.log(3))), 1 - 3
first, third = stats.norm.cdf([r, r + np.log(q / r) / r])
print(f"r {first:.3f}, r* {third:.3f}, exact {np.exp(-3):.3f}")

# %% [markdown]
# **2.** In the regression, the nuisance factor in $q$ was $x^{p/2}$. Show that it adds
# about $p/\sqrt{2n}$ to $r$.
#
# <details><summary>Solution</summary>
#
# It adds $(p/2)\log(x)/r$. Near the estimate, $r \approx \sqrt{n/2}\,\log x$, which
# leaves $p/\sqrt{2n}$. That cancels the shift that we found
# [when $p$ grows with $n$](3_calibration.ipynb). Here it is for $n = 1000$ and
# $p = 50$.
#
# </details>

# %% tags=["solution"]
x = np.array([0.9, 0.95, 1.05])
r = np.sign(x - 1) * np.sqrt(1000 * (x - 1 - np.log(x)))
print((50 / 2 * np.log(x) / r).round(2), "against", round(50 / 2000**0.5, 2))

# %% [markdown]
# **3.** Change the rats' model to a normal one, and find $r^*$ for a mean of 100.
# Compare it with Student's $t$, which is exact.
#
# <details><summary>Solution</summary>
#
# Only the model and its fit change. Then we recompute the overall fit, the directions
# and the information.
#
# </details>


# %% tags=["solution"]
def model(theta):
    return stats.norm(*theta)


def best_at(psi):
    return np.array([psi, np.sqrt(np.mean((y - psi) ** 2))])


hat = best_at(y.mean())
V = -derivative(lambda theta: model(theta).cdf(y), hat) / model(hat).pdf(y)[:, None]
j_hat = information(hat)
first, third = stats.norm.sf(both_roots(100))
exact = stats.ttest_1samp(y, 100, alternative="greater").pvalue
print(f"p-values: r {first:.4f}, r* {third:.4f}, Student's t {exact:.4f}")

# %% [markdown]
# ## Further reading
#
# $r^*$ is due to
# [Barndorff-Nielsen 1986](../bibliography.ipynb#Barndorff-Nielsen-1986), and this form
# of $q$ to [Fraser, Reid and Wu 1999](../bibliography.ipynb#Fraser,-Reid-and-Wu-1999).
# [Fraser, Reid and Wong 1997](../bibliography.ipynb#Fraser,-Reid-and-Wong-1997) treat
# the gamma mean, and
# [Brazzale, Davison and Reid 2007](../bibliography.ipynb#Brazzale,-Davison-and-Reid-2007)
# work many more examples.
#
# Next: [the bootstrap](5_bootstrap.ipynb), which gets the same correction with no
# formula at all.
