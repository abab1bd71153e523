"""The cache on disk: finished runs, and rows that are dear to work out."""
