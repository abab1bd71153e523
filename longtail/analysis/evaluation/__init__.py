"""`evaluate` and its `Result`: metrics with their intervals, rankings and curves."""
