"""Small published data sets. Each function returns new arrays, and its docstring gives credit."""

import numpy as np

from imlib.core.checks import Array


def rats() -> Array:
    """Survival times of 20 rats exposed to radiation.

    From Gross and Clark, *Survival Distributions* (1975), through Fraser, Reid and Wong, *Simple
    and accurate inference for the mean of a gamma model* (1997).
    """
    times = [152, 152, 115, 109, 137, 88, 94, 77, 160, 165]
    times += [125, 40, 128, 123, 136, 101, 62, 153, 83, 69]
    return np.array(times, float)


def driving_times() -> tuple[Array, Array]:
    """Times to drive to work by two routes, from Lehmann, *Nonparametrics* (1975)."""
    first = [6.5, 6.8, 7.1, 7.3, 10.2]
    second = [5.8, 5.8, 5.9, 6.0, 6.0, 6.0, 6.3, 6.3, 6.4, 6.5, 6.5]
    return np.array(first), np.array(second)


def shuttle() -> tuple[Array, Array]:
    """Launch temperature (°F), and 1 if an O-ring was damaged, for 23 flights before Challenger.

    From Dalal, Fowlkes and Hoadley, *Risk analysis of the space shuttle* (1989), through the data
    set `SpaceShuttle` of the R package vcd. One flight with no record of damage either way is left
    out.
    """
    degrees = [53, 57, 58, 63, 66, 67, 67, 67, 68, 69, 70, 70, 70, 70, 72, 73, 75, 75]
    degrees += [76, 76, 78, 79, 81]
    damaged = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]
    return np.array(degrees, float), np.array(damaged, float)


def port_pirie() -> Array:
    """The highest sea level (m) at Port Pirie, South Australia, in each year from 1923 to 1987.

    From Coles, *An Introduction to Statistical Modeling of Extreme Values* (2001), through the data
    set `portpirie` of the R package texmex.
    """
    levels = [4.03, 3.83, 3.65, 3.88, 4.01, 4.08, 4.18, 3.8, 4.36, 3.96, 3.98, 4.69]
    levels += [3.85, 3.96, 3.85, 3.93, 3.75, 3.63, 3.57, 4.25, 3.97, 4.05, 4.24, 4.22]
    levels += [3.73, 4.37, 4.06, 3.71, 3.96, 4.06, 4.55, 3.79, 3.89, 4.11, 3.85, 3.86]
    levels += [3.86, 4.21, 4.01, 4.11, 4.24, 3.96, 4.21, 3.74, 3.85, 3.88, 3.66, 4.11]
    levels += [3.71, 4.18, 3.9, 3.78, 3.91, 3.72, 4.0, 3.66, 3.62, 4.33, 4.55, 3.75]
    levels += [4.08, 3.9, 3.88, 3.94, 4.33]
    return np.array(levels)


def stack_loss() -> tuple[Array, Array]:
    """21 days at a nitric acid plant: three conditions, and the ammonia lost (tenths of 1%).

    The columns of conditions are air flow, cooling water temperature and acid concentration. From
    Brownlee, *Statistical Theory and Methodology in Science and Engineering* (1965), through R's
    data set `stackloss`.
    """
    air = [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50]
    air += [56, 70]
    water = [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20]
    water += [20, 20]
    acid = [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80]
    acid += [82, 91]
    loss = [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15]
    loss += [15]
    return np.column_stack([air, water, acid]).astype(float), np.array(loss, float)


def albumin() -> tuple[Array, Array]:
    """Four experiments' estimates of the percentage of albumin in plasma protein, and their errors.

    From Meier (1953).
    """
    return np.array([62.3, 60.3, 59.5, 61.5]), np.sqrt([1.082167, 0.522667, 4.776143, 1.157063])


def diuretics() -> tuple[Array, Array]:
    """Log odds ratios of pre-eclampsia in nine trials of diuretics, and their standard errors.

    From Biggerstaff and Tweedie (1997), through the R package metaLik.
    """
    estimates = [0.042, -0.924, -1.122, -1.473, -1.391, -0.297, -0.262, 1.089, 0.135]
    variances = [0.16, 0.118, 0.178, 0.299, 0.114, 0.015, 0.121, 0.686, 0.068]
    return np.array(estimates), np.sqrt(variances)


def eight_schools() -> tuple[Array, Array]:
    """The effect of coaching on test scores in eight schools, and its standard error in each.

    From Rubin (1981).
    """
    effects, errors = [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]
    return np.array(effects, float), np.array(errors, float)


def leukaemia() -> tuple[Array, Array]:
    """White blood cell count at diagnosis, and weeks survived, for 17 patients with leukaemia.

    From Feigl and Zelen (1965), through Bellio and Pierce's R package likelihoodAsy.
    """
    cells = [2300, 750, 4300, 2600, 6000, 10500, 10000, 17000, 5400]
    cells += [7000, 9400, 32000, 35000, 100000, 100000, 52000, 100000]
    weeks = [65, 156, 100, 134, 16, 108, 121, 4, 39, 143, 56, 26, 22, 1, 1, 5, 65]
    return np.array(cells, float), np.array(weeks, float)


def hormone() -> Array:
    """Luteinising hormone in 48 blood samples from one woman, taken ten minutes apart.

    From Diggle (1990), through Bellio and Pierce's R package likelihoodAsy.
    """
    levels = [2.4, 2.4, 2.4, 2.2, 2.1, 1.5, 2.3, 2.3, 2.5, 2.0, 1.9, 1.7, 2.2, 1.8, 3.2, 3.2]
    levels += [2.7, 2.2, 2.2, 1.9, 1.9, 1.8, 2.7, 3.0, 2.3, 2.0, 2.0, 2.9, 2.9, 2.7, 2.7, 2.3]
    levels += [2.6, 2.4, 1.8, 1.7, 1.5, 1.4, 2.1, 3.3, 3.5, 3.5, 3.1, 2.6, 2.1, 3.4, 3.0, 2.9]
    return np.array(levels)


def airway() -> dict[str, Array]:
    """Whether each of 35 patients had a sore throat after surgery, with five covariates.

    The columns are `sore`, `age`, `sex`, `lubricant`, `duration` (minutes) and `type` (of airway
    device); ``pandas.DataFrame(airway())`` makes a data frame of them. From Collett (1998), through
    Brazzale's R package hoa.
    """
    age = [48, 48, 39, 59, 24, 55, 35, 23, 57, 34, 56, 35, 37, 30, 45, 60, 35, 41]
    age += [67, 25, 63, 26, 47, 27, 18, 64, 48, 28, 54, 58, 59, 67, 43, 63, 41]
    duration = [45, 15, 40, 83, 90, 25, 35, 65, 95, 35, 75, 45, 50, 75, 30, 25, 20, 60]
    duration += [70, 30, 60, 61, 65, 15, 20, 45, 15, 25, 15, 30, 40, 15, 135, 20, 40]
    answers = {
        "sore": "00111111111101010111101001010110100",
        "sex": "11011101010001111100000000011111110",
        "lubricant": "00101111111011101010110010000110100",
        "type": "00011100000111001110000110101001111",
    }
    columns = {name: np.array(list(digits), float) for name, digits in answers.items()}
    return columns | {"age": np.array(age, float), "duration": np.array(duration, float)}
