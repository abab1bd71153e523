"""Made-up data to teach with: the two Gaussians, worked examples and example files."""
