"""Widgets. Each shows a part of the address, and edits it."""
