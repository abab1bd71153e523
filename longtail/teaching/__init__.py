"""Material for a lecture: lessons, the two Gaussians, worked examples and example files."""
