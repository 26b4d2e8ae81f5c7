# %% [markdown]
# # Censored and dependent data
#
# This goes beyond both documents. It extends the $r^*$ of Davison's *Marginalise or
# Profile?* to data that are not a list of independent, fully observed values.
#
# Seventeen patients with leukaemia had their white blood cells counted at diagnosis.
# Suppose that we could follow each for only so long, and some outlived the study. **What
# is the chance that a patient with a count of 10,000 survives for 130 weeks?**
#
# The likelihood is easy to adapt, and with it $r$. The correction takes more thought,
# because it depends on which *other* data we might have seen. That is the theme here.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval
follow_up = 100  # weeks for which each patient is followed; from 40 to 150
n_samples = 48  # how many of the 48 hormone samples to use; at least 25
n_resamples = 4_000  # simulated series, and simulated studies

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import imlib
from imlib import plot
from imlib.studies import claim

# %%
plot.use_style()
rng, n, n_resamples = np.random.default_rng(seed), int(n_samples), int(n_resamples)
cells, weeks = imlib.datasets.leukaemia()
x = np.log10(cells / 10_000)
times, censored = np.minimum(weeks, follow_up), weeks >= follow_up
print(f"{censored.sum()} of the {weeks.size} times are censored")

# %% [markdown]
# ## The censored likelihood
#
# We take a Weibull model, in which the chance of surviving beyond time $t$ is
#
# $$S(t) = e^{-H(t)}, \qquad H(t) = e^{a + bx}\,(t/130)^k.$$
#
# Here $x$ is the base-10 log of the count over 10,000, and $H$ is the cumulative hazard.
# The chance that we want is $\exp(-e^a)$, so the interest parameter is $a$. We write the
# shape as $k = e^c$, so that $\theta = (a, b, c)$ has no bounds.
#
# A patient who died at $t$ contributes the density $kHe^{-H}/t$ to the likelihood. Of a
# **censored** patient we know only that death came later than $t$, which has the chance
# $e^{-H}$. So
#
# $$\ell(\theta) = \sum_{\text{deaths}} \log\frac{kH(t_i)}{t_i} - \sum_{\text{all}} H(t_i).$$


# %%
def hazard(t, a, b, c):
    return np.exp(a + b * x) * (t / 130) ** np.exp(c)


# %%
def survival_terms(t, a, b, c):
    H, died = hazard(t, a, b, c), t < follow_up
    return died * (c + np.log(H / t)) - H


def survival_loglik(theta, t=times):
    return survival_terms(t, *theta).sum(axis=-1)


# %% [markdown]
# A general optimiser finds the maximum $\hat\theta$. The same function will later hold
# the first parameter fixed, to give the constrained fit $\tilde\theta$.


# %%
def maximise(loglik, start, fixed=()):
    def loss(free):
        return -loglik([*fixed, *free])

    found = optimize.minimize(loss, start, method="Nelder-Mead", tol=1e-8)
    return np.array([*fixed, *found.x])


# %%
hat = maximise(survival_loglik, [0.5, 0.5, 0.5])
print(f"a, b, c = {hat.round(4)}, so the chance is {np.exp(-np.exp(hat[0])):.3f}")

# %% [markdown]
# For imlib we write the model as if nothing were censored, and say which times are.
# (There is also `left_censored`, and `upper` for times known only to lie in an interval.)


# %%
def weibull(a, b, c):
    return stats.weibull_min(np.exp(c), scale=130 * np.exp(-(a + b * x) / np.exp(c)))


start = {"a": 0, "b": 0, "c": 0}
fit = imlib.fit(times, weibull, start=start, right_censored=censored)

# %%
chance = fit.infer(lambda a: np.exp(-np.exp(a)), name="Survival", bounds=(0, 1))
chance

# %% [markdown]
# It is tempting to count the censored times as deaths. Look at what that does to the
# fitted median, above all on the left, where the survivors are.

# %% alt="Survival time falls as the white cell count rises. Censored times, drawn as upward triangles, are at low counts. The median fitted with censoring lies above the one that counts them as deaths."
naive, order, ax = imlib.fit(times, weibull, start=start), x.argsort(), plot.axes(None)
ax.loglog(cells[~censored], times[~censored], "ko", label="died")
ax.loglog(cells[censored], times[censored], "k^", mfc="white", label="censored")
for one, line, label in [(fit, "-", "median"), (naive, "--", "ignoring censoring")]:
    ax.plot(cells[order], weibull(**one.parameters).median()[order], line, label=label)
ax.set(xlabel="White blood cell count", ylabel="Survival time (weeks)")
ax.legend()
plt.show()

# %% tags=["check"]
claim("imlib's fit is the one by hand.", np.allclose([*fit.parameters.values()], hat, atol=1e-5))
claim("So is its log likelihood.", np.isclose(fit.loglik, survival_loglik(hat)))
medians = [weibull(**one.parameters).median()[order[0]] for one in (naive, fit)]
claim("Ignoring the censoring shortens lives at low counts.", medians[0] < medians[1])

# %% [markdown]
# Ignoring the censoring cuts short just those patients who did best.
#
# ## The correction
#
# [Recall](../talk/4_profiling.ipynb) that $r^* = r + \log(q/r)/r$, and that $q$ comes from
# a local natural parameter $\varphi(\theta)$. With the interest parameter $\psi$ first in
# $\theta$, and the nuisance parameters $\lambda$ after it,
#
# $$q = \frac{|\varphi(\hat\theta) - \varphi(\tilde\theta)\quad \varphi_\lambda(\tilde\theta)|}{|\varphi_\theta(\hat\theta)|} \left\{\frac{|j(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}.$$
#
# The bars are determinants, a subscript on $\varphi$ is a matrix of derivatives, and $j$
# is minus the second derivative of $\ell$. We code this once, for any $\ell$ and
# $\varphi$, with derivatives by central differences.


# %%
def derivative(f, theta, h=1e-4):
    return np.array([f(theta + e) - f(theta - e) for e in h * np.eye(3)]).T / (2 * h)


def information(loglik, theta):
    return -derivative(lambda point: derivative(loglik, point), theta)


# %%
def q_of(loglik, phi, hat, tilde):
    top, det = derivative(phi, tilde), np.linalg.det
    top[:, 0] = phi(hat) - phi(tilde)
    ratio = det(information(loglik, hat)) / det(information(loglik, tilde)[1:, 1:])
    return det(top) / det(derivative(phi, hat)) * np.sqrt(ratio)


# %%
def roots(loglik, phi, hat, psi):
    tilde = maximise(loglik, hat[1:], fixed=[psi])
    r = np.sign(hat[0] - psi) * np.sqrt(2 * (loglik(hat) - loglik(tilde)))
    return r, r + np.log(abs(q_of(loglik, phi, hat, tilde) / r)) / r


# %% [markdown]
# Each patient adds a term to $\varphi$, which says how $\ell$ responds when that
# patient's outcome moves. Let $D_i = (1, x_i, \hat k\log(t_i/130))$ be the derivative of
# $\log H(t_i)$ in $\theta$, at $\hat\theta$.
#
# - **A time of death can slide.** To keep its $H$ fixed as $\theta$ changes, $\log t_i$
#   must move at the rate $-D_i/\hat k$. The slope of $\ell$ in $\log t_i$ is $k(1 - H_i)$,
#   apart from a constant. The term is their product.
# - **A censored time can't.** We treat it as a trial that succeeded, with the chance
#   $S_i = e^{-H_i}$. The mean of that trial moves at the rate $-\hat S_i\hat H_i D_i$, and
#   its natural parameter is the log odds of $S_i$. Again the term is their product.

# %%
k_hat, H_hat = np.exp(hat[2]), hazard(times, *hat)
D = np.column_stack([np.ones(x.size), x, k_hat * np.log(times / 130)])
rates = -D * np.where(censored, np.exp(-H_hat) * H_hat, 1 / k_hat)[:, None]


# %%
def tangent_phi(theta):
    H = hazard(times, *theta)
    log_odds = -H - np.log(-np.expm1(-H))
    return np.where(censored, log_odds, np.exp(theta[2]) * (1 - H)) @ rates


# %% [markdown]
# If imlib does the same, our $r^*$ should equal the normal quantiles at the two ends of
# its interval for $a$.

# %%
z, ends = stats.norm.ppf((1 + level) / 2), fit.infer("a").interval(level)
by_hand = np.array([roots(survival_loglik, tangent_phi, hat, a) for a in ends])
print(f"r = {by_hand[:, 0].round(3)}, r* = {by_hand[:, 1].round(3)}, and z = {z:.3f}")

# %% tags=["check"]
# Differences of differences keep about four digits.
claim("imlib's r* is the one by hand.", abs(by_hand[:, 1] - [z, -z]) < 1e-3)
claim("So is its r.", abs(by_hand[:, 0] - fit.infer("a", "r").zscore([*ends])) < 1e-5)
claim(
    "The chance's limits are those of a.",
    np.allclose(np.exp(-np.exp([*ends]))[::-1], [*chance.interval(level)], atol=1e-4),
)

# %% [markdown]
# ## Dependent data
#
# A woman's luteinising hormone was measured every ten minutes for eight hours. **How
# strongly does one value predict the next?**

# %% alt="The hormone level against time. It wanders in runs above and below its mean."
y, ax = imlib.datasets.hormone()[:n], plot.axes(None)
ax.plot(10 * np.arange(n), y, ".-", color=plot.BLACK, lw=0.8)
ax.axhline(y.mean(), color=plot.GREY, linestyle=":")
ax.set(xlabel="Time (minutes)", ylabel="Luteinising hormone")
plt.show()

# %% [markdown]
# High values come in runs. The simplest model for that is the stationary autoregression,
# or AR(1), in which $y_t - \mu = \rho\,(y_{t-1} - \mu) + \sigma\varepsilon_t$ with standard
# normal $\varepsilon_t$. The whole series is then one draw from a multivariate normal,
# with covariances $\Sigma_{st} = \sigma^2\rho^{|s - t|}/(1 - \rho^2)$. We tell imlib just that.

# %%
lags = abs(np.arange(n) - np.arange(n)[:, None])


def autoregression(rho, mu, sigma):
    covariance = sigma**2 * rho**lags / (1 - rho**2)
    return stats.multivariate_normal(mu * np.ones(n), covariance)


# %%
setting = {
    "start": {"rho": 0.5, "mu": 2, "sigma": 0.5},
    "bounds": {"rho": (-1, 1), "sigma": (0, None)},
}
series = imlib.fit(y, autoregression, **setting)
imlib.summary({method: series.infer("rho", method) for method in ("r", "rstar")}, level)

# %% [markdown]
# The correction moves the interval up. The estimate of $\rho$ is biased downwards, since
# the fitted mean follows the series and so hides part of each run.
#
# ### Skovgaard's q
#
# Where did that $r^*$ come from? Our $\varphi$ was a sum over independent observations,
# and now there are none. Skovgaard's $q$ uses covariances instead, over data sets drawn
# from the fit $\hat\theta$. With $U$ for the score $\partial\ell/\partial\theta$, let
#
# $$\hat\imath = \operatorname{cov}\{U(\hat\theta), U(\hat\theta)\}, \quad S = \operatorname{cov}\{U(\hat\theta), U(\tilde\theta)\}, \quad Q = \operatorname{cov}\{U(\hat\theta), \ell(\hat\theta) - \ell(\tilde\theta)\}.$$
#
# $$q = [S^{-1}Q]_\psi\, \frac{|S|}{|\hat\imath|} \left\{\frac{|j(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}.$$
#
# By Cramer's rule this is our earlier $q$, with
# $\varphi(\theta) = \operatorname{cov}\{U(\hat\theta), \ell(\theta)\}$. And a covariance
# with the score is a derivative: it is the rate at which the mean of $\ell(\theta)$ changes
# as the *true* parameter leaves $\hat\theta$. If the data have mean $m_0$ and covariance
# $\Sigma_0$, a normal log likelihood with $m$ and $\Sigma$ has the mean
#
# $$-\tfrac12\left[\log|\Sigma| + \operatorname{tr}(\Sigma^{-1}\Sigma_0) + (m_0 - m)^\top\Sigma^{-1}(m_0 - m)\right].$$
#
# To be rid of the bounds, we use $\theta = (\operatorname{artanh}\rho, \mu, \log\sigma)$.


# %%
def moments(theta):
    rho, variance = np.tanh(theta[0]), np.exp(2 * theta[2])
    return theta[1], variance * (rho ** np.arange(n))[lags] / (1 - rho**2)


# %%
def mean_loglik(theta, true_mean, true_covariance):
    mean, covariance = moments(theta)
    gap = (true_mean - mean) * np.ones(n)
    spread = np.linalg.solve(covariance, true_covariance + np.outer(gap, gap))
    return -(np.linalg.slogdet(covariance)[1] + np.trace(spread)) / 2


# %% [markdown]
# The log likelihood itself is the case in which the data are $y$ for certain.


# %%
def series_loglik(theta):
    return mean_loglik(theta, y, 0)


def skovgaard_phi(theta):
    return derivative(lambda truth: mean_loglik(theta, *moments(truth)), top)


# %% [markdown]
# We test $\rho = 0.765$, for which there are published values. First come the two fits,
# then the three covariances, and then $q$.

# %%
top = maximise(series_loglik, [0.5, 2, -1])
tilde = maximise(series_loglik, top[1:], fixed=[np.arctanh(0.765)])
i, S = derivative(skovgaard_phi, top), derivative(skovgaard_phi, tilde)
Q = skovgaard_phi(top) - skovgaard_phi(tilde)

# %%
det = np.linalg.det
j_top, j_tilde = information(series_loglik, top), information(series_loglik, tilde)
ratio = det(j_top) / det(j_tilde[1:, 1:])
q = np.linalg.solve(S, Q)[0] * det(S) / det(i) * np.sqrt(ratio)

# %%
r = np.sign(q) * np.sqrt(2 * (series_loglik(top) - series_loglik(tilde)))
rstar = r + np.log(q / r) / r
print(f"r = {r:.4f}, q = {q:.4f}, r* = {rstar:.4f}")

# %%
rho = {method: series.infer("rho", method) for method in ("r", "rstar")}
print(f"imlib: r = {rho['r'].zscore(0.765):.4f}, r* = {rho['rstar'].zscore(0.765):.4f}")

# %% tags=["check"]
claim("imlib's r is the one by hand.", abs(rho["r"].zscore(0.765) - r) < 1e-5)
claim("imlib's r* is the one by hand.", abs(rho["rstar"].zscore(0.765) - rstar) < 1e-3)
claim(
    "Skovgaard's q is the earlier q.", np.isclose(q, q_of(series_loglik, skovgaard_phi, top, tilde))
)
claim(
    "The correction moves the interval up.",
    np.greater(*[[*rho[m].interval(level)] for m in ("rstar", "r")]),
)

# %% [markdown]
# ### A trap: the lag as a covariate
#
# Given the past, each value is normal with mean $\mu + \rho\,(y_{t-1} - \mu)$. So why not
# write an ordinary regression on the previous value? With the first value given its
# stationary distribution, the likelihood is exactly the same.

# %%
first, previous = np.arange(n) == 0, np.roll(y, 1)


def lagged(rho, mu, sigma):
    mean = mu + rho * ~first * (previous - mu)
    return stats.norm(mean, sigma / np.sqrt(1 - first * rho**2))


# %%
trap = imlib.fit(y, lagged, **setting)
results = {"r": rho["r"], "r*": rho["rstar"], "r*, lag as covariate": trap.infer("rho")}
imlib.summary(results, level)

# %% [markdown]
# It runs without complaint, and its $r^*$ is little different from $r$. A covariate is
# taken to stay put when the data vary. But `previous` *is* the data, and imlib can't
# know that. It has corrected $r$ for another experiment.
#
# Simulation can say which answer is right. The distribution of $r$ at the true $\rho$ does
# not depend on $\mu$ or $\sigma$, so we can find the exact p-value, up to Monte Carlo
# error. For a given $\rho$, the best $\mu$ and $\sigma$ come from least squares, which lets
# us profile thousands of series at once, on a grid.


# %%
def profile(rho, ys):
    scale = np.sqrt(1 - rho**2)
    white = np.vstack([scale * ys[0], ys[1:] - rho * ys[:-1]])  # independent errors
    column = np.where(first, scale, 1 - rho)  # what multiplies the mean in each
    residual = (white**2).sum(axis=0) - (column @ white) ** 2 / (column @ column)
    return np.log(scale) - n / 2 * np.log(residual)


# %%
ys = autoregression(0.765, 0, 1).rvs(n_resamples, random_state=rng).T
grid = np.append(np.linspace(-0.5, 0.98, 75), 0.765)
curves = np.array([profile(value, ys) for value in grid])
drop = curves.max(axis=0) - curves[-1]
simulated = np.sign(grid[curves.argmax(axis=0)] - 0.765) * np.sqrt(2 * drop)

# %%
exact = np.mean(simulated <= r)
error = np.sqrt(exact * (1 - exact) / n_resamples)
p = {name: result.pvalue(0.765, "less") for name, result in results.items()}
rows = [{"method": name, "p-value": value} for name, value in p.items()]
caption = f"By simulation it is {exact:.3f}, with a standard error of {error:.3f}"
imlib.Table(rows, formats=".3f", caption=caption)

# %% tags=["check"]
claim("The two models have the same likelihood.", np.isclose(trap.loglik, series.loglik))
own = profile(np.tanh(top[0]), y[:, None]) - profile(0.765, y[:, None])
claim("The simulation's profile gives the same r.", np.isclose(2 * own, r**2))
claim(
    "r* is within a tenth of the exact p-value, plus four standard errors.",
    abs(p["r*"] - exact) < exact / 10 + 4 * error,
)
for name in ("r", "r*, lag as covariate"):
    claim(f"The p-value by {name} is too small by over a third.", p[name] < p["r*"] * 2 / 3)

# %% [markdown]
# The joint model's $r^*$ is close to the truth. The other two overstate the evidence
# against this $\rho$. So never let the response into a model as a covariate.
#
# ## Any likelihood: `loglik` and `simulate`
#
# Skovgaard's covariances need no formula, since we can estimate them from data simulated
# at $\hat\theta$. So a log likelihood and a simulator are enough for $r^*$ in any smooth
# model. We have the first for the leukaemia data already. For the second, $H$ at the time
# of death is a standard exponential, which we solve for $t$.


# %%
def lifetimes(rng, a, b, c):
    return 130 * (rng.exponential(size=x.size) / np.exp(a + b * x)) ** np.exp(-c)


def study(rng, a, b, c):
    return np.minimum(lifetimes(rng, a, b, c), follow_up)


# %%
studies = np.array([study(rng, *hat) for _ in range(n_resamples)])
scores = derivative(lambda theta: survival_loglik(theta, studies), hat)
scores -= scores.mean(axis=0)


# %%
def simulated_phi(theta):
    return survival_loglik(theta, studies) @ scores / n_resamples


# %% [markdown]
# imlib does this when it is given the two functions in place of a model. Again our $r^*$
# should be $\pm z$ at its limits, now up to the noise of two separate simulations.

# %%
custom = imlib.fit(times, loglik=survival_terms, simulate=study, start=start)
ends = custom.infer("a").interval(level)
by_hand = np.array([roots(survival_loglik, simulated_phi, hat, a) for a in ends])
print(f"r* = {by_hand[:, 1].round(3)}, and z = {z:.3f}")

# %% tags=["check"]
# imlib's 2,000 data sets leave r* an error of about 0.01, and ours add to that.
noise = 0.01 * np.sqrt(1 + 2_000 / n_resamples)
claim("imlib's simulated r* is ours, within four errors.", abs(by_hand[:, 1] - [z, -z]) < 4 * noise)

# %% [markdown]
# Without `simulate`, a fit still gives $r$ and Wald's interval.
#
# ## Published against recomputed
#
# Bellio and Pierce work both examples in their R package likelihoodAsy, with Skovgaard's
# $q$ found by simulation. They give 95% intervals for $\rho$, and for the log of the chance
# of survival, which is $-e^a$. Their follow-up is 100 weeks and they use all 48 samples, so
# the rows can be compared only at those settings.


# %%
def row(name, published, fitted, interest, method):
    ours = fitted.infer(interest, method).interval(0.95)
    return {"95% interval": name, "published": published, "recomputed": f"{ours:.4f}"}


def log_chance(a):
    return -np.exp(a)


# %%
cases = [
    ("leukaemia, r", "[-2.3353, -0.5118]", fit, log_chance, "r"),
    ("leukaemia, r* by the tangent model", "", fit, log_chance, "rstar"),
    ("leukaemia, Skovgaard's r*", "[-2.063, -0.441]", custom, log_chance, "rstar"),
    ("hormone, r", "[0.33977, 0.80228]", series, "rho", "r"),
    ("hormone, Skovgaard's r*", "[0.372, 0.873]", series, "rho", "rstar"),
]
imlib.Table([row(*case) for case in cases])

# %% tags=["check"]
found = np.array([[*one.infer(what, how).interval(0.95)] for *_, one, what, how in cases])
if follow_up == 100:
    claim(
        "The leukaemia r is the published one, to 0.0002.",
        abs(found[0] - [-2.3353, -0.5118]) < 2e-4,
    )
    claim(
        "Both forms of r* lie between r and the published r*.",
        (found[0] < found[1:3]) & (found[1:3] < [-2.063, -0.441]),
    )
if n == 48:
    claim(
        "The hormone r is the published one, to 0.0001.", abs(found[3] - [0.33977, 0.80228]) < 1e-4
    )
    claim("The hormone r* is the published one, to 0.001.", abs(found[4] - [0.372, 0.873]) < 1e-3)
    claim(
        "At 0.765, r and r* are the published ones.",
        abs(r + 1.64272) < 1e-4 and abs(rstar + 1.155) < 0.01,
    )
    claim(
        "The simulated p-value is the published one, within four errors.",
        abs(exact - 0.131) < 4 * error,
    )

# %% [markdown]
# At those settings both intervals by $r$ agree, and so does the hormone's $r^*$, to 0.001.
# At $\rho = 0.765$ they give $r = -1.643$, $r^* = -1.155$ and a simulated p-value of 0.131,
# all close to ours.
#
# **We do not reproduce the censored $r^*$.** Both of our versions move the interval the
# same way as theirs, but less far. The likelihood is the same however the censoring arose,
# and $r^*$ is not. We don't know which scheme they simulated, and Exercise 1 shows that
# the choice can account for most of the gap.
#
# ## What to remember
#
# - A censored time contributes a probability in place of a density. Tell `fit` which
#   times are censored, and leave the model as it is.
# - $r$ needs only the likelihood. $r^*$ also needs to know how the data could have varied,
#   and $\varphi$ carries that knowledge.
# - For dependent normal data, return one `stats.multivariate_normal`. A lag written as a
#   covariate gives the right $r$ and the wrong $r^*$.
# - For anything else, give `loglik` and `simulate`. The simulator should follow the design
#   of the study.
#
# ## Exercises
#
# **1.** Suppose that the study had been planned to stop after a fixed number of deaths,
# and not at a fixed time. How does the interval change?
#
# <details><summary>Solution</summary>
#
# A data set now needs two rows: the times, and which of them are deaths. The likelihood
# is as before, and so is $r$. Only the simulator changes. We stop at the number of deaths
# that was seen. With a follow-up of 100 weeks, this comes nearer to the published interval.
#
# </details>


# %% tags=["solution"]
def two_row_terms(data, a, b, c):
    H = hazard(data[0], a, b, c)
    return data[1] * (c + np.log(H / data[0])) - H


def stop_at_a_death(rng, a, b, c):
    t = lifetimes(rng, a, b, c)
    end = np.sort(t)[np.sum(~censored) - 1]
    return [np.minimum(t, end), t <= end]


data = [times, ~censored]
by_deaths = imlib.fit(data, loglik=two_row_terms, simulate=stop_at_a_death, start=start)
stopped = by_deaths.infer(log_chance).interval(0.95)
stopped

# %% [markdown]
# **2.** Find an interval for the mean level of the hormone. Compare it with Student's
# interval, which takes the samples to be independent.
#
# <details><summary>Solution</summary>
#
# The same fit answers this. Neighbouring samples largely repeat each other, so the series
# holds less information than its length suggests, and Student's interval is far too short.
#
# </details>

# %% tags=["solution"]
means = {"AR(1)": series.infer("mu"), "independent": imlib.normal_mean(y)}
imlib.summary(means, level)

# %% tags=["check"]
lengths = [np.ptp([*result.interval(level)]) for result in means.values()]
claim("Allowing for dependence adds over half to the length.", lengths[0] > 1.5 * lengths[1])
if follow_up == 100:
    gaps = abs(np.array([[*stopped], found[2]]) - [-2.063, -0.441])
    claim("Stopping at a death comes nearer to the published limits.", gaps[0] < gaps[1])

# %% [markdown]
# ## Further reading
#
# [Skovgaard 1996](../bibliography.ipynb#Skovgaard-1996) gives $q$ from covariances, and
# [Bellio and Pierce](../bibliography.ipynb#Bellio-and-Pierce) find them by simulation. The
# tangent model is that of
# [Fraser, Reid and Wu 1999](../bibliography.ipynb#Fraser,-Reid-and-Wu-1999). To bootstrap
# censored data, imlib follows
# [Davison and Hinkley 1997](../bibliography.ipynb#Davison-and-Hinkley-1997). The data are
# from [Feigl and Zelen 1965](../bibliography.ipynb#Feigl-and-Zelen-1965) and
# [Diggle 1990](../bibliography.ipynb#Diggle-1990).
#
# Next: [sharper intervals](sharper_intervals.ipynb), which keep a guarantee while they
# profile.
