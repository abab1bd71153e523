"""The public Python API. Users import these names from `longtail` itself."""

from longtail.api.adjusting import adjust_prior
from longtail.api.checking import check
from longtail.api.datasets import load_dataset
from longtail.api.estimators import compare_remedies
from longtail.api.experiments import experiment
from longtail.api.predictions import compare, read
from longtail.api.report import Report
from longtail.reports.loaded_rule import load_rule

__all__ = [
    "Report",
    "adjust_prior",
    "check",
    "compare",
    "compare_remedies",
    "experiment",
    "load_dataset",
    "load_rule",
    "read",
]
