"""Benchmarks, each beside its baseline, and the harness that they share with the browser tests."""
