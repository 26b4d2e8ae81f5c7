"""Calibrated inference on one parameter when others get in the way."""

from imlib import datasets, studies
from imlib.core import checks
from imlib.core.checks import DataError
from imlib.core.inference import Inference, labelled
from imlib.core.region import Region
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.core.student import student
from imlib.core.summary import summary
from imlib.core.table import Table
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.models.answers import ModelInference
from imlib.models.fit import fit, from_model
from imlib.models.fitted import Fit
from imlib.models.methods.joint_test import JointTest
from imlib.problems.binomial_proportion import binomial_proportion
from imlib.problems.correlation import correlation, correlation_from_stats
from imlib.problems.difference_of_means import difference_of_means, difference_of_means_from_stats
from imlib.problems.from_association import from_association
from imlib.problems.gamma_mean import gamma_mean
from imlib.problems.meta_analysis import meta_analysis
from imlib.problems.norm_of_means import norm_of_means
from imlib.problems.normal_mean import normal_mean
from imlib.problems.on_off import on_off
from imlib.problems.poisson_ratio import poisson_ratio
from imlib.problems.poisson_signal import poisson_signal
from imlib.problems.ratio import ratio_of_estimates, ratio_of_means
from imlib.problems.two_proportions import two_proportions
from imlib.problems.uniform_location import uniform_location

__version__ = "0.2.0"

__all__ = [
    "Coverage",
    "DataError",
    "Fit",
    "Inference",
    "JointTest",
    "ModelInference",
    "Region",
    "Significance",
    "Space",
    "Table",
    "binomial_proportion",
    "checks",
    "correlation",
    "correlation_from_stats",
    "coverage",
    "datasets",
    "difference_of_means",
    "difference_of_means_from_stats",
    "fit",
    "from_association",
    "from_model",
    "gamma_mean",
    "labelled",
    "meta_analysis",
    "norm_of_means",
    "normal_mean",
    "on_off",
    "poisson_ratio",
    "poisson_signal",
    "ratio_of_estimates",
    "ratio_of_means",
    "student",
    "studies",
    "summary",
    "two_proportions",
    "uniform_location",
]


def __getattr__(name: str) -> object:
    # Matplotlib is slow to import, so `imlib.plot` loads on first use.
    if name == "plot":
        import importlib

        return importlib.import_module("imlib.plot")
    raise AttributeError(f"module 'imlib' has no attribute {name!r}")
