"""A file of predictions: `join` its labels, `propose` a schema or ask, and `build` its models."""
