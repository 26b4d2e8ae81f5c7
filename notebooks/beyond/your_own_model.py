# %% [markdown]
# # r* for your own model
#
# This goes beyond both documents. It applies the profiling of Davison's *Marginalise or
# Profile?* and the associations of Martin and Liu's *Marginal inferential models* (§3)
# to models that neither treats.
#
# On the morning of the Challenger launch it was 31 °F, far colder than on any earlier
# flight. Seven of 23 earlier flights had damaged an O-ring. **How sure could one have
# been that this flight would too?**
#
# With so few data Wald's interval, the estimate plus or minus so many standard errors,
# is suspect. We want $r^*$, the [corrected likelihood root](../talk/4_profiling.ipynb),
# without deriving it for each new model.

# %% tags=["parameters"]
seed = 1
level = 0.95  # of every interval and upper limit
n_records = 15  # simulated sea-level records, each fitted afresh; at least 5
years = 6  # the length of each record; at least 4
n_samples = 5_000  # simulated gamma samples of each size

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, stats
from scipy.special import expit, softmax

import imlib
from imlib import plot
from imlib.studies import claim

# %%
plot.use_style()
n_records, years, n_samples = int(n_records), int(years), int(n_samples)
METHODS, POSITIVE = ["wald", "r", "rstar"], (0, None)

# %% [markdown]
# ## A model is a function
#
# It takes the parameters by name, and returns the SciPy distribution of the observations.
# Covariates, here the temperatures, are simply variables that it can see.

# %%
temperature, damaged = imlib.datasets.shuttle()


def logistic(a, b):
    return stats.bernoulli(expit(a + b * temperature))


# %%
flights = imlib.fit(damaged, logistic, start={"a": 0, "b": 0})
flights

# %% [markdown]
# That is all there is to supply: no derivatives, grid or search range. The 95% interval
# for the slope lies below zero, so cold raises the risk. The last column says that the
# default method, `"auto"`, chose $r^*$, as it does wherever $r^*$ applies.
#
# Our question, though, was about the chance of damage at 31 °F. It is not one of the
# parameters, but `infer` takes any smooth function of them. Watch what Wald's method makes
# of a probability.


# %%
def three_ways(fit, interest):
    return {method: fit.infer(interest, method) for method in METHODS}


chance = three_ways(flights, lambda a, b: expit(a + 31 * b))
imlib.summary(chance, level)

# %% tags=["check"]
slope = flights.table().where(parameter="b")
claim(
    "The default is r*, and the slope is negative.",
    slope["method"] == "rstar" and slope["high"] < 0,
)
wald, r, rstar = (result.interval(0.95) for result in chance.values())
claim(
    "Wald's interval claims near certainty, and passes 1.",
    wald.low > 0.99 and wald.high > 1 > r.high,
)
claim(
    "Both roots put the chance above a half; r* is more cautious.", 0.5 < rstar.low < r.low - 0.05
)

# %% [markdown]
# Wald's interval claims near certainty, and runs past 1. It treats the log likelihood as a
# parabola in the probability, which it is not. The roots $r$ and $r^*$ don't care which
# scale we choose. At 95% they agree that damage was more likely than not, and $r^*$ is
# noticeably more cautious. All three trust a straight line 22 degrees beyond the data, and
# no correction can check that.
#
# ## An extreme-value quantile
#
# How high should a sea wall be at Port Pirie, in South Australia? We have 65 annual maxima,
# and want the **100-year level** $\psi$, which is passed with probability 0.01 in any year.
# The usual model is the generalised extreme-value distribution. In SciPy's terms, with a
# shape $c$, a location $\mu$ and a scale $\sigma$,
#
# $$\psi = \mu + \sigma\,\frac{1 - (-\log 0.99)^c}{c}.$$

# %%
sea = imlib.datasets.port_pirie()


def hundred_year(shape, loc, scale):
    return loc + scale * stats.genextreme.ppf(0.99, shape)


# %% [markdown]
# What does it mean to profile a *function* of the parameters? We maximise the likelihood
# over all the parameters that give the same $\psi$. By hand, we solve the formula for
# $\mu$, and search over the other two.


# %%
def profile(psi):
    def loss(free):
        loc = psi - hundred_year(free[0], 0, free[1])
        return stats.genextreme.nnlf([free[0], loc, free[1]], sea)  # minus ℓ

    return -optimize.minimize(loss, [-0.1, 0.3], method="Nelder-Mead", tol=1e-5).fun


# %% [markdown]
# The root $r$ is the signed square root of twice the drop from the overall maximum. Could
# the level be as high as 5.2 m?

# %%
best = optimize.minimize(stats.genextreme.nnlf, [0.1, 4, 0.3], (sea,), "Nelder-Mead")
estimate, drop = hundred_year(*best.x), -best.fun - profile(5.2)
root = np.sign(estimate - 5.2) * np.sqrt(2 * drop)
print(f"The estimate is {estimate:.2f} m, and r at 5.2 m is {root:.4f}")

# %% [markdown]
# imlib keeps to the constraint numerically, so we need not solve for anything. It also
# finds the directions, derivatives and determinants that turn $r$ into $r^*$.


# %%
def extreme_value(shape, loc, scale):
    return stats.genextreme(shape, loc, scale)


start = {"shape": 0, "loc": 4, "scale": 1}
port = imlib.fit(sea, extreme_value, start=start, bounds={"scale": POSITIVE})

# %%
wall = three_ways(port, hundred_year)
print(f"r = {wall['r'].zscore(5.2):.4f}, r* = {wall['rstar'].zscore(5.2):.4f}")

# %% [markdown]
# The shape is poorly determined, and the level depends on it strongly, so expect a lopsided
# curve. The height of a curve is the two-sided p-value of that level, and the bars are the
# intervals.

# %% alt="Plausibility curves for the 100-year sea level. Wald's is symmetric. Those of r and r* are close together, and have a long tail towards high levels."
ax = plot.compare(*wall.values(), level=level, limits=(4.3, 5.6))
ax.set_xlabel("100-year sea level (m)")
plt.show()

# %%
imlib.summary(wall, level)

# %% tags=["check"]
# Our two searches leave an error of about 0.0001 in r.
claim("imlib's r is the one by hand.", abs(wall["r"].zscore(5.2) - root) < 1e-3)
wald, r, rstar = (result.interval(0.95).high for result in wall.values())
claim(
    "Profiling adds over 25 cm to Wald's wall, and r* under 10 more.",
    wald + 0.25 < r < rstar < r + 0.1,
)

# %% [markdown]
# At 95%, a wall built to the upper end of Wald's symmetric interval is 30 cm lower than one
# built by $r^*$. Profiling makes up most of that, and the correction adds a few
# centimetres. With 65 observations and three parameters, $r$ was already good.
#
# ## A regression with t errors
#
# Brownlee's 21 days at a nitric acid plant are known for their outliers, so we give the
# errors Student's distribution on 4 degrees of freedom. A parameter can be an array, and
# `infer` can name one element. **Does warmer cooling water lose more ammonia?** There are
# now five parameters for 21 observations.

# %%
conditions, lost = imlib.datasets.stack_loss()
X = np.column_stack([np.ones(21), conditions])  # intercept, air flow, water, acid


def regression(beta, sigma):
    return stats.t(4, X @ beta, sigma)


# %%
start = {"beta": np.zeros(4), "sigma": 1}
plant = imlib.fit(lost, regression, start=start, bounds={"sigma": POSITIVE})
water = three_ways(plant, "beta[2]")
imlib.summary(water, level)

# %%
p = {method: result.pvalue(0) for method, result in water.items()}
print(f"p-value of no effect: {p['r']:.4f} by r, {p['rstar']:.4f} by r*")

# %% tags=["check"]
claim(
    "The effect is significant at 1% by r, and only at 5% by r*.", p["r"] < 0.01 < p["rstar"] < 0.05
)
r, rstar = (np.ptp([*water[method].interval(0.95)]) for method in ("r", "rstar"))
claim("The interval of r* is a fifth longer.", rstar > 1.2 * r)

# %% [markdown]
# It does, but the evidence is weaker than $r$ says: significant at 1% by $r$, and not by
# $r^*$, whose 95% interval is a fifth longer. Fitting four coefficients makes the residuals
# look smaller than the errors are, and $r$ takes them at face value. In a normal regression,
# dividing by $n - 4$ and using a $t$ table would repair this. Here there is no table, and
# $r^*$ does the same job.
#
# ## When does r* change the conclusion?
#
# A different answer need not be a better one, so we simulate. Suppose that a port has only
# a few years of records. That is too few to fit a shape, so we take the Gumbel distribution,
# with values like Port Pirie's and the 100-year level as a parameter. A wall built to the
# 95% upper limit should be too low for 5% of such ports.


# %%
def gumbel(height, scale):
    return stats.gumbel_r(height + scale * np.log(-np.log(0.99)), scale)


truth = {"height": 4.8, "scale": 0.2}
setting = {"start": truth, "bounds": {"scale": POSITIVE}}

# %% [markdown]
# Each record needs its own fit, so we can afford only a few, and counting failures among
# so few would tell us little. But in a location-scale model we can do better. Given the
# pattern of a record's residuals, the chance that a limit fails is known exactly: it is
# the posterior probability above that limit, under a flat prior for $\mu$ and
# $\log\sigma$. Averaging these risks over records gives the failure rate.
#
# For the Gumbel, let $T = \sum_i e^{-y_i/\sigma}$. Given $\sigma$, $Te^{\mu/\sigma}$ has a
# gamma distribution of shape $n$. And $\log\sigma$ has a density proportional to
# $\sigma^{1 - n}\,T^{-n}\,e^{-\sum_i y_i/\sigma}$, which we sum over a grid.


# %%
def true_risk(y, limit):
    sigma = y.std() * np.geomspace(0.1, 100, 200)
    T = np.exp((y.mean() - y[:, None]) / sigma).sum(axis=0)  # with y centred
    weights = softmax((1 - y.size) * np.log(sigma) - y.size * np.log(T))
    at_limit = -np.log(0.99) * T * np.exp((limit - y.mean()) / sigma)
    return weights @ stats.gamma.sf(at_limit, y.size)


# %%
risks = []
for record in gumbel(**truth).rvs((n_records, years), random_state=seed):
    results = three_ways(imlib.fit(record, gumbel, **setting), "height").values()
    limits = [result.interval(level, "less").high for result in results]
    risks.append([true_risk(record, limit) for limit in limits])

# %%
shares, errors = np.mean(risks, axis=0), stats.sem(risks)
rows = [
    {"method": method, "walls too low": share, "standard error": error}
    for method, share, error in zip(METHODS, shares, errors, strict=True)
]
imlib.Table(rows, formats=".3%", caption=f"The aim is {1 - level:.1%}")

# %% tags=["check"]
claim("Wald's walls fail most often, and those of r* least.", shares[0] > shares[1] > shares[2])
claim("Those of r fail too often.", shares[1] > 1 - level + 4 * errors[1])
claim(
    "r* is within a fifth of its aim, plus four standard errors.",
    abs(shares[2] - (1 - level)) < (1 - level) / 5 + 4 * errors[2],
)
# A limit from the sample's moments is quick enough to count its failures directly.
many = gumbel(**truth).rvs((20_000, years), random_state=seed)
crude = many.mean(axis=1) + 4 * many.std(axis=1)
failed = np.mean(crude < truth["height"])
each = [true_risk(one, limit) for one, limit in zip(many[:200], crude, strict=False)]
error = np.hypot(stats.sem(each), np.sqrt(failed * (1 - failed) / 20_000))
claim(
    "The mean risk is the share that fails, within four errors.",
    abs(np.mean(each) - failed) < 4 * error,
)

# %% [markdown]
# Wald's walls fail most often, and those of $r$ still too often. $r^*$ comes much the
# nearest to its promise. The gap between the last two rows is the share of ports at which
# the correction turns a wrong conclusion into a right one.
#
# To see how fast that gap closes we need many more data sets, so we borrow a built-in
# problem, which takes them all at once. For a gamma mean it computes the same $r^*$ as
# `fit`. `imlib.coverage` takes a simulator, some methods and the truth.

# %%
by_size = imlib.coverage(
    lambda rng, size, n: rng.gamma(1, 1, (size, n)),
    {m: lambda y, m=m: imlib.gamma_mean(y, axis=-1, method=m) for m in ["r", "rstar"]},
    truth=1,
    grid=[4, 6, 10, 20, 40, 80],
    levels=level,
    n_resamples=n_samples,
    rng=seed,
    progress=False,
)

# %% [markdown]
# Look for the sample size at which $r$ catches up.

# %% alt="Coverage of an upper limit for a gamma mean against sample size. That of r* is near its level throughout. That of r starts well below it, and climbs slowly."
ax = by_size.plot("upper", xlabel="Sample size")
ax.set_xscale("log")
ax.set_xticks(by_size.grid, by_size.grid)
ax.minorticks_off()
plt.show()

# %%
changed = by_size["rstar"].upper - by_size["r"].upper
print(f"r* rescues {changed[0]:.1%} of limits at n = 4; {changed[-1]:.1%} at n = 80")

# %% tags=["check"]
rats = imlib.datasets.rats()
general = imlib.fit(
    rats,
    lambda mean, shape: stats.gamma(shape, scale=mean / shape),
    start={"mean": 100, "shape": 5},
    bounds={"mean": POSITIVE, "shape": POSITIVE},
)
built_in = imlib.gamma_mean(rats, method="rstar")
claim(
    "fit and gamma_mean give the same r*.",
    abs(general.infer("mean").zscore(100) - built_in.zscore(100)) < 1e-4,
)
claim(
    "r* rescues over three times as many limits at n = 4 as at 80.",
    changed[0] > 3 * changed[-1] >= 0,
)
allowed = 0.015 + 4 * np.sqrt(level * (1 - level) / n_samples)
claim(
    "r* covers to within 0.015, plus four standard errors.",
    abs(by_size["rstar"].upper - level) < allowed,
)

# %% [markdown]
# The error of $r$ falls quickly at first, but in the end only like $n^{-1/2}$, while $r^*$
# is close from the start. So the correction matters when there are few observations for
# each parameter, when the question is one-sided, and when the p-value is near your
# threshold. It costs one word to find out: compare `method="r"` with the default.
#
# ## When r* does not apply
#
# The theory needs a smooth maximum inside the parameter space. Had every flight below 65 °F
# been damaged and no other, a steeper curve would always fit better. A method that you ask
# for by name then gives the reason, and no number.

# %%
separated = imlib.fit(temperature < 65, logistic, start={"a": 0, "b": 0})
try:
    separated.infer("b", "rstar")
except imlib.DataError as refusal:
    print(reason := str(refusal))

# %% [markdown]
# The default changes to a method that does apply, and says so. The
# [next notebook](regression.ipynb#When-the-estimate-is-infinite) shows it at work.
#
# No method can tell two parameters apart if the data see only their sum. `fit` refuses such
# a model, and names the parameters at fault.

# %%
start = {"a": 0, "b": 0, "c": 0}
try:
    imlib.fit(damaged, lambda a, b, c: logistic(a + c, b), start=start)
except imlib.DataError as refusal:
    print(cause := str(refusal))

# %% tags=["check"]
claim("r* is refused because the maximum is at infinity.", "at infinity" in reason)
claim("The second model is refused for a redundant parameter.", "redundant" in cause)

# %% [markdown]
# It also refuses a maximum at the edge of the support, such as the end point of a uniform
# distribution. The [manual](../../docs/own_model.md) lists the cases.
#
# ## An association of your own
#
# $r^*$ is an approximation. If you can link the data and $\psi$ to an auxiliary variable
# whose distribution is free of the nuisance parameters, the paper's
# [marginal inferential model](../paper/2_marginal_ims.ipynb) (IM) is exact.
#
# Suppose that the annual maxima were normal. The 100-year level is $\psi = \mu + z\sigma$,
# with $z = \Phi^{-1}(0.99)$. Write the mean and standard deviation of the data in terms of
# auxiliary variables, $\bar y = \mu + \sigma U_1/\sqrt n$ and $s = \sigma U_2$, and
# eliminate $\mu$ and $\sigma$:
#
# $$\frac{\psi - \bar y}{s/\sqrt n} = \frac{z\sqrt n - U_1}{U_2}.$$
#
# The right side has the noncentral $t$ distribution with $n - 1$ degrees of freedom and
# noncentrality $z\sqrt n$, whatever $\mu$ and $\sigma$ are. So its quantiles give limits
# for $\psi$. We use the first eight years.

# %%
y, z = sea[:8], stats.norm.ppf(0.99)
auxiliary = stats.nct(y.size - 1, z * np.sqrt(y.size))
upper_limit = y.mean() + stats.sem(y) * auxiliary.ppf(level)
print(f"The upper limit is {upper_limit:.3f} m")

# %% [markdown]
# `from_association` takes the left side and that distribution, and gives the whole curve.

# %%
exact = imlib.from_association(
    lambda psi: (psi - y.mean()) / stats.sem(y), auxiliary, start=4.5, guarantee="exact"
)
print(f"The upper limit is {exact.interval(level, 'less').high:.3f} m")

# %%
setting = {"start": {"mu": 4, "sd": 1}, "bounds": {"sd": POSITIVE}}
eight = imlib.fit(y, lambda mu, sd: stats.norm(mu, sd), **setting)
normal = three_ways(eight, lambda mu, sd: mu + z * sd)

# %% [markdown]
# Look at which approximation follows the exact curve.

# %% alt="Plausibility curves for the 100-year level under a normal model. The exact curve and that of r* almost coincide, and that of r lies to their left."
ax = plot.compare(exact, normal["r"], normal["rstar"], level=level, limits=(4.0, 5.1))
ax.set_xlabel("100-year sea level under a normal model (m)")
plt.show()

# %%
limits = {method: one.interval(level, "less").high for method, one in normal.items()}
risk = {method: exact.pvalue(limit, "less") for method, limit in limits.items()}
rows = [{"method": method, "true risk": value} for method, value in risk.items()]
imlib.Table(rows, formats=".3f", caption=f"Each limit claims a risk of {1 - level:.3g}")

# %% tags=["check"]
claim(
    "imlib's exact limit is the one by hand.",
    np.isclose(exact.interval(level, "less").high, upper_limit),
)
claim("Wald's limit fails most often, then that of r.", risk["wald"] > risk["r"] > 1 - level)
claim("The risk of r* is within a fifth of its claim.", abs(risk["rstar"] / (1 - level) - 1) < 0.2)
usual = exact.pvalue(normal["r"].interval(0.95, "less").high, "less")
claim("The 95% limit of r fails over twice as often as it says.", usual > 0.1)

# %% [markdown]
# The curve of $r^*$ all but covers the exact one. That of $r$ lies to the left, and its 95%
# upper limit fails more than twice as often as it says.
#
# ## What to remember
#
# - A function that returns a SciPy distribution is all that `fit` needs. Then `infer` takes
#   any smooth function of the parameters. (`from_model` does both in one call.)
# - Profiling repairs the shape of Wald's interval. The correction in $r^*$ repairs its
#   position and length, which matters most with few observations for each parameter.
# - Both trust the model, and $r^*$ needs a regular maximum. Where you can find an
#   association, it is exact.
#
# ## Exercises
#
# **1.** At what temperature is the chance of damage one half? Find a 95% interval, and then
# try 99%. What does $r$ give at 99.9%?
#
# <details><summary>Solution</summary>
#
# It is $-a/b$. As the level rises, slopes near zero become plausible and the lower end falls
# fast. By 99.9% a slope of zero is plausible, and the region is no longer a bounded
# interval, as in [Fieller's problem](../paper/4_fieller_creasy.ipynb).
#
# </details>

# %% tags=["solution"]
half = three_ways(flights, lambda a, b: -a / b)
print(f"95%, by r*:  {half['rstar'].interval(0.95)}")
print(f"99%, by r*:  {half['rstar'].interval(0.99)}")
print(f"99.9%, by r: {half['r'].interval(0.999)}")

# %% [markdown]
# **2.** Check the p-value for the cooling water with `method="bootstrap"`. Why is that a
# good test of $r^*$ in this model?
#
# <details><summary>Solution</summary>
#
# In a regression with a known error distribution, the distribution of $r$ at the true
# coefficient does not depend on the other parameters. So the bootstrap's p-value is exact,
# up to simulation error, which is about 0.003 here. It
# need not equal that of $r^*$, which also conditions on the pattern of the residuals.
#
# </details>

# %% tags=["solution"]
simulated = plant.infer("beta[2]", "bootstrap", n_resamples=3999, rng=seed).pvalue(0)
print(f"bootstrap {simulated:.3f}, r* {p['rstar']:.3f}, r {p['r']:.3f}")

# %% tags=["check"]
claim("At 99.9% the region is unbounded.", np.isinf([*half["r"].interval(0.999)]).any())
error = np.sqrt(2 * p["rstar"] / 3999)  # of twice a one-sided share
claim(
    "The bootstrap agrees with r*, within four standard errors.",
    abs(simulated - p["rstar"]) < 4 * error,
)

# %% [markdown]
# ## Further reading
#
# imlib's general $r^*$ is that of
# [Fraser, Reid and Wu 1999](../bibliography.ipynb#Fraser,-Reid-and-Wu-1999), and
# [Brazzale, Davison and Reid 2007](../bibliography.ipynb#Brazzale,-Davison-and-Reid-2007)
# apply it to many more models. The data are from
# [Dalal, Fowlkes and Hoadley 1989](../bibliography.ipynb#Dalal,-Fowlkes-and-Hoadley-1989),
# [Coles 2001](../bibliography.ipynb#Coles-2001) and
# [Brownlee 1965](../bibliography.ipynb#Brownlee-1965).
#
# Next: [fit once, ask many questions](regression.ipynb), for models that you already write
# in statsmodels.
