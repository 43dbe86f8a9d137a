"""Driving a search: for differences between two sides, or for the rules of one."""
