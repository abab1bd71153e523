"""Lessons: reading and checking their files, and filling their answers."""
