"""Reads a hook's sources, without running them, for the strings, patterns and numbers that it reacts to."""
