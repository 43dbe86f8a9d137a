"""Patterns of any dialect, read so that texts can be written to match them or just miss them."""
