"""Warnings about guesses that the values, once read, do not bear out."""
