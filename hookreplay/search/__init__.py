"""Finding the events that no recording shows."""
