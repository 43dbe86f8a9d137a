"""Sides and events become steps."""
