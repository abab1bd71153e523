"""From bytes to a table, and from a table to predictions. Nothing here executes what it reads."""
