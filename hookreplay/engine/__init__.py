"""Sides, worlds and processes: events in, runs out."""
