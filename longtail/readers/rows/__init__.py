"""Which rows of a table are cases, whose they are, and how much each counts."""
