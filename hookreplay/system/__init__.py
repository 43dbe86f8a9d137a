"""Processes, git and shell text."""
