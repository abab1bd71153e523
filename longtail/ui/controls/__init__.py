"""Widgets. Each shows a part of the URL, and edits it."""
