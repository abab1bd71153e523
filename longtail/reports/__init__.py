"""A result as words, a table or a file to take home."""
