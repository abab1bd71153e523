"""Remedies on scikit-learn classifiers: the built-in learners, and a user's own. No torch."""
