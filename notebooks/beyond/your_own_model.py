# %% [markdown]
# # $r^*$ for your own model
#
# This goes beyond both documents. It applies the profiling of Davison's *Marginalise or Profile?* and
# the associations of Martin and Liu's *Marginal inferential models* (§3) to models that neither treats.
#
# On the morning of the Challenger launch it was 31 °F, far colder than on any earlier flight. Seven of
# 23 earlier flights had damaged an O-ring. **How sure could one have been that this flight would too?**
# With so few data Wald's interval, the estimate ± 1.96 standard errors, is suspect. We want $r^*$, the
# [corrected likelihood root](../talk/4_profiling.ipynb), without deriving it for each new model.

# %% tags=["parameters"]
seed = 1
n_records = 250  # simulated sea-level records, each fitted with from_model
years = 6  # the length of each record
n_samples = 10_000  # simulated gamma samples of each size

# %%
import math

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from scipy.special import expit

import imlib
from imlib import plot

plot.use_style()
METHODS = ["wald", "r", "rstar"]
POSITIVE = (0, None)

# %% [markdown]
# ## A small logistic regression
#
# A model is a function. It takes the parameters by name, and returns the SciPy distribution of the
# observations. Covariates, here the temperatures, are simply variables that it can see. (The data are
# from Dalal, Fowlkes and Hoadley, *Risk analysis of the space shuttle*.)

# %%
temperature, damaged = imlib.datasets.shuttle()


def logistic(a, b):
    return stats.bernoulli(expit(a + b * temperature))


slope = imlib.from_model(damaged, logistic, start={"a": 0, "b": 0}, interest="b")
assert slope.interval().high < 0
slope

# %% [markdown]
# That is all there is to supply: no derivatives, grid or search range. The interval for the slope lies
# below zero, so cold raises the risk.
#
# Our question, though, was about the chance of damage at 31 °F. It is not one of the parameters, but
# `interest` can be any smooth function of them. Watch what Wald's method makes of a probability.


# %%
def chance_at_31(a, b):
    return expit(a + 31 * b)


def three_ways(data, model, **options):
    return {method: imlib.from_model(data, model, method=method, **options) for method in METHODS}


def limits(results, formats):
    rows = [
        {"method": m, "low": r.interval().low, "high": r.interval().high}
        for m, r in results.items()
    ]
    return imlib.Table(rows, formats=formats, caption="95% intervals")


chance = three_ways(damaged, logistic, start={"a": 0, "b": 0}, interest=chance_at_31)
wald, r, rstar = (result.interval() for result in chance.values())
assert wald.high > 1 > r.high and 0.5 < rstar.low < r.low - 0.05 < 0.99 < wald.low
limits(chance, ".4f")

# %% [markdown]
# Wald's interval claims near certainty, and runs past 1. It treats the log likelihood as a parabola in
# the probability, which it is not. The roots $r$ and $r^*$ don't care which scale we choose. They agree
# that damage was more likely than not, and $r^*$ is noticeably more cautious. All three trust a straight
# line 22 degrees beyond the data, and no correction can check that.
#
# ## An extreme-value quantile
#
# How high should a sea wall be at Port Pirie, in South Australia? We have 65 annual maxima (from Coles,
# *An Introduction to Statistical Modeling of Extreme Values*), and want the **100-year level**, which is
# passed with probability 0.01 in any year. The usual model is the generalised extreme-value distribution.
# Its shape is poorly determined, and the level depends on it strongly, so expect a lopsided curve.

# %%
sea = imlib.datasets.port_pirie()


def extreme_value(shape, loc, scale):
    return stats.genextreme(shape, loc, scale)


def hundred_year_level(shape, loc, scale):
    return stats.genextreme.ppf(0.99, shape, loc, scale)


setting = {"start": {"shape": 0, "loc": 4, "scale": 1}, "bounds": {"scale": POSITIVE}}
level = three_ways(sea, extreme_value, interest=hundred_year_level, **setting)
ax = plot.compare(*level.values(), limits=(4.3, 5.6))
ax.set_xlabel("100-year sea level (m)")
plt.show()

# %%
wald, r, rstar = (result.interval() for result in level.values())
assert wald.high + 0.25 < r.high < rstar.high < r.high + 0.1
limits(level, ".2f")

# %% [markdown]
# The height of a curve is the two-sided p-value of that level, and the bars are the 95% intervals.
# A wall built to the upper end of Wald's symmetric interval is 30 cm lower than one built by $r^*$.
# Profiling makes up most of that, and the correction adds a few centimetres. With 65 observations and
# three parameters, $r$ was already good.
#
# ## A regression with $t$ errors
#
# Brownlee's 21 days at a nitric acid plant are known for their outliers, so we give the errors Student's
# distribution on 4 degrees of freedom. A parameter can be an array, and `interest` can name one element.
# **Does warmer cooling water lose more ammonia?** There are now five parameters for 21 observations.

# %%
conditions, loss = imlib.datasets.stack_loss()
X = np.column_stack([np.ones(21), conditions])  # intercept, air flow, water temperature, acid


def regression(beta, sigma):
    return stats.t(4, X @ beta, sigma)


setting = {"start": {"beta": np.zeros(4), "sigma": 1}, "bounds": {"sigma": POSITIVE}}
water = three_ways(loss, regression, interest="beta[2]", **setting)
print({name: np.round(value, 3).tolist() for name, value in water["rstar"].parameters.items()})
limits(water, ".2f")

# %%
p = {method: result.pvalue(0) for method, result in water.items()}
print(f"p-value of no effect: {p['r']:.4f} by r, {p['rstar']:.4f} by r*")
assert p["r"] < 0.01 < p["rstar"] < 0.05
assert np.ptp(list(water["rstar"].interval())) > 1.2 * np.ptp(list(water["r"].interval()))

# %% [markdown]
# It does, but the evidence is weaker than $r$ says: significant at 1% by $r$, and not by $r^*$, whose
# interval is a fifth longer. Fitting four coefficients makes the residuals look smaller than the errors
# are, and $r$ takes them at face value. In a normal regression, dividing by $n - 4$ and using a $t$ table
# would repair this. Here there is no table, and $r^*$ does the same job.
#
# ## When does $r^*$ change the conclusion?
#
# A different answer need not be a better one, so we simulate. Suppose that a port has only a few years of
# records. That is too few to fit a shape, so we take the Gumbel distribution, with values like Port
# Pirie's and the 100-year level as a parameter. A wall built to the 95% upper limit should be too low for
# 5% of such ports.


# %%
def gumbel(level, scale):
    return stats.gumbel_r(level + scale * math.log(-math.log(0.99)), scale)


truth = {"level": 4.8, "scale": 0.2}
setting = {"start": truth, "bounds": {"scale": POSITIVE}, "interest": "level"}
study = imlib.coverage(
    lambda rng, size: gumbel(**truth).rvs((size, years), random_state=rng),
    {m: lambda y, m=m: imlib.from_model(y, gumbel, method=m, **setting) for m in METHODS},
    truth=truth["level"],
    n_resamples=n_records,
    rng=seed,
    vectorized=False,  # from_model takes one data set at a time
    progress=False,
)
too_low, error = 1 - study.upper, math.sqrt(0.05 * 0.95 / n_records)
assert too_low[0] >= too_low[1] >= too_low[2] and too_low[0] > too_low[2]
assert abs(too_low[2] - 0.05) < 0.01 + 4 * error
rows = [{"method": m, "walls too low": share} for m, share in zip(METHODS, too_low, strict=True)]
imlib.Table(rows, formats=".1%", caption=f"The aim is 5%; the standard error there is {error:.1%}")

# %% [markdown]
# Wald's walls fail most often, and those of $r$ still too often. $r^*$ comes much the nearest to its
# promise, though so few records can't say how near. The gap between the last two rows is the share of
# ports at which the correction turns a wrong conclusion into a right one.
#
# To see how fast that gap closes we need many more data sets, so we borrow a built-in problem, which takes
# them all at once. For a gamma mean it computes the same $r^*$ as `from_model`, as the first lines check.
# Look for the sample size at which $r$ catches up.

# %%
rats = imlib.datasets.rats()
general = imlib.from_model(
    rats,
    lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    start={"mean": 100, "shape": 5},
    bounds={"mean": POSITIVE, "shape": POSITIVE},
    interest="mean",
)
assert abs(general.zscore(100) - imlib.gamma_mean(rats, method="rstar").zscore(100)) < 1e-4

by_size = imlib.coverage(
    lambda rng, size, n: rng.gamma(1, 1, (size, n)),
    {m: lambda y, m=m: imlib.gamma_mean(y, axis=-1, method=m) for m in ["r", "rstar"]},
    truth=1,
    grid=[4, 6, 10, 20, 40, 80],
    n_resamples=n_samples,
    rng=seed,
    progress=False,
)
ax = by_size.plot("upper", xlabel="Sample size")
ax.set_xscale("log")
ax.set_xticks(by_size.grid, by_size.grid, minor=False)
ax.minorticks_off()
plt.show()

# %%
changed = by_size["rstar"].upper - by_size["r"].upper
print(f"r* rescues {changed[0]:.1%} of upper limits at n = 4, and {changed[-1]:.1%} at n = 80")
assert changed[0] > 3 * changed[-1] >= 0
assert (abs(by_size["rstar"].upper - 0.95) < 0.015 + 4 * math.sqrt(0.05 * 0.95 / n_samples)).all()

# %% [markdown]
# The error of $r$ falls quickly at first, but in the end only like $n^{-1/2}$, while $r^*$ is close from the
# start. So the correction matters when there are few observations for each parameter, when the question is
# one-sided, and when the p-value is near your threshold. It costs one word to find out: compare
# `method="r"` with the default, which is $r^*$.
#
# ## When there is no answer
#
# The theory needs a smooth maximum inside the parameter space. Had every flight below 65 °F been damaged
# and no other, a steeper curve would always fit better. `from_model` then gives the reason, and no number.

# %%
try:
    imlib.from_model(temperature < 65, logistic, start={"a": 0, "b": 0}, interest="b")
except imlib.DataError as refusal:
    reason = str(refusal).split(". ")[0]
print(reason)
assert "at infinity" in reason

# %% [markdown]
# It does the same for a redundant parameter, and for a maximum at the edge of the support. The
# [manual](../../docs/own_model.md) lists the cases.
#
# ## An association of your own
#
# $r^*$ is an approximation. If you can link the data and $\psi$ to an auxiliary variable whose
# distribution is free of the nuisance parameters, the paper's
# [marginal inferential model](../paper/2_marginal_ims.ipynb) (IM) is exact.
#
# Suppose that the annual maxima were normal. The 100-year level is $\psi = \mu + z\sigma$, with
# $z = \Phi^{-1}(0.99)$. Write the mean and standard deviation of the data in terms of auxiliary variables,
# $\bar y = \mu + \sigma U_1/\sqrt n$ and $s = \sigma U_2$, and eliminate $\mu$ and $\sigma$:
#
# $$\frac{\psi - \bar y}{s/\sqrt n} = \frac{z\sqrt n - U_1}{U_2}.$$
#
# The right side has the noncentral $t$ distribution with $n - 1$ degrees of freedom and noncentrality
# $z\sqrt n$, whatever $\mu$ and $\sigma$ are. `from_association` takes the left side and that distribution.
# For the first eight years, look at which approximation follows the exact curve.

# %%
y, z = sea[:8], stats.norm.ppf(0.99)
exact = imlib.from_association(
    lambda psi: (psi - y.mean()) / stats.sem(y),
    stats.nct(y.size - 1, z * math.sqrt(y.size)),
    start=4.5,
    guarantee="exact",
)
setting = {"start": {"mu": 4, "sd": 1}, "bounds": {"sd": POSITIVE}}
normal = three_ways(
    y, lambda mu, sd: stats.norm(mu, sd), interest=lambda mu, sd: mu + z * sd, **setting
)
ax = plot.compare(exact, normal["r"], normal["rstar"], limits=(4.0, 5.1))
ax.set_xlabel("100-year sea level under a normal model (m)")
plt.show()

# %%
risk = {
    method: exact.pvalue(normal[method].interval(0.95, "less").high, "less") for method in METHODS
}
print("true risk of each 95% upper limit:", ", ".join(f"{m} {p:.3f}" for m, p in risk.items()))
assert risk["wald"] > risk["r"] > 0.1 and abs(risk["rstar"] - 0.05) < 0.01

# %% [markdown]
# The curve of $r^*$ all but covers the exact one. That of $r$ lies to the left, and its upper limit fails
# more than twice as often as it says.
#
# ## What to remember
#
# - A function that returns a SciPy distribution is all that `from_model` needs. The interest parameter can
#   be any smooth function of the parameters.
# - Profiling repairs the shape of Wald's interval. The correction in $r^*$ repairs its position and length,
#   which matters most with few observations for each parameter.
# - Both trust the model, and need a regular maximum. Where you can find an association, it is exact.
#
# ## Exercises
#
# **1.** At what temperature is the chance of damage one half? Find a 95% interval, and then try 99%.
#
# <details><summary>Solution</summary>
#
# It is $-a/b$, and the interval runs from about 49 to 69 °F. As the level rises, slopes near zero become
# plausible and the lower end falls fast. By 99.9% a slope of zero is plausible, and the region is no longer
# a bounded interval, as in [Fieller's problem](../paper/4_fieller_creasy.ipynb). Only `method="r"` gives
# such a region.
#
# ```python
# options = {"start": {"a": 0, "b": 0}, "interest": lambda a, b: -a / b}
# half = imlib.from_model(damaged, logistic, **options)
# print(half.interval(), half.interval(0.99))
# print(imlib.from_model(damaged, logistic, method="r", **options).interval(0.999))
# ```
#
# </details>
#
# **2.** Check the p-value for the cooling water with `method="bootstrap"`. Why is that a good test of $r^*$
# in this model?
#
# <details><summary>Solution</summary>
#
# In a regression with a known error distribution, the distribution of $r$ at the true coefficient does not
# depend on the other parameters. So the bootstrap's p-value is exact, up to simulation error. It is nearer
# to that of $r^*$ than to that of $r$. (They need not be equal, since $r^*$ also conditions on the pattern
# of the residuals.)
#
# ```python
# setting = {"start": water["r"].parameters, "bounds": {"sigma": POSITIVE}, "interest": "beta[2]"}
# simulated = imlib.from_model(loss, regression, method="bootstrap", n_resamples=9999, rng=1, **setting)
# print(simulated.pvalue(0))
# ```
#
# </details>
#
# Next: [sharper intervals](sharper_intervals.ipynb), which keep a guarantee while they profile.
