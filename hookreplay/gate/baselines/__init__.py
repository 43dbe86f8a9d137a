"""Saving a baseline, and updating one."""
