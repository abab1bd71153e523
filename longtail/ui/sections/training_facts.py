"""Asking what prediction files cannot say: how their models were trained."""

import streamlit as st

from longtail.predictions import Comparison
from longtail.ui.controls import priors, widgets
from longtail.ui.sections import parts
from longtail.ui.state import url


def ask(comparison: Comparison) -> None:
    """Draw the controls for the training counts, and for which models were rebalanced."""
    st.subheader("How were they trained?", anchor=False)
    parts.text(
        "Optional. The training counts unlock head and tail, prior adjustment and boundary shifts."
    )
    priors.training_counts(comparison)
    names = list(comparison.models)
    widgets.several(
        "rebalanced",
        "Models that were already rebalanced",
        widgets.shortened(names),
        [name for name in names if name in url.get_all("rebalanced")],
        widgets.setter("rebalanced"),
        placeholder="None",
        help="Trained with class weights or resampling, so that their scores reflect a "
        "uniform prior.",
    )
