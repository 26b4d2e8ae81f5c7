# %% [markdown]
# # Fit once, ask many questions
#
# This goes beyond both documents. It takes the $r^*$ of Davison's *Marginalise or
# Profile?* to everyday regression.
#
# Thirty-five patients had surgery under a general anaesthetic, with one of two devices
# to keep the airway open. Twenty-two woke with a sore throat. **Does the device
# matter,** once we allow for age, sex, a lubricant and the length of the operation?
#
# That is a logistic regression with six coefficients and only 13 patients in the rarer
# class. The usual output assumes a large sample. We will see how far it is out, build
# the correction by hand, and then put several more questions to the same data.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval; tests are at 1 - level
n_cases = 14  # in each simulated regression; at least 9
n_regressions = 20_000  # simulated to find the size of a joint test
n_resamples = 399  # simulated data sets behind the interval under separation

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats
from scipy.special import expit

import imlib
from imlib import plot
from imlib.studies import claim

# %%
plot.use_style()
rng, binomial = np.random.default_rng(seed), sm.families.Binomial()
n_cases, n_regressions, n_resamples = int(n_cases), int(n_regressions), int(n_resamples)
patients = pd.DataFrame(imlib.datasets.airway())
patients.head(3)

# %% [markdown]
# ## The table
#
# `type` is the device, coded 0 or 1, and `duration` is in minutes. We write the model
# in statsmodels as usual, and hand it to `imlib.fit`. Printing the fit gives its table.

# %%
formula = "sore ~ age + sex + lubricant + duration + type"
model = smf.glm(formula, patients, family=binomial)
fit = imlib.fit(model)
fit

# %% [markdown]
# The estimates and standard errors are the usual ones. The intervals and p-values come
# from $r^*$. Here they are beside those of statsmodels, which are Wald's: the estimate
# plus or minus so many standard errors.

# %%
usual = model.fit()
wald = usual.conf_int(1 - level).set_axis(["low", "high"], axis=1)
wald["pvalue"] = usual.pvalues
ours = fit.table(level).to_frame().set_index("parameter")
pd.concat({"Wald": wald, "r*": ours[wald.columns]}, axis=1).round(3)

# %% tags=["check"]
# statsmodels stops iterating with about five digits in a standard error.
claim("The estimates are statsmodels'.", np.allclose(ours.estimate, usual.params))
claim("So are the standard errors.", np.allclose(ours.standard_error, usual.bse, rtol=1e-4))
claim(
    "For duration, Wald's p-value is four times ours.",
    round(wald.pvalue.duration / ours.pvalue.duration) == 4,
)
claim("For the device, it is smaller than ours.", wald.pvalue["type"] < ours.pvalue["type"])

# %% [markdown]
# Wald's errors go both ways. Its p-value for the duration is four times that of $r^*$,
# while for the device it is the smaller of the two. So no rule of thumb will repair it.
#
# ## One row by hand
#
# Patient $i$ has covariates $x_i$, and a sore throat ($y_i = 1$) with chance
# $p_i = 1/(1 + e^{-x_i^\top\beta})$. The log likelihood, its gradient (the **score**)
# and minus its second derivative (the **information**) are
#
# $$\ell(\beta) = \sum_i \{y_i\, x_i^\top\beta - \log(1 + e^{x_i^\top\beta})\}, \qquad U = X^\top(y - p), \qquad j = X^\top \operatorname{diag}\{p(1 - p)\}\, X.$$

# %%
X, y = model.exog, model.endog


def loglik(beta):
    return y @ X @ beta - np.logaddexp(0, X @ beta).sum()


# %%
def score(beta):
    return X.T @ (y - expit(X @ beta))


def information(beta):
    return X.T * (expit(X @ beta) * expit(-X @ beta)) @ X


# %% [markdown]
# We need two fits: $\hat\beta$, with every coefficient free, and $\tilde\beta$, with the
# device's coefficient $\psi$ held at the value that we are testing. The other five are
# the nuisance parameter $\lambda$. Newton's method finds both fits, by adding $j^{-1}U$
# to the free coefficients until they settle. We take half steps, so as not to overshoot.


# %%
def maximise(free, psi=0.0):
    beta = np.append(np.zeros(5), psi)
    for _ in range(40):
        j = information(beta)[np.ix_(free, free)]
        beta[free] += np.linalg.solve(j, score(beta)[free]) / 2
    return beta


# %%
nuisance = [0, 1, 2, 3, 4]
hat, tilde = maximise([*nuisance, 5]), maximise(nuisance, psi=0)
print(hat.round(3), tilde.round(3), sep="\n")

# %% [markdown]
# The likelihood root $r$ measures the drop in $\ell$ between them. A logistic regression
# is a linear exponential family, so [its correction](../talk/4_profiling.ipynb) needs
# only two determinants:
#
# $$r = \operatorname{sign}(\hat\psi - \psi)\sqrt{2\{\ell(\hat\beta) - \ell(\tilde\beta)\}}, \qquad q = (\hat\psi - \psi)\left\{\frac{|j(\hat\beta)|}{|j_{\lambda\lambda}(\tilde\beta)|}\right\}^{1/2}, \qquad r^* = r + \frac1r\log\frac qr.$$
#
# Here $j_{\lambda\lambda}$ is $j$ without the row and column of $\psi$.


# %%
def roots(psi):
    tilde, det = maximise(nuisance, psi), np.linalg.det
    r = np.sign(hat[5] - psi) * np.sqrt(2 * (loglik(hat) - loglik(tilde)))
    ratio = det(information(hat)) / det(information(tilde)[:5, :5])
    q = (hat[5] - psi) * np.sqrt(ratio)
    return r, r + np.log(q / r) / r


# %%
r, rstar = roots(0.0)
print(f"r  = {r:.3f}: the two-sided p is {2 * stats.norm.sf(abs(r)):.4f}")
print(f"r* = {rstar:.3f}: the two-sided p is {2 * stats.norm.sf(abs(rstar)):.4f}")

# %% [markdown]
# The second p-value is the table's. The correction moves $r$ towards 0, because maximum
# likelihood exaggerates logistic coefficients when there are few cases for each one.
#
# The interval holds each $\psi$ at which $|r^*|$ is below the normal quantile $z$. We
# search on both sides of the estimate, and keep clear of the estimate itself, where the
# formula is $0/0$.

# %%
z = stats.norm.ppf((1 + level) / 2)
low = optimize.brentq(lambda psi: roots(psi)[1] - z, hat[5] - 4, hat[5] - 0.01)
high = optimize.brentq(lambda psi: roots(psi)[1] + z, hat[5] + 0.01, hat[5] + 4)
print(f"by hand: [{low:.4f}, {high:.4f}]")
print(f"imlib:   {fit.infer('type').interval(level):.4f}")

# %% [markdown]
# So the data lean towards device 1, but are far from settling the matter. This example
# is a standard one, and R's packages for $r^*$ publish its 95% intervals.

# %%
published = {"r": (-3.682, 0.1542), "rstar": (-3.130, 0.2558)}
for method, ends in published.items():
    recomputed = fit.infer("type", method).interval(0.95)
    print(f"{method:5} published [{ends[0]:.3f}, {ends[1]}], ours {recomputed:.4f}")

# %% tags=["check"]
device = {method: fit.infer("type", method) for method in published}
claim("imlib's r is the one by hand.", abs(device["r"].zscore(0) - r) < 1e-5)
claim("imlib's r* is the one by hand.", abs(device["rstar"].zscore(0) - rstar) < 1e-5)
claim(
    "So is its interval.", np.allclose([*device["rstar"].interval(level)], [low, high], atol=1e-4)
)
claim("The correction moves r towards 0.", r < rstar < 0)
for method, ends in published.items():
    gaps = np.subtract([*device[method].interval(0.95)], ends)
    claim(f"The limits by {method} are the published ones, to 0.0005.", abs(gaps) < 5e-4)

# %% [markdown]
# They agree to three decimals.
#
# ## Odds ratios
#
# Few readers think in log odds. `infer` takes any smooth function of the array `beta`,
# whose order is that of the table. The odds ratio for the device is $e^{\beta_5}$.

# %%
fit.infer(lambda beta: np.exp(beta[5]), name="Odds ratio for the device")

# %% [markdown]
# Its limits are just the exponentials of those for $\beta_5$: $r$ and $r^*$ don't care
# on which scale we ask. A forest plot shows all five odds ratios, in units that can be
# compared. Look for the bars that clear the dotted line at 1.

# %% alt="A forest plot of five odds ratios. Those for age, sex and lubricant are near 1 with wide intervals. Half an hour more of surgery multiplies the odds by about 9, and device 1 by about 0.2."
names = ["10 years older", "sex coded 1", "lubricant", "30 minutes longer", "device 1"]
odds = fit.infer(lambda beta: np.exp(beta[1:] * np.array([10, 1, 1, 30, 1])))
table = imlib.summary(odds, level)
ax = plot.forest(table, reference=1, log=True)
ax.set(yticklabels=names, xlabel=f"Odds ratio, with {100 * level:g}% interval")
plt.show()

# %% tags=["check"]
limits = [table["low"][-1], table["high"][-1]]
claim(
    "The odds ratio's limits are the exponentials.",
    np.allclose(limits, np.exp([low, high]), rtol=1e-4),
)
claim("The evidence is strongest for the duration.", ours.pvalue.idxmin() == "duration")

# %% [markdown]
# The evidence is strongest for the duration. Age, sex and the lubricant show little.
#
# ## Several coefficients at once
#
# Could all three be 0? Wilks' test compares $W = 2\{\ell(\hat\beta) - \ell(\tilde\beta)\}$
# with $\chi^2_d$, where $\tilde\beta$ now has $d = 3$ coefficients fixed. It has the
# same weakness as $r$, and Skovgaard gave it a similar repair:
#
# $$W^* = W\left(1 - \frac{\log\gamma}{W}\right)^2, \qquad \gamma = \frac{(\tilde U^\top \tilde\jmath^{\,-1}\tilde U)^{d/2}}{W^{d/2 - 1}\,(\hat\beta - \tilde\beta)^\top\tilde U}\left(\frac{|\tilde\jmath|}{|\hat\jmath|}\right)^{1/2}.$$
#
# This is its form in a linear exponential family. A tilde or a hat says at which fit $U$
# and the whole matrix $j$ are taken. With $d = 1$, $\gamma$ is $r/q$ and $W^*$ is the
# square of $r^*$. We stop the bracket at 0, so that a tiny $W$ can't become a large $W^*$.


# %%
def w_star(w, quadratic, inner, determinants, d=3):
    gamma = quadratic ** (d / 2) / (w ** (d / 2 - 1) * inner) * np.sqrt(determinants)
    return w * np.maximum(1 - np.log(gamma) / w, 0) ** 2


# %%
tilde = maximise([0, 4, 5])
w, U, j = 2 * (loglik(hat) - loglik(tilde)), score(tilde), information(tilde)
determinants = np.linalg.det(j) / np.linalg.det(information(hat))
adjusted = w_star(w, U @ np.linalg.solve(j, U), (hat - tilde) @ U, determinants)
print(f"W = {w:.4f}, W* = {adjusted:.4f}")

# %% [markdown]
# `fit.test` takes the values to be tested. It also takes a term of the formula, such as
# `"C(ward)"`, to test a whole factor.

# %%
null = {"age": 0, "sex": 0, "lubricant": 0}
fit.test(null)

# %% tags=["check"]
claim("imlib's W is the one by hand.", abs(fit.test(null, "r").statistic - w) < 1e-6)
claim("imlib's W* is the one by hand.", abs(fit.test(null).statistic - adjusted) < 1e-4)
claim("Neither test finds anything.", stats.chi2.sf([w, adjusted], 3) > 0.5)

# %% [markdown]
# Neither statistic finds anything here. To see whether the repair works, we go where the
# right answer is known. In a normal regression with $p = 6$ coefficients, the F test of
# three of them is exact. We simulate data in which all three are 0, and find the ratio
# $x$ of the residual sums of squares with and without them.

# %%
design = rng.normal(size=(n_cases, 6))
responses = rng.normal(size=(n_cases, n_regressions))
full = np.linalg.lstsq(design, responses)[1]
reduced = np.linalg.lstsq(design[:, :3], responses)[1]
x, n = full / reduced, n_cases

# %% [markdown]
# Everything depends on $x$ alone. $W$ is $-n\log x$, and in the natural parameters the
# three parts of $\gamma$ come to $n(1 - x)$, $n(1/x - 1)$ and $x^{-(p + 2)}$.

# %%
W = -n * np.log(x)
pvalues = {
    "r": stats.chi2.sf(W, 3),
    "rstar": stats.chi2.sf(w_star(W, n * (1 - x), n * (1 / x - 1), x**-8.0), 3),
    "exact": stats.f.sf((1 / x - 1) * (n - 6) / 3, 3, n - 6),
}

# %% [markdown]
# The hypothesis is true, so a test at 5% should reject 5% of the time, and likewise at
# any other level. The F test must do so. Look at how far the others lie above it.

# %% alt="The share of true hypotheses rejected, against the stated level. The F test rejects at its stated level, Skovgaard's W* a little more often, and Wilks' test far more often."
tests = {"r": "Wilks' W", "rstar": "Skovgaard's W*", "exact": "F test"}
stated, ax = np.linspace(0, 0.2, 41), plot.axes(None)
for method, p in pvalues.items():
    look = plot.style(method) | {"label": tests[method]}
    ax.plot(stated, (p[:, None] < stated).mean(axis=0), **look)
ax.set(xlabel="Stated level of the test", ylabel="Share of true hypotheses rejected")
ax.legend()
plt.show()

# %%
size = {method: np.mean(p < 1 - level) for method, p in pvalues.items()}
error = np.sqrt(level * (1 - level) / n_regressions)
rows = [{"test": tests[method], "rejects": size[method]} for method in tests]
caption = f"The aim is {1 - level:.1%}, with a standard error of {error:.2%}"
imlib.Table(rows, formats=".1%", caption=caption)

# %% tags=["check"]
first = imlib.fit(sm.OLS(responses[:, 0], design))
for method, p in pvalues.items():
    found = first.test({"x4": 0, "x5": 0, "x6": 0}, method).pvalue
    claim(
        f"imlib's p-value for {tests[method]} is the one by hand.",
        np.isclose(found, p[0], rtol=1e-3),
    )
claim(
    "The F test is exact, within four standard errors.",
    abs(size["exact"] - (1 - level)) < 4 * error,
)
claim("Wilks' test rejects too often.", size["r"] > size["exact"])
# The three tests see the same data sets, so their differences have little noise.
claim(
    "W* removes at least three quarters of the excess.",
    abs(size["rstar"] - size["exact"]) < (size["r"] - size["exact"]) / 4 + error,
)

# %% [markdown]
# Wilks' test rejects too often, and $W^*$ removes most of the excess. For a normal
# linear model `fit.test` uses F itself. $W^*$ is for all the models that have no F test.
#
# ## A dose and a band
#
# We go on with the duration and the device alone. (The intervals below take that model
# as given. They don't allow for our having chosen it from the data.) How long is an
# operation that gives half of the patients a sore throat? In a dose-response study this
# is called the ED50. It is where the log odds are 0, so it is a ratio of coefficients.

# %%
small = imlib.fit(smf.glm("sore ~ duration + type", patients, family=binomial))


def ed50(beta):
    return -(beta[0] + beta[2]) / beta[1]  # with device 1


# %%
minutes = {method: small.infer(ed50, method) for method in ("wald", "r", "rstar")}
imlib.summary(minutes, level)

# %% [markdown]
# Wald's interval is too short, above all at the upper end. A shallow slope would put the
# ED50 far away, and a symmetric interval can't show that.
#
# A function that returns an array gives an interval for each element. So the fitted
# curve gets a band from one call.

# %%
grid = np.linspace(10, 135, 26)
bands = {
    method: small.infer(lambda beta: expit(beta[0] + beta[1] * grid + beta[2]), method)
    for method in ("wald", "rstar")
}

# %% [markdown]
# The band is *pointwise*: it has the stated level at each duration, and not at all of
# them together. Look at where Wald's band goes, and at where the shaded band crosses
# one half.

# %% alt="The fitted chance of a sore throat rises with duration. The shaded band of r* stays between 0 and 1, and crosses one half at the ends of the ED50's interval. Wald's band leaves that range."
fig, ax = plt.subplots()
ax.plot(grid, bands["rstar"].estimate, color=plot.BLACK, label="estimate")
shade = {"color": plot.COLOURS["rstar"], "alpha": 0.2, "lw": 0, "label": "r*"}
ax.fill_between(grid, *bands["rstar"].interval(level), **shade)
ax.plot(grid, bands["wald"].interval(level).low, **plot.style("wald"))
ax.plot(grid, bands["wald"].interval(level).high, **plot.style("wald") | {"label": ""})
ax.plot(
    [*minutes["rstar"].interval(level)],
    [0.5, 0.5],
    "|-",
    color=plot.COLOURS["rstar"],
    label="ED50, by r*",
)
ax.plot(
    "duration",
    "sore",
    "o",
    data=patients.query("type == 1"),
    color=plot.GREY,
    ms=4,
    label="patients",
)
ax.set(xlabel="Duration (minutes)", ylabel="Chance of a sore throat, device 1")
ax.set_xlim(5, 140)
ax.legend(loc="lower right")
plt.show()

# %% tags=["check"]
inner, outer = (minutes[method].interval(level) for method in ("wald", "rstar"))
claim(
    "Wald's ED50 interval falls short, most of all above.",
    outer.high - inner.high > abs(outer.low - inner.low),
)
claim("Wald's band passes 1.", bands["wald"].interval(level).high.max() > 1)
band = np.array([*bands["rstar"].interval(level)])
claim("The band of r* stays between 0 and 1.", (band >= 0) & (band <= 1))
there = small.infer(lambda beta: expit(beta[0] + beta[1] * outer.high + beta[2]))
claim(
    "It meets one half where the ED50's interval ends.", abs(there.interval(level).low - 0.5) < 1e-3
)

# %% [markdown]
# Wald's band for the probability runs past 1. (Working on the log odds would cure that,
# but Wald's answer then depends on our choice of scale.) The band of $r^*$ meets one half
# just where the ED50's interval ends. "The ED50 is 70" and "the chance at 70 is one half"
# are the same hypothesis, so they get the same p-value.
#
# ## When the estimate is infinite
#
# Suppose that we had recorded only whether an operation lasted over 70 minutes.

# %%
patients["long"] = (patients.duration > 70).astype(int)
pd.crosstab(patients.long, patients.sore)

# %% [markdown]
# Every long operation ended in a sore throat. The larger its coefficient, the better the
# fit, so the likelihood has no maximum. This is called **separation**. statsmodels stops
# at some large number, with a far larger standard error.

# %%
coarse = smf.glm("sore ~ type + long", patients, family=binomial)
stopped = coarse.fit()
print(f"estimate {stopped.params.long:.0f}, standard error {stopped.bse.long:.0f}")
print(f"Wald's p-value {stopped.pvalues.long:.3f}")

# %% [markdown]
# Wald's test sees nothing in the most one-sided data possible. $r^*$ fails too, since
# $q$ needs a finite estimate. But $r$ needs only the *height* that $\ell$ approaches. So
# the default method turns to the profile IM, which simulates $r$ at the least favourable
# values of the other coefficients. It usually takes up to 3,999 data sets. To keep this
# page quick, `n_resamples` starts at a tenth of that, which makes the limit rougher.

# %%
separated = imlib.fit(coarse)
long = separated.infer("long", n_resamples=n_resamples, rng=seed)
long

# %% [markdown]
# The data give a lower limit and no upper one, which is all that they can say. The other
# coefficients still get $r^*$. The long operations are fitted perfectly whatever the
# device's effect is, so they tell us nothing about it, and we could as well leave them out.

# %%
short = smf.glm("sore ~ type", patients.query("long == 0"), family=binomial)
both = {"all patients": separated, "short operations": imlib.fit(short)}
device = imlib.summary({name: one.infer("type") for name, one in both.items()}, level)
device

# %% tags=["check"]
claim("Wald's p-value is nearly 1.", stopped.pvalues.long > 0.99)
claim("The default is the profile IM.", long.method == "profile_im")
claim(
    "The estimate and the upper limit are infinite.",
    long.estimate == long.interval().high == np.inf,
)
claim("There is a lower limit.", np.isfinite(long.interval().low))
for end in ("low", "high"):
    claim("The long operations don't alter the device's interval.", np.ptp(device[end]) < 1e-3)

# %% [markdown]
# ## What to remember
#
# - `imlib.fit` takes a statsmodels model. Then `table`, `infer` and `test` ask it about
#   every coefficient, any function of them, or several at once.
# - In a logistic regression, $r^*$ is two fits and two determinants.
# - $r^*$ gives the same answer on every scale, so odds ratios, doses and bands agree with
#   each other. Wald's answers don't.
# - Wilks' test rejects too often in small samples, and $W^*$ repairs it as $r^*$ does $r$.
# - An infinite estimate still has a one-sided interval.
#
# ## Exercises
#
# **1.** Find the ED50 with device 0. What does its lower limit mean?
#
# <details><summary>Solution</summary>
#
# It is $-\beta_0/\beta_1$. The 95% lower limit is negative. So the data allow that with
# this device more than half of the patients get a sore throat, however short the
# operation. The table says the same: the intercept's interval holds positive values.
#
# </details>

# %% tags=["solution"]
small.infer(lambda beta: -beta[0] / beta[1], name="ED50 with device 0")

# %% [markdown]
# **2.** Does the duration act differently with the two devices? Test the interaction, and
# confirm that with one coefficient $W^*$ is the square of $r^*$.
#
# <details><summary>Solution</summary>
#
# Add the term to the formula, and give its name to both `test` and `infer`.
#
# </details>

# %% tags=["solution"]
crossed = imlib.fit(smf.glm("sore ~ duration * type", patients, family=binomial))
joint, single = crossed.test("duration:type"), crossed.infer("duration:type")
print(f"W* = {joint.statistic:.3f}, r*² = {single.zscore(0) ** 2:.3f}")
print(f"The p-value is {joint.pvalue:.2f}")

# %% tags=["check"]
claim("W* is the square of r*.", abs(joint.statistic - single.zscore(0) ** 2) < 1e-3)
claim(
    "Device 0's ED50 may be negative.",
    small.infer(lambda beta: -beta[0] / beta[1]).interval().low < 0,
)

# %% [markdown]
# ## Further reading
#
# The data are from [Collett 1998](../bibliography.ipynb#Collett-1998), and the published
# limits from the R packages of [Brazzale](../bibliography.ipynb#Brazzale) and of
# [Bellio and Pierce](../bibliography.ipynb#Bellio-and-Pierce).
# [Brazzale, Davison and Reid 2007](../bibliography.ipynb#Brazzale,-Davison-and-Reid-2007)
# work many such regressions. $W^*$ is from
# [Skovgaard 2001](../bibliography.ipynb#Skovgaard-2001), and
# [Davison, Fraser, Reid and Sartori 2014](../bibliography.ipynb#Davison,-Fraser,-Reid-and-Sartori-2014)
# give another repair. The [manual](../../docs/own_model.md) lists the statsmodels models
# that `fit` takes.
#
# Next: [censored and dependent data](censored_and_dependent.ipynb).
