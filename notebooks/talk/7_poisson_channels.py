# %% [markdown]
# # A signal in Poisson channels
#
# Follows Table 3 of Davison's *Marginalise or Profile?*, and the figure of coverage
# after it.
#
# A detector looks for a rare decay in ten different ways, called *channels*. A typical
# channel records one or two events, and some record none. Some of those events are
# background, and no channel catches every real decay. Both effects have been measured,
# but only by counting other events.
#
# The physicists will publish an upper limit on the rate of decays, and call it "95%".
# With twenty nuisance parameters and counts this small, is it? The talk puts three
# methods to that test. We build all three by hand, and then repeat its experiment.

# %% tags=["parameters"]
seed = 1
level = 0.9  # of the example's limits, and of the last figure
counts = (1, 8, 14)  # in the one-channel example; none of them 0
n_resamples = 10_000  # data sets for Table 3, as in the talk
n_curve = 40_000  # data sets at each point of the last figure
signals = [0, 0.5, 1, 2, 3, 4, 6, 8, 11, 15, 20]  # true values of ψ in that figure
output_dir = None

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats

import imlib
from imlib import plot
from imlib.studies import channels, claim

# %%
plot.use_style()
rng, n_resamples = np.random.default_rng(seed), int(n_resamples)
methods = ["r", "rstar", "rstar_bayes"]
np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
# ## The model
#
# The model is from
# [Davison and Sartori 2008](../bibliography.ipynb#Davison-and-Sartori-2008). A channel
# has a background $\beta$ and an efficiency $\gamma$, and gives three independent
# Poisson counts. The exposures $t$ and $u$ are known.
#
# | count | mean | what is counted | imlib's name |
# | --- | --- | --- | --- |
# | $y_1$ | $m = \gamma\psi + \beta$ | events that look like the decay | `on` |
# | $y_2$ | $\beta t$ | background alone, over $t$ times the exposure | `off` |
# | $y_3$ | $\gamma u$ | events caught from a source of known strength $u$ | `calibration` |
#
# The signal $\psi$ is the same in every channel, while each has its own $\beta$ and
# $\gamma$. So $K$ channels have $3K$ counts and $2K + 1$ parameters,
# $\theta = (\psi, \beta_1, \dots, \beta_K, \gamma_1, \dots, \gamma_K)$. The nuisance
# parameter $\lambda$ is everything after $\psi$.
#
# We begin with one channel. But we keep each count and exposure in an array with an
# entry for each channel, so that the same code will serve for ten.


# %%
def channel_data(y1, y2, y3, t, u):
    return {"y": np.hstack([y1, y2, y3]), "t": np.ravel(t), "u": np.ravel(u)}


one = channel_data(*counts, t=27, u=80)

# %% [markdown]
# ## The likelihood
#
# Stack the $3K$ means into a vector $\mu(\theta)$, in the order of the counts. Then
#
# $$\ell(\theta) = \sum_i y_i \log\mu_i(\theta) - \mu_i(\theta).$$


# %%
def unpack(theta):
    return theta[0], *np.split(theta[1:], 2)


# %%
def means(theta, data):
    psi, beta, gamma = unpack(theta)
    return np.hstack([gamma * psi + beta, beta * data["t"], gamma * data["u"]])


# %%
def loglik(theta, data):
    return np.sum(data["y"] * np.log(means(theta, data)) - means(theta, data))


# %% [markdown]
# ## The constrained fit, and r
#
# At a fixed $\psi$ the channels share nothing, and each can be fitted in closed form.
# Write $\zeta = \beta/\gamma$. All three means are then proportional to $\gamma$, so
# the best $\gamma$ makes them add up to the total count. Putting that back leaves a
# quadratic for $\zeta$. With $c = (\psi + u)/(1 + t)$,
#
# $$y_3\zeta^2 - \{(y_1 + y_2)c - (y_1 + y_3)\psi\}\,\zeta - y_2\psi c = 0, \qquad \gamma = \frac{y_1 + y_2 + y_3}{\psi + u + (1 + t)\zeta}.$$
#
# The larger root is the one that keeps every mean positive. That is all that the fit
# demands, so $\psi$ may be negative; our search goes down almost to $-u$. A real signal
# can't be negative, but allowing it keeps the estimate off a boundary, where the theory
# would fail.


# %%
def best_at(psi, data):
    (y1, y2, y3), t, u = np.split(data["y"], 3), data["t"], data["u"]
    c = (psi + u) / (1 + t)
    b = (y1 + y2) * c - (y1 + y3) * psi
    zeta = (b + np.sqrt(b**2 + 4 * y3 * y2 * psi * c)) / (2 * y3)
    gamma = (y1 + y2 + y3) / (psi + u + (1 + t) * zeta)
    return np.hstack([psi, zeta * gamma, gamma])


# %% [markdown]
# The slope of the profile log likelihood is $\partial\ell/\partial\psi$ at that fit,
# which is $\ell_p'(\psi) = \sum_k \gamma_k (y_{1k}/m_k - 1)$. The overall maximum
# $\hat\theta$ is where the slope is 0.


# %%
def profile_slope(psi, data):
    theta = best_at(psi, data)
    excess = np.split(data["y"] / means(theta, data) - 1, 3)[0]
    return unpack(theta)[2] @ excess


# %%
def best_overall(data):
    lowest = 1 - data["u"].min()  # keeps c positive
    return best_at(optimize.brentq(profile_slope, lowest, 1e5, args=(data,)), data)


# %%
hat, tilde = best_overall(one), best_at(10, one)
print("overall:", hat, " at ψ = 10:", tilde)

# %% [markdown]
# One channel has as many parameters as counts, so its overall fit is perfect:
# $\hat\psi = (y_1 - y_2/t)/(y_3/u)$. We will test $\psi = 10$, and write $\tilde\theta$
# for the fit there. The [likelihood root](4_profiling.ipynb) is
#
# $$r = \operatorname{sign}(\hat\psi - \psi)\sqrt{2\{\ell(\hat\theta) - \ell(\tilde\theta)\}}.$$


# %%
def root(hat, tilde, data):
    drop = loglik(hat, data) - loglik(tilde, data)
    return np.sign(hat[0] - tilde[0]) * np.sqrt(2 * drop)


print(f"r = {root(hat, tilde, one):.4f}")

# %% [markdown]
# ## The tangent model, and r*
#
# The modified root is $r^* = r + \log(q/r)/r$. As in [notebook 4](4_profiling.ipynb),
# $q$ needs the observed information $j$ and a natural parameter $\varphi$. Both come
# from the derivatives of the means, $\mu_\theta$: a matrix with a row for each count,
# and columns for $\psi$, the $\beta$s and the $\gamma$s.


# %%
def mean_slopes(theta, data):
    psi, _, gamma = unpack(theta)
    eye, zero = np.eye(gamma.size), np.zeros((gamma.size, gamma.size))
    by_psi = np.hstack([gamma, 0 * gamma, 0 * gamma])
    by_beta = np.vstack([eye, eye * data["t"], zero])
    by_gamma = np.vstack([eye * psi, zero, eye * data["u"]])
    return np.column_stack([by_psi, by_beta, by_gamma])


# %% [markdown]
# The information is minus the second derivative of $\ell$. It is
# $\mu_\theta^\top \operatorname{diag}(y/\mu^2)\,\mu_\theta$, less $y_{1k}/m_k - 1$ in
# the entries that pair $\psi$ with $\gamma_k$, because $m_k$ holds their product.


# %%
def information(theta, data):
    mu, slopes, k = means(theta, data), mean_slopes(theta, data), data["t"].size
    j = slopes.T @ np.diag(data["y"] / mu**2) @ slopes
    j[0, -k:] -= data["y"][:k] / mu[:k] - 1
    j[-k:, 0] = j[0, -k:]
    return j


# %% [markdown]
# The natural parameter is $\varphi(\theta) = \sum_i V_i\,\partial\ell/\partial y_i$,
# where $V_i$ says how observation $i$ moves with $\theta$. A count can't move a little,
# so we use the movement of its mean: $V = \mu_\theta(\hat\theta)$. And
# $\partial\ell/\partial y_i$ is $\log\mu_i$, apart from a term with no $\theta$ in it.
# So
#
# $$\varphi(\theta) = V^\top \log\mu(\theta), \qquad \varphi_\theta(\theta) = V^\top \operatorname{diag}(1/\mu)\,\mu_\theta.$$


# %%
def phi(theta, V, data):
    return V.T @ np.log(means(theta, data))


def phi_slopes(theta, V, data):
    return V.T @ np.diag(1 / means(theta, data)) @ mean_slopes(theta, data)


# %% [markdown]
# Now $q$ is the formula of [the profiling notebook](4_profiling.ipynb), as it stands.
# Bars are determinants. The top matrix is
# $\varphi_\theta(\tilde\theta)$ with its first column replaced, and
# $j_{\lambda\lambda}$ is $j$ without its first row and column.
#
# $$q = \frac{\bigl|\varphi(\hat\theta) - \varphi(\tilde\theta),\;\; \varphi_\lambda(\tilde\theta)\bigr|}{|\varphi_\theta(\hat\theta)|} \left\{\frac{|j(\hat\theta)|}{|j_{\lambda\lambda}(\tilde\theta)|}\right\}^{1/2}$$


# %%
def q(hat, tilde, data):
    V, det = mean_slopes(hat, data), np.linalg.det
    top = phi_slopes(tilde, V, data)
    top[:, 0] = phi(hat, V, data) - phi(tilde, V, data)
    ratio = det(information(hat, data)) / det(information(tilde, data)[1:, 1:])
    return det(top) / det(phi_slopes(hat, V, data)) * np.sqrt(ratio)


# %%
V = mean_slopes(hat, one)
print("φ overall:", phi(hat, V, one), " at ψ = 10:", phi(tilde, V, one))
print(f"q = {q(hat, tilde, one):.4f}")

# %% [markdown]
# ## A matching prior, and the Bayesian r*
#
# The third method [*marginalises*](6_marginalising.ipynb). It integrates the nuisance
# parameters against a prior $\pi$, by Laplace's method. The posterior probability above
# $\psi$ is then close to $\Phi(r^*_B)$, where $r^*_B = r + \log(q_B/r)/r$ and
#
# $$q_B = \frac{\ell_p'(\psi)}{j_p(\hat\psi)^{1/2}} \left\{\frac{|j_{\lambda\lambda}(\tilde\theta)|}{|j_{\lambda\lambda}(\hat\theta)|}\right\}^{1/2} \frac{\pi(\hat\theta)}{\pi(\tilde\theta)}.$$
#
# The profile's curvature is
# $j_p(\hat\psi) = |j(\hat\theta)|/|j_{\lambda\lambda}(\hat\theta)|$. The prior is a
# matching one, of the kind in [Tibshirani 1989](../bibliography.ipynb#Tibshirani-1989),
# which is built to give posterior limits nearly the right coverage. As a density for
# $(\psi, \beta, \gamma)$, it is
#
# $$\pi \propto \Bigl(\sum_k \frac{\gamma_k^2}{D_k}\Bigr)^{1/2} \prod_k \frac{D_k}{m_k\beta_k}, \qquad D_k = m_k + \frac{\beta_k}{t_k} + \frac{\psi^2\gamma_k}{u_k}.$$
#
# $D_k$ is the variance of $y_1 - y_2/t - \psi y_3/u$, the part of a channel's first
# count that the other two don't explain. So the sum is the Fisher information on $\psi$
# when the nuisance parameters are unknown. The product weights the nuisance parameters
# in a way that does not drag $\psi$ along with them.


# %%
def prior(theta, data):
    psi, beta, gamma = unpack(theta)
    m = gamma * psi + beta
    D = m + beta / data["t"] + psi**2 * gamma / data["u"]
    return np.sqrt(np.sum(gamma**2 / D)) * np.prod(D / (m * beta))


# %% [markdown]
# In $q_B$ the two copies of $|j_{\lambda\lambda}(\hat\theta)|$ cancel, which leaves the
# same two determinants as in $q$, upside down.


# %%
def q_bayes(hat, tilde, data):
    det = np.linalg.det
    ratio = det(information(tilde, data)[1:, 1:]) / det(information(hat, data))
    odds = prior(hat, data) / prior(tilde, data)
    return profile_slope(tilde[0], data) * np.sqrt(ratio) * odds


# %% [markdown]
# ## All three roots
#
# Each $q$ has the sign of $r$, so we take the size of their ratio. At the estimate the
# correction is $0/0$, and we keep clear of it.


# %%
def three_roots(psi, data):
    fits = best_overall(data), best_at(psi, data), data
    r = root(*fits)
    return r + np.log(abs(np.array([r, q(*fits), q_bayes(*fits)]) / r)) / r


# %% [markdown]
# `imlib.poisson_signal` should give the same. It normally cuts its regions off at 0,
# and `nonnegative=False` keeps the negative values.

# %%
signal = partial(imlib.poisson_signal, nonnegative=False)
results = {method: signal(*counts, t=27, u=80, method=method) for method in methods}
print("by hand:", three_roots(10, one))
print("imlib:  ", np.array([result.zscore(10) for result in results.values()]))

# %% [markdown]
# The [significance function](1_relevant_calibrated_secure.ipynb) is
# $\Phi(\text{root})$, and the upper limit is where it falls to one minus the level.
# Look at where the three curves cross the dotted line.

# %%
limits = {m: result.interval(level, "less").high for m, result in results.items()}
for method, limit in limits.items():
    print(f"{method:>11}: {level:.0%} upper limit {limit:.1f}")

# %% alt="The three significance functions for one channel, on a log scale. They fall together, with r the lowest and r* the highest."
psi = np.linspace(0, 1.6 * limits["rstar"], 200)
fig, ax = plt.subplots()
for (method, result), dashes in zip(results.items(), ["-", "-", "--"], strict=True):
    ax.semilogy(psi, result.significance_function(psi), dashes, **plot.style(method))
ax.axhline(1 - level, color=plot.GREY, linestyle=":")
ax.set(xlabel="Signal ψ", ylabel="Significance function, on a log scale")
ax.legend()
plt.show()

# %% tags=["check"]
y1, y2, y3 = counts
claim("The estimate solves the three equations.", np.isclose(hat[0], (y1 - y2 / 27) / (y3 / 80)))
for value in (0, 10, 30):
    ours = [result.zscore(value) for result in results.values()]
    claim(
        f"imlib's roots at {value} are those by hand.",
        np.allclose(ours, three_roots(value, one), atol=1e-5),
    )
claim(
    "The limit from r* is higher than that from r, by under a fifth.",
    1 < limits["rstar"] / limits["r"] < 1.2,
)
claim("The Bayesian one is lower than that from r*.", limits["rstar_bayes"] < limits["rstar"])

# %% [markdown]
# The limit from $r^*$ is somewhat higher than the other two. One data set cannot say
# which is right. For that we need many, with the truth known.
#
# ## Ten channels
#
# Table 3 sets $\psi = 2$, and gives its channels these values.

# %%
k = np.arange(10)
beta, gamma = 0.2 + 0.1 * k, 0.2 + 0.05 * k
t, u = 15 + 2 * k, 50 + 5 * k
print(f"All ten y₁ together have a mean of {np.sum(2 * gamma + beta):.0f}.")

# %% [markdown]
# That is little to go on. Here are some made-up counts of about the right size, with no
# zeros as yet. Our code takes it as it stands, now with determinants of size 21.

# %%
y1 = [1, 1, 2, 1, 1, 3, 2, 1, 4, 2]
y2 = [4, 3, 9, 12, 11, 20, 19, 28, 27, 40]
y3 = [8, 15, 21, 19, 30, 31, 44, 43, 58, 60]

# %%
by_hand = three_roots(2, channel_data(y1, y2, y3, t, u))
ours = np.array([signal(y1, y2, y3, t=t, u=u, method=m).zscore(2) for m in methods])
print("by hand:", by_hand)
print("imlib:  ", ours)

# %% tags=["check"]
claim("These are Table 3's settings.", np.allclose([beta, gamma, t, u], channels.TEN_CHANNELS))
claim("imlib's ten-channel roots are those by hand.", np.allclose(ours, by_hand, atol=1e-5))

# %% [markdown]
# ## What Table 3 measures
#
# The table's row "probability $p$" is the coverage of the upper limit of level $p$.
# That limit lies above the truth exactly when, at the true $\psi$,
#
# $$\text{root} \ge \Phi^{-1}(1 - p).$$
#
# So we need no limits at all, only each root at $\psi = 2$. If a root is standard
# normal, its limits cover at every level. This is the whole experiment. It calls imlib
# in place of `three_roots`, because imlib takes all the data sets at once, one in each
# row, and allows for the [counts of zero](#Counts-of-zero) that we come to below.


# %%
def experiment(size):
    true_means = gamma * 2 + beta, beta * t, gamma * u
    y = [rng.poisson(mean, (size, 10)) for mean in true_means]
    return {m: signal(*y, t=t, u=u, method=m, axis=-1).zscore(2) for m in methods}


roots = experiment(n_resamples)
rows = [{"p": p} for p in (0.01, 0.025, 0.05, 0.1, 0.5, 0.9, 0.95, 0.975, 0.99)]
for row in rows:
    row |= {m: np.mean(roots[m] >= stats.norm.ppf(1 - row["p"])) for m in methods}
visible = imlib.Table(rows, formats=".4f")
visible

# %% [markdown]
# ## Printed against recomputed
#
# `table3` runs that same experiment, with random numbers of its own, and sets it beside
# the talk's. As in the talk, a share is in bold (or starred, in plain text) if it is
# further from its probability than simulation error explains. Two standard errors is
# the rule that gives the talk's own bold cells. Look for bold in the rows of each
# method.

# %%
table = imlib.studies.table3(n_resamples, rng=seed)
table.save("table3", output_dir)
table

# %% [markdown]
# Both columns are simulations, so they should differ by about the standard error of a
# difference.

# %%
p = table["probability"]
error = np.sqrt(p * (1 - p) * (1 / n_resamples + 1 / channels.PRINTED_RESAMPLES))
gaps = abs(table["recomputed"] - table["printed"]) / error
print(f"{np.sum(gaps < 3)} of {gaps.size} cells are within 3 standard errors of print.")
print(f"The largest gap is {gaps.max():.1f} standard errors.")

# %% tags=["check"]
claim(
    "Our rule for bold gives the talk's bold cells.",
    [
        table.bold(row, "printed") == (row["probability"] in channels.PRINTED_BOLD[row["method"]])
        for row in table.rows
    ],
)
# Four standard errors, not three, because there are 27 cells.
claim("Table 3 reproduces.", gaps < 4)
shares = np.ravel([visible[method] for method in methods], order="F")
claim("So does our own run of it.", abs(shares - table["printed"]) < 4 * error)

# %% [markdown]
# The table reproduces. Which of our cells are bold changes from seed to seed, since one
# cell in twenty is bold by chance and some real errors are too small for a simulation
# of this size to show. A larger one shows their cause. Look at the mean and the
# standard deviation of each root.

# %%
size = 60_000
roots = experiment(size)
rows = [{"root": m, "mean": z.mean(), "spread": z.std()} for m, z in roots.items()]
imlib.Table(rows, formats=".3f")

# %% [markdown]
# Here $r$ sits a few hundredths of a standard deviation too low, so its upper limits
# fall short a little too often. $r^*$ removes the shift. $r^*_B$ is better centred than
# $r$, but too spread out.
#
# The effect is easier to see as a ratio. An upper limit at level $p$ should miss with
# probability $1 - p$, and the figure divides the actual share of misses by that. Look
# at the right-hand side, where real limits are set.

# %%
levels = np.array(channels.PROBABILITIES[4:])
cuts = stats.norm.ppf(1 - levels)
ratios = {m: np.mean(roots[m][:, None] < cuts, axis=0) / (1 - levels) for m in methods}
places, error = np.arange(levels.size), np.sqrt(levels / (1 - levels) / size)

# %% alt="Actual over promised misses at five levels. For r and the Bayesian r* the ratio climbs to about 1.3 at 99%, and for r* it stays near 1. The printed values scatter about the curves."
fig, ax = plt.subplots()
for method in methods:
    plot.band(ax, places, ratios[method], error, method)
    printed = (1 - np.array(channels.PRINTED[method][4:])) / (1 - levels)
    ax.plot(places, printed, "x", color=plot.COLOURS[method])
ax.plot([], [], "x", color=plot.GREY, label="printed")
ax.axhline(1, color=plot.GREY, linestyle=":")
ax.set_xticks(places, levels)
ax.set(xlabel="Level of the upper limit", ylabel="Actual misses ÷ promised misses")
ax.legend()
plt.show()

# %% tags=["check"]
allowed = 4 / np.sqrt(size)  # Monte Carlo errors of a mean
claim("r sits too low.", roots["r"].mean() < -allowed)
claim("r* is centred to within 0.005.", abs(roots["rstar"].mean()) < 0.005 + allowed)
claim(
    "The Bayesian root is more spread out.",
    roots["rstar_bayes"].std() > roots["rstar"].std() + 0.01,
)
claim(
    "r* misses within 5% of its promise, and four errors.",
    abs(ratios["rstar"] - 1) < 0.05 + 4 * error,
)
claim("At 99%, the others miss too often.", min(ratios["r"][-1], ratios["rstar_bayes"][-1]) > 1.1)

# %% [markdown]
# At 99%, the limits from $r$ and from $r^*_B$ miss about a third more often than they
# promise. Those from $r^*$ miss about as often as promised, or a little less. The
# shading is two simulation errors wide on each side. The printed values come from a
# sixth as many data sets, so they can stray outside the bands.
#
# ## Counts of zero
#
# Nearly every data set above has a zero somewhere, and the talk does not say what to
# do. A zero can put a fitted mean at 0, and our code takes its logarithm. For Table 3 a
# simple rule will do:
#
# - Replace each zero by a tiny count, such as $10^{-6}$.
# - If a correction to $r$ is then larger than 1, use $r$. That happens in the few data
#   sets where a mean vanishes in just one of the two fits, so that the correction
#   diverges.


# %%
def roots_with_zeros(y1, y2, y3):
    found = three_roots(2, channel_data(*np.maximum([y1, y2, y3], 1e-6), t, u))
    return np.where(abs(found - found[0]) < 1, found, found[0])


# %%
y = rng.poisson([gamma * 2 + beta, beta * t, gamma * u], (100, 3, 10))
by_hand = np.array([roots_with_zeros(*data_set) for data_set in y])
ours = [signal(*y.swapaxes(0, 1), t=t, u=u, method=m, axis=-1) for m in methods]
gaps = abs(by_hand.T - [result.zscore(2) for result in ours])
print("Share of data sets within 0.02 of imlib:", np.mean(gaps < 0.02, axis=1))

# %% tags=["check"]
claim("The simple rule gives imlib's roots for most data sets.", np.mean(gaps < 0.02, axis=1) > 0.8)

# %% [markdown]
# That rule is not enough for one channel, where a single zero can decide the answer. So
# imlib has rules of its own. The correction to $r$ takes a background or efficiency
# count of 0 as ½. Such a zero flatters a signal, so the evidence *for* one is the
# lesser of that with the half and without it. And when every $y_1$ is 0, the upper
# limit rests on the chance of that happening.
#
# Two cases with a well-known efficiency have exact answers to compare with. With no
# counts at all, the 95% limit solves $e^{-\psi} = 0.05$. With $y_1 = 5$, $y_2 = 0$ and
# $t = 1$, and no signal, each event is as likely to land in $y_2$ as in $y_1$, so the
# p-value is $2^{-5}$. We give it in sigmas, as a normal quantile.


# %%
def two_cases(method):
    known = partial(imlib.poisson_signal, calibration=1e8, t=1, u=1e8, method=method)
    return np.array([known(0, 0).interval(0.95, "less").high, known(5, 0).zscore(0)])


# %%
answers = {"exact": np.array([-np.log(0.05), stats.norm.isf(2**-5)])}
answers |= {method: two_cases(method) for method in ("r", "rstar")}
for method, (limit, sigmas) in answers.items():
    print(f"{method:>5}: limit after 0, 0: {limit:.2f}   sigmas for 5, 0: {sigmas:.2f}")

# %% [markdown]
# Plain $r$ claims far too much in both. With the rules, $r^*$ is close to exact.
#
# No rule rescues the roots when there are many channels and nearly all are sparse,
# because each channel adds its own bias, as when
# [$p$ grows with $n$](3_calibration.ipynb). We simulate 20 experiments with 100
# channels, each with $\beta = 0.3$, $\gamma = 1$ and $u = 100$, and count the 95%
# intervals that hold the truth. imlib's default, `"auto"`, uses $r^*$ only where the
# counts can bear it. Elsewhere it *pools* them into one weighted sum of
# $y_1 - y_2/t - \psi y_3/u$, which has mean 0 whatever the nuisance parameters are.


# %%
def held_in_sparse(psi, t):
    y = [rng.poisson(mean, (20, 100)) for mean in (psi + 0.3, 0.3 * t, 100)]
    found = {m: signal(*y, t=t, u=100, method=m, axis=-1) for m in contestants}
    return {m: np.sum(result.plausibility(psi) > 0.05) for m, result in found.items()}


# %%
contestants, cases = ["r", "rstar", "auto"], [(0.5, 0.5), (0, 1)]
held = imlib.Table({"ψ": psi, "t": t} | held_in_sparse(psi, t) for psi, t in cases)
held

# %% tags=["check"]
claim("r* is within 0.1 of both exact answers.", abs(answers["rstar"] - answers["exact"]) < 0.1)
claim("r is over 0.7 from both.", abs(answers["r"] - answers["exact"]) > 0.7)
# With a coverage of 95%, fewer than 15 of 20 has a chance of 0.0003.
claim("r fails in the first case, and r* in the second.", max(held["r"][0], held["rstar"][1]) < 15)
claim("The default holds in both.", held["auto"] >= 15)

# %% [markdown]
# In the first case $r$ misses a real signal, and in the second $r^*$ invents one. The
# pooled sum holds the truth in both.
#
# ## Coverage against ψ: a reconstruction
#
# The talk follows Table 3 with a figure of coverage as the signal varies. It gives the
# line styles but not the settings, so **this is a reconstruction**, and cannot be
# compared point by point. We take one channel with $\beta = 3$, $\gamma = 1$, $t = 3.3$
# and $u = 10$.


# %%
def one_channel(rng, size, psi):
    return tuple(rng.poisson(mean, (size, 1)) for mean in (psi + 3, 3 * 3.3, 10))


def infer(y, method):
    return signal(*y, t=3.3, u=10, method=method, axis=-1)


# %%
entrants = {method: partial(infer, method=method) for method in methods[1:]}
settings = {"levels": level, "n_resamples": n_curve, "rng": seed, "chunk_size": 10_000}
study = imlib.coverage(one_channel, entrants, grid=signals, truth=signals, **settings)

# %% [markdown]
# Look at the small signals, which are the ones that a search cares about.

# %% alt="Coverage against the true signal, for an upper limit and a two-sided interval. r* stays close to the target, while the Bayesian r* falls short at small signals and recovers at large ones."
fig, panels = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
titles = {"upper": "Upper limit", "two_sided": "Two-sided interval"}
for ax, (side, title) in zip(panels, titles.items(), strict=True):
    ax.axhline(level, color="red", linewidth=1, label="target")
    for method, dashes in [("rstar", "-"), ("rstar_bayes", "--")]:
        share, error = getattr(study[method], side), study[method].standard_error(side)
        ax.plot(signals, share, dashes, **plot.style(method) | {"color": plot.BLACK})
        ax.fill_between(signals, share - 2 * error, share + 2 * error, color="0.88")
    ax.set(title=title, xlabel="True signal ψ")
panels[0].set(ylabel="Coverage")
panels[1].legend(loc="lower right")
fig.suptitle("Coverage against ψ in one channel: a reconstruction, with our settings")
plot.save(fig, "coverage_against_psi", output_dir)
plt.show()

# %%
for method in entrants:
    low, high = study[method].upper.min(), study[method].upper.max()
    print(f"{method:>11}: upper limits cover {low:.3f} to {high:.3f}")

# %% tags=["check"]
slack, psi = 4 * study.standard_error("upper").max(), np.array(signals)  # Monte Carlo errors
rstar, bayes, short = study["rstar"], study["rstar_bayes"], level - (1 - level) / 5
claim(
    "Given a signal, r*'s limit is within 0.01.",
    abs(rstar.upper - level)[psi >= 0.5] < 0.01 + slack,
)
claim("It is never more than 0.005 short.", rstar.upper > level - 0.005 - slack)
claim(
    "The Bayesian limit misses a fifth too often at small signals.",
    bayes.upper[psi <= 1] < short + slack,
)
claim(
    "r*'s interval is within 0.01 from ψ = 1.",
    abs(rstar.two_sided - level)[psi >= 1] < 0.01 + slack,
)
claim(
    "The Bayesian interval falls short too.",
    bayes.two_sided[(psi >= 0.5) & (psi <= 2)] < short + slack,
)

# %% [markdown]
# The upper limit from $r^*$ stays within about 0.01 of its target, except that it can
# cover a little more when there is no signal. The Bayesian limit falls short where the
# signal is small, and recovers as the counts grow and the prior stops mattering. The
# two-sided intervals tell much the same story. The grey bands are two Monte Carlo
# errors wide on each side.
#
# ## What to remember
#
# - All three roots come from the same two fits. $r^*$ adds the tangent model's
#   $\varphi$, and $r^*_B$ adds a prior.
# - Coverage of upper limits at all levels is the same thing as a standard normal root.
# - Table 3 reproduces. With twenty nuisance parameters and about fifteen events, 10,000
#   data sets are enough to show the error of $r$, but not that of $r^*$.
# - Marginalising gives a correction of the same form, but not the same calibration,
#   even under a prior that was chosen for it.
# - All three methods are approximate, and can fail on many sparse channels, which
#   imlib's default pools. For one channel, the
#   [counting experiment](../beyond/counting_experiment.ipynb) has a method that has
#   kept its level at every setting that we have computed.
#
# ## Exercises
#
# **1.** Cut every $t$ and $u$ of Table 3 to a fifth, so that the nuisance parameters
# are measured much less well. What happens to the coverage of the 95% upper limits?
#
# <details><summary>Solution</summary>
#
# The limits from $r$ and $r^*_B$ fall further short, while those from $r^*$ stay near
# 0.95. Most of these data sets have a background count of zero.
#
# </details>

# %% tags=["solution"]
y = rng.poisson([gamma * 2 + beta, beta * t / 5, gamma * u / 5], (1_000, 3, 10))
for method in methods:
    result = signal(*y.swapaxes(0, 1), t=t / 5, u=u / 5, method=method, axis=-1)
    print(f"{method:>11}: {np.mean(result.zscore(2) >= stats.norm.ppf(0.05)):.3f}")

# %% [markdown]
# **2.** In the one-channel example, what if the calibration run had caught nothing, so
# that $y_3 = 0$? Predict the upper limit, then compute it. Would a single count be
# enough to change that?
#
# <details><summary>Solution</summary>
#
# With $y_3 = 0$ the efficiency may be 0, and then any signal, however large, could pass
# unseen. There is no upper limit. One count proves that $\gamma > 0$, and gives a limit
# that is finite but very high.
#
# </details>

# %% tags=["solution"]
for calibration in (0, 1):
    result = imlib.poisson_signal(1, 8, calibration, t=27, u=80, method="rstar")
    print(f"y₃ = {calibration}: {result.interval(level, 'less'):.0f}")

# %% [markdown]
# ## Further reading
#
# [Davison and Sartori 2008](../bibliography.ipynb#Davison-and-Sartori-2008) is the
# source of the model and of the table.
# [Brazzale, Davison and Reid 2007](../bibliography.ipynb#Brazzale,-Davison-and-Reid-2007)
# treat $r^*$ for counts.
#
# Next: [discreteness](8_discreteness.ipynb), and the talk's conclusions.
