"""A labelled table to train on: `propose` a schema, or ask, and then `build` its arrays."""
